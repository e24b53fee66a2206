import os

import numpy as np
import pytest

import firth
from firth.training.learner import prepare


@pytest.fixture
def gpu(monkeypatch):
    """`device="cuda"` works, with several tiles in flight: interpreted, unless TRITON_INTERPRET is 0."""
    pytest.importorskip("torch")
    pytest.importorskip("triton")
    monkeypatch.setenv("TRITON_INTERPRET", os.environ.get("TRITON_INTERPRET", "1"))
    monkeypatch.setattr("firth.backends.gpu.tiling._LEAST_ROUNDS", 1)


@pytest.fixture
def make_job():
    """A job with random tables, and its corpus."""

    def make(text, **changes):
        settings = firth.Settings(**{"device": "cuda", "min_count": 1, "sample": 0, "dim": 8} | changes)
        corpus = firth.read_corpus(text, settings)
        job = prepare(corpus.words, corpus.counts, None, settings).job
        shape = len(job.rate_scales), settings.dim
        job.tables.rows[:, : settings.dim] = np.random.default_rng(0).normal(0, settings.dim**-0.25, shape)
        return job, corpus

    return make


@pytest.fixture
def benchmarks(monkeypatch, request):
    """Makes the benchmarks importable, and is the folder that holds them."""
    monkeypatch.syspath_prepend(request.config.rootpath)
    return request.config.rootpath
