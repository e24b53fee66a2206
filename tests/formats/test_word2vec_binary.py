import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firth.formats import FormatError, streams

# The bytes of these floats include spaces and newlines.
ROWS = np.frombuffer(b"\n \n? \n @\0\0\x80?\n\n\n\n", np.float32).reshape(2, 2)


def file(keys, rows=ROWS, end=b"\n", count=2):
    return b"%d 2\n" % count + b"".join(key + b" " + row.tobytes() + end for key, row in zip(keys, rows))


@pytest.mark.parametrize("end", [b"\n", b""])
def test_rows_load_with_and_without_a_closing_newline(load, end):
    back = load(file([b"a", b"b"], end=end))
    assert back.keys == ["a", "b"]
    assert np.array_equal(back.matrix, ROWS)


def spaced_file(keys, dim, end, seed=0):
    rows = np.random.default_rng(seed).standard_normal((len(keys), dim), np.float32)
    body = b"".join(b"%b %b%b" % (key.encode(), row.tobytes(), end) for key, row in zip(keys, rows))
    return b"%d %d\n" % rows.shape + body, rows


@settings(max_examples=60)
@given(
    st.lists(st.text("ac1 纽约é", min_size=1, max_size=12), min_size=1, max_size=6, unique=True),
    st.sampled_from([20, 50]),
    st.sampled_from([b"", b"\n"]),
    st.integers(0, 999),
)
def test_keys_with_spaces_get_their_true_rows(load, keys, dim, end, seed):
    content, rows = spaced_file(keys, dim, end, seed)
    back = load(content)
    assert back.keys == keys
    assert np.array_equal(back.matrix, rows)


def test_keys_with_spaces_cross_chunks(load, monkeypatch):
    monkeypatch.setattr(streams, "CHUNK", 301)
    keys = [f"纽约 {number}" for number in range(4000)]
    content, rows = spaced_file(keys, 20, b"")
    back = load(content)
    assert back.keys == keys
    assert np.array_equal(back.matrix, rows)


def test_a_space_that_the_values_do_not_settle_is_named(load):
    rows = np.full((3, 2), -1e20, np.float32)
    with pytest.raises(FormatError, match=r"row 2: the key that starts '纽约' .* space"):
        load(file([key.encode() for key in ("河流", "纽约 时报", "磨坊")], rows, b"", 3))


def test_keys_cut_inside_a_character_load_and_stay_apart(load):
    assert load(file(["a東".encode()[:-1], "a東".encode()[:-2]])).keys == ["a\\xe6\\x9d", "a\\xe6"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (file([b"a", b"b"])[:-3], "row 2: the file is cut short"),
        (file([b"a", b"b"], count=1), "more follows the 1 rows"),
        (file([b"a", b"b"], np.float32([[1, 2], [3, np.nan]])), "row 2: the vector of 'b' holds NaN"),
        (file([b"a"]) + b"\0" * 100_000, "row 2: no key ends"),
        (b"1 0\na \n", "1 to 65,536 dimensions"),
    ],
    ids=["cut", "longer", "nan", "endless key", "no dimensions"],
)
def test_faults_are_placed(load, content, message):
    with pytest.raises(FormatError, match=message):
        load(content)
