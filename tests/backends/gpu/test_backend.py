"""The host's side, through `firth.train`."""

import itertools
import signal
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

import firth
from firth.backends import Loss, Pass, open_backend
from firth.training import Interrupted, loop

pytestmark = pytest.mark.usefixtures("gpu")

TEXT = ["the cat sat on the mat", "a dog lay on a rug by the door"] * 10
RUN = {"device": "cuda", "min_count": 1, "sample": 0, "dim": 8, "epochs": 2}


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr("firth.backends.gpu.tiling._CHUNK_ROUNDS", 1)
    monkeypatch.setattr("firth.backends.gpu.tiling._LEAST_ROUNDS", 1000)
    monkeypatch.setattr(loop, "_STRETCH_SECONDS", 0)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("resident", [True, False])
def test_no_pair_is_lost_between_chunks(architecture, resident, make_job, small_chunks):
    line = np.random.default_rng(0).integers(9, size=330).tolist()
    job, corpus = make_job([line], architecture=architecture, dynamic_window=False)
    job.tables.outputs[1:], job.counts[:] = 0, np.arange(9) == 1  # the negatives' scores are all 0
    with closing(open_backend(job, corpus)) as backend:
        backend.feed._resident = resident
        loss = backend.train(Pass(1, 0, 0), 0, len(corpus), Loss())
        assert len(backend.feed._chunks) == (-(-len(corpus) // backend.chunk_size) if resident else 1)
    with closing(open_backend(replace(job, settings=job.settings.changed(device="cpu")), corpus)) as backend:
        expected = backend.train(Pass(1, 0, 0), 0, len(corpus), Loss())
    assert loss.predictions == expected.predictions == (330 if architecture == "cbow" else 3270)
    assert loss.total == pytest.approx(expected.total, rel=1e-4)


def test_the_command_trains_a_model_that_the_cpu_trains_on(cli, tmp_path):
    (tmp_path / "text").write_text("\n".join(TEXT))
    flags = ["--device", "cuda", "--min-count", "1", "--sample", "0", "--dim", "8", "--epochs", "4"]
    assert cli("train", tmp_path / "text", "-o", tmp_path / "model", *flags).status == 0
    model = firth.Model.load(tmp_path / "model").train(TEXT, epochs=1)
    losses = [epoch.loss for epoch in model.history]
    assert losses[4] < losses[3] < 0.9 * losses[0]
    assert model.settings.device == "cpu"


@pytest.mark.parametrize("kind", [{}, {"architecture": "cbow", "subwords": (3, 3)}], ids=str)
def test_further_training_adds_words_and_holds_frozen_ones(kind):
    start = firth.train(TEXT, **RUN | kind | {"device": "cpu"})
    more = ["the cat met a zebra on the mat"] * 5
    model = firth.train(more, start=start, device="cuda", epochs=2, freeze=["cat"], validation=TEXT)
    assert model.vectors["cat"].tobytes() == start.vectors["cat"].tobytes()
    assert (model.vectors["the"] != start.vectors["the"]).all()
    assert "zebra" in model.vectors.words
    assert model.history[-1].validation_loss != model.history[-2].validation_loss


def test_an_interrupted_run_resumes_to_the_same_model(small_chunks, tmp_path):
    stretches = itertools.count(1)

    def report(now):
        if now.stage == "training" and next(stretches) == 2:
            signal.raise_signal(signal.SIGTERM)

    whole = firth.train(TEXT, **RUN)
    with pytest.raises(Interrupted, match="--resume"):
        firth.train(TEXT, output=tmp_path / "model", progress=report, **RUN)
    resumed = firth.train(TEXT, output=tmp_path / "model", resume=True, **RUN)
    np.testing.assert_allclose(resumed.vectors.matrix, whole.vectors.matrix, atol=1e-4)
    assert resumed.history[0].loss == pytest.approx(whole.history[0].loss)


def test_tables_that_do_not_fit_are_refused_with_their_size(monkeypatch):
    monkeypatch.setattr("firth.backends.gpu.device.free_memory", lambda _: 70e6)
    with pytest.raises(
        ValueError, match=r"10,000 words at 1,024 dimensions would take 16\d.\d MB .* 70.0 MB is"
    ):
        firth.train([list(range(10_000))], **RUN | {"dim": 1024})


def test_running_out_of_memory_later_is_one_line(monkeypatch):
    import torch

    def fail(*_):
        raise torch.OutOfMemoryError("many\nlines")

    monkeypatch.setattr("firth.backends.gpu.feed.Feed._upload", fail)
    with pytest.raises(ValueError, match=r"^the GPU ran out of memory; lower dim"):
        firth.train(TEXT, **RUN)


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize(("words", "skew", "run"), [(50, 0, 0), (50, 2, 0), (5000, 1, 50)])
def test_the_defaults_hold_with_a_whole_gpu_in_flight(architecture, words, skew, run, benchmarks):
    from benchmarks.gpu_emulation import emulation
    from benchmarks.gpu_stability import topical_corpus

    with emulation():
        model = firth.train(topical_corpus(200_000, words, skew, run), architecture=architecture, **RUN)
    assert model.history[-1].loss < 0.8 * 6 * np.log(2)


@pytest.mark.parametrize("padding", [0, 40])
@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_items_in_runs_find_their_groups(architecture, padding, benchmarks, monkeypatch):
    from benchmarks.gpu_emulation import emulation

    monkeypatch.setattr("firth.backends.gpu.tiling._LEAST_ROUNDS", 1024)
    random = np.random.default_rng(0)
    plays = random.integers(5, size=(600, 1)) * 20 + random.integers(20, size=(600, 10))
    lines = np.pad(plays.repeat(8, axis=1), ((0, 0), (0, padding)), constant_values=999)
    with emulation():
        vectors = firth.train(lines, **RUN | {"dim": 16, "epochs": 10, "architecture": architecture}).vectors
    items = list(range(100))
    nearest = [near[0][0] for near in vectors.similar(items, k=1)]
    assert np.mean(np.array(nearest) // 20 == np.array(items) // 20) > 0.95
