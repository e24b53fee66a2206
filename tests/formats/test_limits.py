"""Small files that ask for much."""

import bz2
import gzip
import io
import lzma
import struct
import tracemalloc
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from firth import machine
from firth.formats import (
    Embeddings,
    FormatError,
    Network,
    NgramTable,
    Tree,
    compose,
    read,
    rows,
    streams,
    write,
)


@pytest.fixture
def peak():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress])
@pytest.mark.parametrize("format", ["firth", "fasttext", "parquet", "numpy", "word2vec-binary", "glove"])
def test_a_file_that_unpacks_without_end_is_refused(fresh, load, vectors, monkeypatch, format, pack):
    monkeypatch.setattr(streams, "_ALWAYS_ALLOWED", 0)
    monkeypatch.setattr(streams, "_MAX_RATIO", 10)
    write(vectors, path := fresh(), format)
    with pytest.raises(FormatError, match="unpacks to over 10 times"):
        load(pack(path.read_bytes()) + pack(b"\n" * 100_000) * 3)


def test_the_unused_buckets_of_fasttext_may_pack_to_nothing(fresh, vectors, monkeypatch):
    monkeypatch.setattr(streams, "_ALWAYS_ALLOWED", 0)
    ngrams = NgramTable(3, 6, 200_000, np.int32([7]), vectors.matrix[:1])
    write(Embeddings(vectors.keys, vectors.matrix, ngrams=ngrams), path := fresh(".bz2"), "fasttext")
    assert path.stat().st_size * streams._MAX_RATIO < 200_000 * 16
    assert read(path).ngrams.ids.tolist() == [7]


def test_keys_count_towards_the_memory_that_rows_need(load, monkeypatch):
    monkeypatch.setattr(rows, "_LARGE", 0)
    monkeypatch.setattr(machine, "free_memory", lambda: 100_000)
    with pytest.raises(ValueError, match="would take"):
        load(gzip.compress(b"a 1.5\n" * 10_000))


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_an_archive_is_unpacked_no_further_than_it_states(load, method, peak):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr("vectors.npy", b"")
        with archive.open("keys.npy", "w") as entry:
            entry.writelines([bytes(10**5)] * 200)
        archive.getinfo("keys.npy").file_size = 100
    with pytest.raises(FormatError):
        load(file.getvalue())
    assert peak() < 12e6


def test_parquet_with_endless_runs_is_refused(fresh, monkeypatch):
    monkeypatch.setattr(streams, "_ALWAYS_ALLOWED", 0)
    zeros = pa.FixedSizeListArray.from_arrays(np.zeros(2**21, np.int8), 2**16)
    pq.write_table(pa.table({"key": range(32), "vector": zeros}), path := fresh(), compression="zstd")
    with pytest.raises(FormatError, match="unpacks to over"):
        read(path)


def test_words_with_endless_ngrams_are_refused(fresh, load):
    ngrams = NgramTable(3, 3, 1, np.int32([0]), np.ones((1, 1), np.float32))
    write(Embeddings(["a" * 60_000], ngrams.matrix, ngrams=ngrams), path := fresh(), "fasttext")
    content = bytearray(path.read_bytes())
    assert len(load(content).keys) == 1
    struct.pack_into("<2i", content, 44, 1, 256)
    with pytest.raises(FormatError, match="over 1,000 n-grams each"):
        load(content)


def test_long_words_are_composed_a_few_at_a_time(peak):
    ngrams = NgramTable(1, 100, 1, np.int32([0]), np.ones((1, 1), np.float32))
    assert (compose(["a" * 1000] * 100, ngrams) == 1).all()
    assert peak() < 120e6


def chain(words):
    """A model whose tree has one word at each depth."""
    parents = np.int32([0, *range(words - 1), *range(1, words - 1), -1])
    tree = Tree(parents, np.uint8([0, *[1] * (words - 1), *[0] * (words - 1)]))
    matrix = np.ones((words, 1), np.float32)
    return Embeddings(range(words), matrix, network=Network({}, matrix, nodes=matrix[1:], tree=tree))


def test_a_tree_has_a_greatest_depth(fresh):
    write(chain(1025), fresh())
    with pytest.raises(ValueError, match="over 1,024 deep"):
        write(chain(1026), fresh())


def test_a_tree_stays_as_it_was_checked_when_its_file_is_written_over(fresh):
    write(model := chain(9), path := fresh())
    back, parents = read(path, network=True), model.network.tree.parents
    with path.open("r+b") as file:
        file.seek(path.read_bytes().index(parents.tobytes()))
        file.write(b"\x7f" * parents.nbytes)
    assert np.array_equal(back.network.tree.parents, parents)
