import numpy as np
import pytest

from firth.formats import DuplicateKeyWarning, Embeddings, FormatError, read, write


def table(*keys):
    return Embeddings(keys, np.ones((len(keys), 2), np.float32))


@pytest.mark.parametrize("format", ["word2vec-text", "word2vec-binary", "glove"])
def test_a_key_with_a_space_is_refused_with_a_format_that_holds_it(fresh, format):
    with pytest.raises(ValueError, match=r"'new york'.*'firth' can"):
        write(table("a", "new york"), path := fresh(), format)
    assert not path.exists()


@pytest.mark.parametrize(
    ("format", "keys", "message"),
    [
        ("firth", ["a", "a"], "'a' occurs twice"),
        ("firth", [1.5], "not float: 1.5"),
        ("firth", [True], "not bool: True"),
        ("glove", [7, "7"], "both a string and an integer"),
        ("glove", [""], "empty"),
        ("glove", ["\ufeffa"], "byte order mark"),
        ("parquet", ["\ud800"], "cannot hold"),
        ("word2vec-binary", ["a" * 70_000], "longer than"),
        ("projector", ["a\tb"], "contains"),
        ("projector", [" "], "blank line"),
    ],
)
def test_keys_that_would_not_come_back_are_refused(fresh, format, keys, message):
    with pytest.raises(ValueError, match=message):
        write(table(*keys), fresh(), format)


@pytest.mark.parametrize(
    ("format", "back"), [("firth", [7, -1]), ("parquet", [7, -1]), ("numpy", [7, -1]), ("glove", ["7", "-1"])]
)
def test_integer_keys_stay_integers_where_the_format_has_types(fresh, format, back):
    write(table(np.int64(7), -1), path := fresh(), format)
    assert read(path).keys == back


def test_the_first_of_duplicate_keys_is_kept(load):
    with pytest.warns(DuplicateKeyWarning, match="1 row.*'a'"):
        back = load(b"3 1\na 1\nb 2\na 3\n")
    assert (back.keys, back.matrix.tolist()) == (["a", "b"], [[1], [2]])


def test_another_encoding_must_be_named(load):
    content = "a 1.5\ncafé 2.5\n".encode("cp1252")
    with pytest.raises(FormatError, match=r"row 2: .*--encoding"):
        load(content)
    assert load(content, encoding="cp1252").keys == ["a", "café"]


def test_a_stray_byte_among_sound_keys_is_escaped(load):
    assert load("東京 1.5\n".encode() + b"a\xffb 2.5\n").keys == ["東京", "a\\xffb"]


@pytest.mark.parametrize(("format", "others"), [("fasttext", 2), ("word2vec-binary", 2), ("glove", 200)])
def test_a_stray_byte_among_english_keys_is_escaped(fresh, load, format, others):
    write(table("aXb", *(f"w{number}" for number in range(others))), path := fresh(), format)
    with pytest.warns(UserWarning, match="are escaped"):
        assert load(path.read_bytes().replace(b"aXb", b"a\xffb")).keys[:2] == ["a\\xffb", "w0"]
