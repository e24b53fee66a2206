import gzip
import tempfile
import textwrap
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.remote import Address
from firth.settings import TextSettings
from firth.text import scan
from firth.training.cluster.shards import divide, local_files, shard_names

PLAIN = TextSettings()


def contents(share):
    with local_files(share) as paths:
        return [file.path.read_bytes() for file in paths]


@given(st.lists(st.text("aé \r\n", max_size=40), min_size=1, max_size=4), st.integers(1, 9), st.booleans())
def test_shares_hold_every_word_once_and_in_order(texts, workers, as_uri):
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number}.txt").write_bytes(text.encode())
        shares = divide([Path(folder).as_uri() if as_uri else folder], workers, PLAIN)
        pieces = [piece.decode() for share in shares for piece in contents(share)]
    assert len(shares) <= workers and " ".join(pieces).split() == " ".join(texts).split()


@pytest.mark.parametrize("unit", [b"one two\n", b"one two\r\n", b"one two\r", b"word "])
def test_one_file_is_shared_evenly_at_line_ends_or_failing_that_between_words(tmp_path, unit):
    (tmp_path / "a.txt").write_bytes(unit * 1000)
    pieces = [b"".join(contents(share)) for share in divide([str(tmp_path)], 4, PLAIN)]
    assert [len(piece) / len(unit) for piece in pieces] == [251, 250, 250, 249]


@pytest.mark.parametrize(
    ("name", "data", "settings"),
    [
        ("packed.txt", gzip.compress(b"one two\n" * 99, 0), PLAIN),
        ("table.csv", b"one two\n" * 99, PLAIN),
        ("table.txt", b"one two\n" * 99, TextSettings(column="one two")),
        ("wide.txt", ("one two\n" * 99).encode("utf-16"), TextSettings(encoding="utf-16")),
    ],
    ids=["compressed", "table", "column", "utf-16"],
)
def test_what_cannot_be_cut_stays_whole(tmp_path, name, data, settings):
    (tmp_path / name).write_bytes(data)
    assert list(map(contents, divide([str(tmp_path)], 3, settings))) == [[data]]


def test_object_storage_is_listed_like_a_folder(tmp_path):
    for name in ("b.txt", "a/z.txt", "a-b.txt", ".hidden/c.txt", "_SUCCESS"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    for name in (str(tmp_path), tmp_path.as_uri(), tmp_path.as_uri() + "/"):
        assert contents(*divide([name], 1, PLAIN)) == [b"a/z.txt", b"a-b.txt", b"b.txt"]


def test_a_file_uri_is_read_as_its_path(tmp_path):
    (folder := tmp_path / "my texts").mkdir()
    for name in ("a.txt", "model.firth.checkpoint"):
        (folder / name).write_text(name)
    assert shard_names(folder.as_uri()) == [folder]
    assert contents(*divide(shard_names(folder.as_uri()), 1, PLAIN)) == [b"a.txt"]


def test_a_missing_or_empty_place_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="gone"):
        divide([(tmp_path / "gone").as_uri()], 2, PLAIN)
    with pytest.raises(ValueError, match="holds no file"):
        divide([tmp_path.as_uri()], 2, PLAIN)


def test_an_error_names_the_shard_and_not_its_copy(tmp_path):
    (path := tmp_path / "a.txt").write_bytes(b"good text\n" * 10 + b"bad \xff\n")
    with pytest.raises(ValueError) as caught, local_files(divide([str(path)], 2, PLAIN)[1]) as paths:
        scan(paths, PLAIN)
    assert str(caught.value).startswith(f"{path} (counting from byte 60) is not utf-8 text")


def test_a_file_that_differs_between_machines_is_refused(tmp_path):
    (path := tmp_path / "a.txt").write_text("one two\n")
    (share,) = divide([str(path)], 1, PLAIN)
    path.write_text("one\n")
    with pytest.raises(ValueError, match="had 8 bytes"):
        contents(share)


def test_names_mean_the_same_in_any_working_folder():
    assert shard_names([Path("a"), "s3://bucket/b"]) == [Path.cwd() / "a", Address("s3://bucket/b")]


@pytest.mark.filterwarnings("ignore:skipped", "ignore:joined")
@pytest.mark.parametrize("workers", [2, 7])
def test_the_shares_hold_the_sentences_that_one_machine_reads(tmp_path, workers):
    words = ["a", "slow", "river", "ran", "past", "the", "old", "mill", "where", "herons", "waited"]
    prose = textwrap.fill(" ".join(words[n**3 % 97 % 11] for n in range(3000)))
    (tmp_path / "a.txt").write_text(prose)
    (tmp_path / "b.txt").write_text("".join(f"item {n}.\n" for n in range(15_000)) + prose * 9)
    (tmp_path / "c.png").write_bytes(b"\x89PNG\r\n" + b"a b\n" * 20_000)
    with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
        archive.writestr("d.txt", "one two\n" * 9000)
    parts = []
    for share in divide([str(tmp_path)], workers, PLAIN):
        with local_files(share) as paths:
            parts.append(scan(paths, PLAIN))
    whole = scan(tmp_path, PLAIN)
    assert sum(part.tokens for part in parts) == whole.tokens
    assert sum(part.sentences for part in parts) == whole.sentences
