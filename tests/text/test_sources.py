import bz2
import gzip
import io
import lzma
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

from firth import read_corpus

TEXT = "The café sat\non the mat\n"
SENTENCES = [["the", "café", "sat"], ["on", "the", "mat"]]


@pytest.fixture
def read(sentences_of):
    return lambda source, **settings: sentences_of(read_corpus(source, min_count=1, **settings))


@pytest.fixture
def file(tmp_path):
    def write(data, name="corpus.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [TEXT, "\ufeff" + TEXT, TEXT.strip(), *(TEXT.replace("\n", end) for end in ["\r\n", "\r", "\n \n\n"])],
)
def test_marks_and_line_ends(read, file, text):
    assert read(file(text)) == read(str(file(text)), tokenizer="spaces") == read([text.lstrip("\ufeff")])
    assert read(file(text)) == SENTENCES


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, lambda data: pa.compress(data, "zstd", asbytes=True)]
)
def test_compressed_files(read, file, pack):
    packed = pack(TEXT.encode())
    assert read(file(packed)) == SENTENCES
    with pytest.raises(ValueError, match=r"corpus\.txt.*cut short"):
        read(file(packed[:-9]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_must_be_named(read, file, encoding):
    path = file(TEXT.encode(encoding))
    assert read(path, encoding=encoding) == SENTENCES
    with pytest.raises(ValueError, match=r"corpus\.txt is not utf-8.*--encoding"):
        read(path)


def test_utf16_that_is_also_valid_utf8_is_not_read_as_letters(read, file):
    with pytest.raises(ValueError, match="zero bytes"):
        read(file("the cat".encode("utf-16-le")))


@pytest.mark.parametrize("size", [3, 1000])
def test_an_undecodable_byte_is_placed(read, file, tiny_chunks, size):
    with tiny_chunks(size), pytest.raises(ValueError, match=r"byte 0xe9 at line 3 \(offset 10\)"):
        read(file(b"a\r\nb c\ncaf\xe9 au lait"))


def test_an_unknown_encoding_is_refused(read):
    with pytest.raises(ValueError, match="encoding must be"):
        read(["a b"], encoding="klingon")


def test_folders_are_read_in_order_without_hidden_files(read, file, tmp_path):
    second, first = file("on the mat", "b/2.txt"), file("The café sat", "a.txt")
    file(b"\xff", ".DS_Store")
    assert read(tmp_path) == read([first, second]) == read(tmp_path.rglob("*.txt")) == SENTENCES


def test_standard_input(read, monkeypatch):
    stream = io.BufferedReader(io.BytesIO(gzip.compress(TEXT.encode())))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(stream))
    assert read("-") == SENTENCES


def test_iterables(read, file):
    lines = TEXT.splitlines()
    assert read(line for line in lines) == read(iter(SENTENCES)) == SENTENCES
    assert (
        read(pd.Series([None, *lines, None])) == read(pd.Series([None, *lines], dtype="string")) == SENTENCES
    )
    assert read(pa.array(lines)) == read(pa.chunked_array([SENTENCES])) == SENTENCES
    with file(TEXT).open(encoding="utf-8") as stream:
        assert read(stream) == SENTENCES


@pytest.mark.parametrize(
    ("source", "fix"),
    [
        ([__file__, __file__], r"Path\(name\)"),
        (pd.DataFrame({"text": ["a b"]}), "pass its column"),
        (pa.table({"text": ["a b"]}), "pass its column"),
        ([1, 2, 3], r"pass \[tokens\]"),
        ([b"a b"], "decode bytes"),
        ([{"text": "a b"}], "take the text out"),
        (["a b", ["c"]], "began with texts"),
        ([["c"], "a b"], "began with token lists"),
        ([Path(__file__), 3], "list of paths"),
        (None, "a corpus is a path"),
        ({"a": "b c"}, "a corpus is a path"),
    ],
)
def test_mistakes_are_refused_with_the_fix(read, source, fix):
    with pytest.raises(ValueError, match=fix):
        read(source)


def test_missing_files(read, tmp_path):
    with pytest.raises(FileNotFoundError, match="put a text in a list"):
        read("the cat sat " * 1000)
    with pytest.raises(FileNotFoundError, match=r"gone\.txt"):
        read([Path(__file__), tmp_path / "gone.txt"])
    with pytest.raises(ValueError, match="holds no file"):
        read(tmp_path)
