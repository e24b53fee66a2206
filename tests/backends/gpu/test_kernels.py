"""Beyond the contract: drawn negatives and reaches at a real learning rate, and the compiler's verdict."""

import json
import os
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from firth.backends import Loss, Pass, open_backend, reference

pytestmark = pytest.mark.usefixtures("gpu")
both = pytest.mark.parametrize("architecture", ["skipgram", "cbow"])


def random_text(lengths, words=40):
    random = np.random.default_rng(0)
    return [[f"w{word}" for word in random.integers(words, size=length)] for length in lengths]


def reference_step(plan, settings, start, stop, noise):
    words, lines, reaches = (part.cpu().numpy() for part in (plan.words, plan.lines, plan.reaches))
    distances = abs(np.arange(len(words))[:, None] - np.arange(start, stop))  # (tokens, centres)
    near = (lines[:, None] == lines[start:stop]) & (distances > 0) & (distances <= reaches[start:stop])
    if settings.architecture == "cbow":
        shares, ones = near / np.maximum(near.sum(0), 1), (distances == 0) * near.any(0)
    else:
        shares, ones = distances == 0, near * (1 - (distances - 1) / settings.window)
    zeros = np.tile(ones.sum(0) * settings.negative / len(noise), (len(noise), 1))
    labels = np.vstack([ones, 0 * zeros]), np.vstack([0 * ones, zeros])
    return reference.Step(words, shares.astype(float), np.append(words, noise), *labels)


@both
@pytest.mark.parametrize("dim", [5, 300, 1024])
def test_tiles_one_after_another_take_the_reference_steps(architecture, dim, make_job, monkeypatch):
    monkeypatch.setattr("firth.backends.gpu.tiling._LEAST_ROUNDS", 1000)
    job, corpus = make_job(random_text([70, 1, 2, 20]), architecture=architecture, dim=dim)
    before = job.tables.rows[:, :dim].astype(float)
    with closing(open_backend(job, corpus)) as backend:
        plan, centres = (
            backend.planner.plan(backend.feed.take((0, len(corpus))), seed=3),
            backend.tiling.centres,
        )
        loss, _ = backend.launch(plan, 0.04, 0.02).tolist()
        backend.state()
    rows, ceilings, expected = before.copy(), plan.ceilings.cpu().numpy(), 0
    assert plan.rounds == 2
    for tile, rate in enumerate([0.04, 0.03]):
        bounds = tile * centres, min((tile + 1) * centres, plan.last)
        step = reference_step(plan, job.settings, *bounds, plan.noise[tile].cpu().numpy())
        result = reference.gradient(*np.split(rows, 2), step)
        rows -= np.minimum(rate, ceilings)[:, None] * np.vstack([result.of_inputs, result.of_outputs])
        expected += result.loss
    assert loss == pytest.approx(expected, rel=1e-3)
    np.testing.assert_allclose(job.tables.rows[:, :dim], rows, atol=2e-3 * abs(rows - before).max())


@both
@pytest.mark.parametrize("settings", [{}, {"window": 40}, {"subwords": (2, 3), "negative": 20}], ids=str)
def test_the_emulation_does_what_the_kernel_does(architecture, settings, make_job, benchmarks, monkeypatch):
    from benchmarks.gpu_emulation import emulation

    def train():
        job, corpus = make_job(random_text([90, 1, 20]), architecture=architecture, **settings)
        with closing(open_backend(job, corpus)) as backend:
            loss = backend.train(Pass(1, 0.05, 0.02), 0, len(corpus), Loss())
            backend.state()
        return loss.total, job.tables.rows

    if os.environ["TRITON_INTERPRET"] == "0":
        pytest.skip("a GPU draws other random numbers")
    monkeypatch.setattr("firth.backends.gpu.tiling._LEAST_ROUNDS", 1000)
    loss, rows = train()
    with emulation():
        emulated_loss, emulated_rows = train()
    assert emulated_loss == pytest.approx(loss, rel=1e-3)
    np.testing.assert_allclose(emulated_rows, rows, atol=5e-3)


@pytest.mark.parametrize(
    ("options", "most_spilled"), [("--dim 100 1024", 160), ("--dim 100 --window 40 --subwords 3 6", 400)]
)
def test_the_kernels_compile_for_hopper(options, most_spilled, benchmarks):
    command = [sys.executable, "-m", "benchmarks.gpu_compile", "--json", *options.split()]
    output = subprocess.check_output(command, cwd=benchmarks, env=os.environ | {"TRITON_INTERPRET": "0"})
    kernels = json.loads(output)
    assert {kernel["architecture"] for kernel in kernels} == {"skipgram", "cbow"}
    for kernel in kernels:
        assert kernel["tensor-core products"] > 0
        assert kernel["floats per atomic"] == 4
        assert kernel["shared bytes"] <= 48 * 1024
        assert kernel["spilled bytes"] <= most_spilled
