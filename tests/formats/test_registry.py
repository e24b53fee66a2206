import dataclasses
import gzip
import os
import tarfile
import threading

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from firth.formats import FORMATS, Embeddings, FormatError, detect, format_for, read, streams, write
from firth.formats.checks import check

BOTH_WAYS = [name for name, entry in FORMATS.items() if entry.function("read") and entry.function("write")]
FORBIDDEN = {
    "word2vec-binary": " \n",
    "word2vec-text": " \t\n\r\v\f",
    "glove": " \t\n\r\v\f\ufeff",
    "fasttext": "\0",
    "numpy": "\0",
}
FLOATS = st.floats(width=32, allow_nan=False, allow_infinity=False)


def keys_for(format):
    if format == "firth":
        return st.text(st.characters()) | st.integers()
    letters = st.characters(codec="utf-8", exclude_characters=FORBIDDEN.get(format, ""))
    return st.text(letters, min_size=format in ("word2vec-text", "glove")) | st.integers().map(str)


@pytest.mark.parametrize("format", BOTH_WAYS)
@settings(max_examples=30)
@given(data=st.data())
def test_any_keys_and_values_come_back_to_the_bit(fresh, format, data):
    keys = data.draw(st.lists(keys_for(format), min_size=1, max_size=6, unique=True))
    matrix = data.draw(arrays(np.float32, (len(keys), data.draw(st.integers(1, 5))), elements=FLOATS))
    write(Embeddings(keys, matrix), path := fresh(), format)
    assert detect(path) == format
    back = read(path)
    assert back.keys == keys
    assert back.matrix.tobytes() == matrix.tobytes()


@pytest.mark.parametrize("format", ["firth", "parquet", "numpy", "fasttext"])
@settings(max_examples=15)
@given(st.dictionaries(st.integers(-(2**63), 2**63 - 1), st.integers(1, 2**58), min_size=1, max_size=6))
def test_any_integer_keys_and_counts_come_back(fresh, format, counts):
    matrix = np.ones((len(counts), 2), np.float32)
    write(Embeddings(list(counts), matrix, np.array(list(counts.values()))), path := fresh(), format)
    back = read(path)
    assert back.keys == list(map(str if format == "fasttext" else int, counts))
    assert back.counts.tolist() == list(counts.values())


@given(arrays(np.float16, (2, 3), elements=st.floats(width=16, allow_nan=False, allow_infinity=False)))
def test_any_halves_come_back_to_the_bit(fresh, matrix):
    write(Embeddings(["a", "b"], matrix), path := fresh(), dtype="float16")
    assert read(path).matrix.tobytes() == matrix.tobytes()


@pytest.mark.parametrize("suffix", [".npy", ".tsv"])
@settings(max_examples=30)
@given(st.text(st.characters(codec="utf-8")), arrays(np.float32, (2, 3), elements=FLOATS))
@example("\ufeffa", np.ones((2, 3), np.float32))
def test_any_key_of_a_pair_of_files_comes_back_or_is_refused(fresh, suffix, key, matrix):
    keys = [key, f"{key}s"]
    try:
        write(Embeddings(keys, matrix), path := fresh(suffix))
    except ValueError as error:
        assert "cannot hold the key" in str(error) and (not key.isprintable() or not key.strip())
        return
    if suffix == ".npy":
        back = read(path)
    else:
        labels = path.with_suffix(".metadata.tsv").read_text("utf-8-sig").split("\n")[:-1]
        back = Embeddings(labels, np.loadtxt(path, np.float32))
    assert (back.keys, back.matrix.tobytes()) == (keys, matrix.tobytes())


@pytest.mark.filterwarnings("ignore::firth.formats.DuplicateKeyWarning")
@given(st.binary() | st.text("a12.-e \t\r\n").map(str.encode), st.sampled_from([None, *BOTH_WAYS]))
@example(b"1 1\na ", "word2vec-text")
def test_any_bytes_load_or_give_our_error(load, content, format):
    try:
        embeddings = load(content, format=format)
    except FormatError:
        return
    check(embeddings)
    assert np.isfinite(embeddings.matrix).all()


@pytest.mark.parametrize("format", [name for name in BOTH_WAYS if name != "glove"])
def test_a_file_cut_short_is_refused(fresh, load, vectors, format):
    write(vectors, path := fresh(), format)
    whole = path.read_bytes()
    for end in range(0, len(whole) - 16, len(whole) // 25):
        with pytest.raises(FormatError):
            load(whole[:end])


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".ZST"])
@pytest.mark.parametrize("format", BOTH_WAYS)
def test_compression_is_chosen_by_suffix_and_told_by_content(fresh, load, vectors, format, suffix):
    write(vectors, path := fresh(suffix), format)
    packed = path.read_bytes()
    assert packed[:2] == {".gz": b"\x1f\x8b", ".bz2": b"BZ", ".xz": b"\xfd7", ".ZST": b"\x28\xb5"}[suffix]
    back = load(packed)
    assert back.keys == vectors.keys
    assert np.array_equal(back.matrix, vectors.matrix)
    with pytest.raises(ValueError, match="damaged or cut short"):
        load(packed[:-9])


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("format", BOTH_WAYS)
def test_rows_cross_chunks_and_a_limit_keeps_the_first(fresh, monkeypatch, format, suffix):
    monkeypatch.setattr(streams, "CHUNK", 9001)
    matrix = np.random.default_rng(0).standard_normal((5000, 5), np.float32)
    keys = [f"wörd{row}" for row in range(len(matrix))]
    write(Embeddings(keys, matrix), path := fresh(suffix), format)
    for limit in (None, 1, 4500, 10**9):
        back = read(path, limit=limit)
        assert back.keys == keys[:limit]
        assert np.array_equal(back.matrix, matrix[:limit])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("format", BOTH_WAYS)
