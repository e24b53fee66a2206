import errno
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from firth import read_corpus
from firth.settings import TextSettings
from firth.text import END, scan
from firth.text.stream import IdStream

MAT = ["the cat sat on the mat"]


def test_the_worked_example_in_alphabetical_order():
    corpus = scan(MAT, TextSettings())
    corpus = corpus.select(sorted(corpus.words))
    assert corpus.words == ["cat", "mat", "on", "sat", "the"]
    assert corpus.read(-5, 99).tolist() == [4, 0, 3, 2, 4, 1, END]


def test_select_drops_other_words_and_keeps_every_sentence(sentences_of):
    corpus = scan([*MAT, "cat"], TextSettings()).select(["dog", "mat", "the"])
    assert sentences_of(corpus) == [["the", "the", "mat"], []]
    assert (corpus.counts.tolist(), corpus.counts.dtype, corpus.tokens) == ([0, 1, 2], np.int64, 7)
    with pytest.raises(ValueError, match="'mat' is in the vocabulary twice"):
        corpus.select(["mat", "the", "mat"])


def test_a_spilt_stream_reads_the_same_from_many_threads(tiny_chunks):
    ids = np.arange(50_000, dtype=np.int32)
    with tiny_chunks(1000):
        stream = IdStream(np.array_split(ids, 400))
    starts = range(0, 51_000, 777)
    with ThreadPoolExecutor(4) as pool:
        for start, part in zip(starts, pool.map(lambda start: stream.read(start, start + 3000), starts)):
            np.testing.assert_array_equal(part, ids[start : start + 3000], strict=True)
            assert part.flags.c_contiguous and part.flags.writeable
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(stream)).read(0, 10**12), ids)


def test_a_full_disk_names_the_way_out(tiny_chunks, monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tempfile.TemporaryFile", full)
    with tiny_chunks(4), pytest.raises(OSError, match=r"No space left.*TMPDIR"):
        read_corpus(MAT)


def test_the_fingerprint_follows_the_text_alone(tiny_chunks):
    fingerprint = read_corpus(MAT, min_count=1, threads=1).fingerprint()
    with tiny_chunks(3):
        assert read_corpus([MAT[0].split()], min_count=1, threads=3).fingerprint() == fingerprint
    for other in "the cat sat on the hat", "the cat sat the on mat", "the cat sat\non the mat":
        assert read_corpus([other], min_count=1).fingerprint() != fingerprint


def test_a_corpus_needs_one_pair(tiny_chunks):
    with tiny_chunks(3):
        read_corpus(["a", "b c"], min_count=1).require_pairs()  # the only pair lies across two blocks
    with pytest.raises(ValueError, match=r"flat list of tokens.*\[tokens\]"):
        read_corpus(MAT[0].split(), min_count=1).require_pairs()
    with pytest.raises(ValueError, match="lower min_count"):
        read_corpus(["a b", "a c"], min_count=2).require_pairs()
    with pytest.raises(ValueError, match="empty"):
        read_corpus([], known=["a"]).require_pairs()
