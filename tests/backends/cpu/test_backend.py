import tracemalloc
from contextlib import closing

import numpy as np
import pytest

import firth
from firth.backends import Loss, Pass, open_backend
from firth.backends.cpu import backend as cpu
from firth.training.learner import prepare


def one_pass(corpus, rate, **changes):
    """The loss, and the most memory that the pass took."""
    settings = firth.Settings(min_count=1, dim=8, sample=0, **changes)
    job = prepare(corpus.words, corpus.counts, None, settings).job
    job.tables.outputs[:] = np.random.default_rng(0).normal(size=job.tables.outputs.shape)
    with closing(open_backend(job, corpus)) as backend:
        backend.train(Pass(1, 0, 0), 0, 8, Loss())  # loads the kernels
        tracemalloc.start()
        try:
            loss = backend.train(Pass(1, rate, rate), 0, len(corpus), Loss())
            return loss, tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()


@pytest.fixture
def large_chunks(monkeypatch):
    """A corpus whose chunks are each several small ones."""
    monkeypatch.setattr(cpu, "_SMALL_CHUNK", 32)
    return firth.read_corpus(np.random.default_rng(0).integers(50, size=(2000, 15)))


def test_a_pass_that_only_measures_is_the_same_on_any_number_of_threads(large_chunks):
    assert len({one_pass(large_chunks, 0, threads=threads)[0] for threads in (1, 2, 5)}) == 1


def test_threads_train_each_pair_once_where_the_last_chunks_are_cut(large_chunks):
    one, many = (one_pass(large_chunks, 0.01, threads=threads)[0] for threads in (1, 5))
    assert many.predictions == pytest.approx(one.predictions, rel=1e-6)


def test_a_bunch_of_very_long_tokens_takes_little_memory():
    lines = [["a", "b"] * 10] * 10_000
    corpus = firth.read_corpus([*lines, ["".join(map(str, range(700)))] * 2000, *lines])
    loss, peak = one_pass(corpus, 0, threads=1, subwords=(3, 6), buckets=1000)
    assert peak < 50e6  # listed at once, the n-grams take 250 MB
    assert loss.predictions == pytest.approx(one_pass(corpus, 0, threads=1)[0].predictions, rel=1e-6)