def test_a_pipe_is_written_and_read(fresh, vectors, format):
    os.mkfifo(path := fresh())
    writer = threading.Thread(target=write, args=(vectors, path, format))
    writer.start()
    assert read(path).keys == vectors.keys
    writer.join()


@pytest.mark.parametrize("format", ["word2vec-text", "word2vec-binary"])
def test_a_header_that_promises_too_much_allocates_nothing(fresh, load, vectors, format):
    write(vectors, path := fresh(), format)
    content = b"5000000000000" + path.read_bytes()[1:]
    with pytest.raises(FormatError, match="header: it promises 5,000,000,000,000 rows"):
        load(content)
    with pytest.raises(FormatError, match="row 6: the file is cut short"):
        load(gzip.compress(content))


@pytest.mark.parametrize("format", [*BOTH_WAYS, "projector"])
def test_nan_is_not_written_and_the_old_file_stays(tmp_path, vectors, format):
    (path := tmp_path / "old").write_text("old")
    matrix = vectors.matrix.copy()
    matrix[1, 2] = np.nan
    with pytest.raises(ValueError, match="'café' holds NaN"):
        write(Embeddings(vectors.keys, matrix), path, format)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("format", ["firth", "fasttext"])
def test_vectors_alone_never_replace_a_model(fresh, model, format, suffix):
    write(model, path := fresh(suffix), format)
    before = path.read_bytes()
    for embeddings, other in [(dataclasses.replace(model, network=None), format), (model, "glove")]:
        with pytest.raises(ValueError, match="is a full model"):
            write(embeddings, path, other)
    assert path.read_bytes() == before
    write(model, path, "firth")
    assert read(path, network=True).network.history == model.network.history


@pytest.mark.parametrize("format", ["firth", "fasttext"])
def test_vectors_replace_vectors(fresh, vectors, format):
    write(vectors, path := fresh(), format)
    write(vectors.first(2), path)
    assert read(path).keys == vectors.keys[:2]


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("a.VEC.gz", "word2vec-text"),
        ("a.parquet", "parquet"),
        ("a.npz", "numpy"),
        ("a.tsv", "projector"),
        ("a.model", "firth"),
        ("a", "firth"),
    ],
)
def test_the_suffix_chooses_the_format(name, format):
    assert format_for(name) == format


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"limit": 0}, "limit must be"),
        ({"limit": 1, "network": True}, "read whole"),
        ({"format": "projector"}, "formats to read are"),
        ({"encoding": "klingon"}, "no encoding"),
        ({"encoding": "utf-16"}, "save this one as UTF-8"),
    ],
)
def test_bad_options_are_named(load, options, message):
    with pytest.raises(ValueError, match=message):
        load(b"a 1.5\n", **options)


@pytest.mark.parametrize("suffix", [".arrow", ".feather", ".onnx", ".faiss", ".CSV.gz", ".hdf5", ".pth"])
def test_the_suffix_of_another_program_asks_for_the_format(suffix):
    with pytest.raises(ValueError, match="add --format"):
        format_for(f"a{suffix}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"<html>\n<p>Not found", "this is a web page"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:1\nsize 12\n", "Git LFS pointer"),
        (b'{"cat": [0.5, 1.5],\n"dog": [2.5, 3.5]}', "this is JSON"),
        (b"%PDF-1.4\n1 0 obj\n2 0 obj\n", "a PDF document"),
        (b"\x89HDF\r\n\x1a\n\0", "an HDF5 file"),
        (b"ARROW1\0\0", "an Arrow or Feather file"),
        (gzip.compress(tarfile.TarInfo("a.vec").tobuf()), "a tar archive"),
        (b"BMW makes cars\nand so do others\n", "this is text .* train on it"),
        (b"1 2\n" + b"the cat sat on the mat\n" * 3, "this is text"),
        (b"0.5,1.5\n2.5,3.5\n", "no column of keys"),
        ("cat 0.5 1.5\n".encode("utf-16"), "UTF-16"),
        (np.arange(9.0).tobytes(), "binary data"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_named(load, content, message):
    with pytest.raises(FormatError, match=message):
        load(content)
