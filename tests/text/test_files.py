import gzip
import io
import pickle
import zipfile

import numpy as np
import pytest

import firth
from firth.settings import TextSettings
from firth.text.files import can_cut
from firth.text.folders import ListedFile

PICTURE = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
NUMBERS = np.random.default_rng(0).normal(size=(4, 50)).astype("f4")
TEXTS = {
    "utf-8": "Ця річка тече повз старий млин, près du café",
    "cp1252": "Le garçon a déjà goûté la crème brûlée près de la fenêtre du château",
    "cp1251": "Старая мельница стояла на берегу реки, и вечером к ней приходили люди",
    "cp1250": "Večer přišli lidé k řece, kde stál starý mlýn, a čekali na děti",
    "utf-16": "The river ran past the mill",
    "utf-16-le": "Herons waited for the evening",
}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture
def read(sentences_of, tmp_path):
    """Writes files into a folder, and reads the folder or the one that is `named`."""

    def folder(files, named="", **settings):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        return sentences_of(firth.read_corpus(tmp_path / named, min_count=1, **settings))

    return folder


def test_every_file_in_another_encoding_is_named(read):
    with pytest.raises(ValueError, match="--encoding auto") as caught:
        read({f"{code}.txt": text.encode(code) for code, text in TEXTS.items()})
    assert [code for code in TEXTS if f"{code}.txt" not in str(caught.value)] == ["utf-8"]


def test_each_files_encoding_can_be_guessed(read, sentences_of):
    with pytest.warns(UserWarning, match=r"cp1251\.txt as cp1251"):
        found = read({f"{code}.txt": text.encode(code) for code, text in TEXTS.items()}, encoding="auto")
    assert sorted(found) == sorted(sentences_of(firth.read_corpus(TEXTS.values(), min_count=1)))


@pytest.mark.filterwarnings("ignore:by a guess")
@pytest.mark.parametrize("code", ["utf-8", "cp1252"])
def test_a_guess_waits_for_the_first_letter_that_is_not_ascii(read, tiny_chunks, code):
    with tiny_chunks(5000):
        found = read({"a.txt": ("a b\n" * 9000 + TEXTS["cp1252"]).encode(code)}, encoding="auto")
    assert found[-1] == TEXTS["cp1252"].lower().split()


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1", "auto"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("cover", PICTURE),
        ("cover.png.gz", gzip.compress(PICTURE)),
        ("cover.svg", b"<svg><title>dog</title></svg>"),
        ("scan.pdf", b"%PDF-1.4\n1 0 obj\n"),
        ("draft.docx", zipped({"[Content_Types].xml": "<Types/>"})),
        ("model.pkl", pickle.dumps(NUMBERS)),
        ("model.bin", b"4 50\n" + b"".join(b"dog " + row.tobytes() for row in NUMBERS)),
        ("model.txt", b"1 50\ndog " + " ".join(map(str, NUMBERS[0])).encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_skipped_in_a_folder(read, name, content, encoding):
    with pytest.warns(UserWarning, match=f"skipped.*{name}"):
        assert read({"a.txt": b"the cat", name: content}, encoding=encoding) == [["the", "cat"]]


def test_a_stray_control_character_does_not_make_text_binary(read):
    assert read({"a.txt": b"the\0cat \x01 sat"}) == [["the", "cat", "sat"]]


def test_what_is_not_text_is_refused_if_it_is_named(read):
    with pytest.raises(ValueError, match=r"cover\.png is a PNG picture, not text"):
        read({"cover.png": PICTURE}, "cover.png")


@pytest.mark.parametrize("named", ["", "books.zip"])
def test_a_zip_archive_is_read_as_a_folder(read, named):
    members = {"b/2.gz": gzip.compress(b"on mats"), "a.txt": "the cat", "__MACOSX/a": "x", "c.png": PICTURE}
    with pytest.warns(UserWarning, match=r"books\.zip/c\.png"):
        assert read({"books.zip": zipped(members)}, named) == [["the", "cat"], ["on", "mats"]]


def test_a_zip_archive_may_hold_tables(read):
    members = {"a.csv": "id,text\n1,the cat", "b.json": '[{"text": "on mats"}]'}
    assert read({"a.zip": zipped(members)}, column="text") == [["the", "cat"], ["on", "mats"]]


def test_a_damaged_zip_archive_is_named(read):
    data = zipped({"a.txt": "the cat sat " * 50})
    for damaged in data[:-30], data[:40] + b"????" + data[44:]:
        with pytest.raises(ValueError, match=r"a\.zip.*damaged or cut short"):
            read({"a.zip": damaged})


def test_only_plain_lines_can_be_cut():
    assert can_cut("a.txt", io.BytesIO(b"the cat\n"), TextSettings())
    assert not can_cut("a.txt", io.BytesIO(b"the cat\n"), TextSettings(encoding="auto"))
    for data in zipped({"a.txt": "the cat"}), gzip.compress(b"the cat"), PICTURE, b"PAR1\x15":
        assert not can_cut("a.txt", io.BytesIO(data), TextSettings())


def test_a_part_of_a_file_is_text_however_it_starts(sentences_of, tmp_path):
    (path := tmp_path / "a.txt").write_text("%PDF-1 is a mark")
    corpus = firth.read_corpus([ListedFile(path, is_part=True)], min_count=1, tokenizer="spaces")
    assert sentences_of(corpus) == [["%pdf-1", "is", "a", "mark"]]


@pytest.mark.filterwarnings("ignore")
def test_any_damaged_byte_of_an_archive_is_harmless_or_a_value_error(read):
    data, refused = zipped({"é.txt": "the cat"}), 0
    for place in range(4, len(data)):
        try:
            assert read({"a.zip": data[:place] + b"\xff" + data[place + 1 :]}) == [["the", "cat"]]
        except ValueError as error:
            refused += "a.zip" in str(error)
    assert refused > 30


@pytest.mark.filterwarnings("ignore:skipped what is not text")
@pytest.mark.parametrize(
    ("name", "content"),
    [("data.pkl", b"\x80\x04\x95"), ("m.npy", b"\x93NUMPY"), ("b.png", b"\x89PNG\r\n docProps/ x_rels/")],
)
def test_a_zip_of_texts_is_not_named_after_another_file_in_it(sentences_of, tmp_path, name, content):
    with zipfile.ZipFile(path := tmp_path / "texts.zip", "w") as archive:
        archive.writestr("a.txt", "one two")
        archive.writestr(name, content)
    assert sentences_of(firth.read_corpus(path, min_count=1)) == [["one", "two"]]
