"""Every back end is held to the reference.

At a tiny learning rate, a pass changes the tables by the sum of its predictions' gradients, in whatever order
or batches it takes them. With all the noise on one word, the negatives are known too.
"""

import dataclasses
import os
from contextlib import closing

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import firth
from firth.backends import Loss, Pass, open_backend, reference
from firth.backends.cpu import backend as cpu
from firth.formats.huffman import huffman_tree
from firth.training.learner import prepare

NOISE = 1  # the id of the only word that is drawn as a negative
SAMPLED = ["negative", "hierarchical", "hierarchical+negative"]


def one_thread(patch):
    return {"threads": 1}


def small_chunks(patch):
    patch.setattr(cpu, "_SMALL_CHUNK", 8)
    return {"threads": 1}


def lockstep(patch):
    patch.setattr(cpu, "_SMALL_CHUNK", 8)
    patch.setattr(cpu, "batch_size", lambda *_: 16)
    return {"threads": 2, "deterministic": True}


def gpu(patch):
    pytest.importorskip("torch")
    pytest.importorskip("triton")
    patch.setenv("TRITON_INTERPRET", os.environ.get("TRITON_INTERPRET", "1"))
    patch.setattr("firth.backends.gpu.tiling._LEAST_ROUNDS", 1)  # several tiles in flight
    patch.setitem(pytest.importorskip("firth.backends.gpu.backend").LAUNCH, "COLUMNS", 128)  # for speed
    return {"device": "cuda"}


# Each back end: the function that selects it, and its objectives.
BACKENDS = {
    "cpu": (one_thread, SAMPLED),
    "cpu-chunks": (small_chunks, SAMPLED),
    "cpu-lockstep": (lockstep, ["negative"]),
    "gpu": (gpu, ["negative"]),
}
CASES = [
    pytest.param(select, objective, architecture, id=f"{name}-{objective}-{architecture}")
    for name, (select, objectives) in BACKENDS.items()
    for objective in objectives
    for architecture in ("skipgram", "cbow")
]

words = st.sampled_from(["a", "bee", "cat", "cats", "scatter", "né", "word", "words"])
sentences = st.lists(st.lists(words, min_size=1, max_size=40), max_size=4).map(lambda s: [["a", "bee"], *s])
shapes = st.fixed_dictionaries(
    {
        "dim": st.sampled_from([1, 3, 8, 16, 17, 50, 100, 130]),
        "window": st.sampled_from([1, 2, 5, 7, 20, 10**9]),
        "negative": st.sampled_from([1, 2, 5, 15, 33]),
        "subwords": st.sampled_from([None, (2, 4)]),
        "dynamic_window": st.booleans(),
    }
)


def make_job(text, **changes):
    chosen = firth.Settings(min_count=1, sample=0, epochs=5, buckets=61, **changes)
    corpus = firth.read_corpus(text, chosen)
    learner = prepare(corpus.words, corpus.counts, None, chosen)
    tables = learner.job.tables
    shape = len(tables.rows), tables.dim
    tables.rows[:, : tables.dim] = np.random.default_rng(0).normal(0, 0.7 / tables.dim**0.25, shape)
    if len(tables.outputs):  # this row takes thousands of equal steps, whose rounding grows with its size
        tables.outputs[NOISE] /= 16
    counts = 1000 * (np.arange(len(corpus.words)) == NOISE)
    tree = huffman_tree(corpus.counts) if chosen.kind.tree else None
    return learner.with_job(counts=counts, tree=tree).job, corpus


def predictions(corpus, chosen):
    """Each as a bag of words, a target and a weight."""
    ids = corpus.read(0, len(corpus))
    for line in np.split(ids, np.flatnonzero(ids < 0) + 1):
        line = line[:-1].tolist()
        for i, centre in enumerate(line):
            near = [j for j in range(len(line)) if 0 < abs(i - j) <= chosen.window]
            if chosen.architecture == "skipgram":
                slope = 1 / chosen.window if chosen.dynamic_window else 0
                yield from (([centre], line[j], 1 - (abs(i - j) - 1) * slope) for j in near)
            elif near:
                yield [line[j] for j in near], centre, 1


def expected(job, corpus):
    """The loss, the predictions, and each row's gradient with the summed size of its terms."""
    chosen, tables = job.settings, job.tables
    rows = tables.rows[:, : tables.dim].astype(float)
    belongs = np.eye(tables.first_ngram, tables.first_output)  # (words, input rows)
    if job.subwords:
        groups = np.split(job.subwords.rows, job.subwords.offsets[1:-1])
        belongs = np.array([np.bincount(group, minlength=tables.first_output) for group in groups])
    inputs = belongs @ rows[: tables.first_output] / belongs.sum(axis=1, keepdims=True)
    loss, count, gradient, mass = 0, 0, np.zeros_like(rows), np.zeros(len(rows))
    for bag, target, weight in predictions(corpus, chosen):
        count += weight
        steps = []
        if chosen.negatives:
            step = reference.negative_step(bag, target, [NOISE] * chosen.negatives)
            steps.append((step, slice(tables.first_output, tables.first_node)))
        if job.tree:
            steps.append((reference.hierarchical_step(bag, target, job.tree), slice(tables.first_node, None)))
        for step, outputs in steps:
            result = reference.gradient(inputs, rows[outputs], step)
            loss += weight * result.loss
            for part, term in (
                (outputs, result.of_outputs),
                (slice(len(belongs.T)), belongs.T @ result.of_inputs),
            ):
                gradient[part] += weight * term
                mass[part] += weight * (np.abs(term).max(axis=1) + 0.05 * term.any(axis=1))
    return loss, count, gradient, mass


def one_pass(job, corpus, rate):
    with closing(open_backend(job, corpus)) as backend:
        loss = backend.train(Pass(1, rate, rate), 0, len(corpus), Loss())
        backend.state()
    return loss


@pytest.mark.parametrize(("select", "objective", "architecture"), CASES)
@settings(max_examples=15, phases=[Phase.generate])
@given(text=sentences, shape=shapes)
def test_a_pass_has_the_reference_loss_and_gradient(select, objective, architecture, text, shape):
    shape["dynamic_window"] &= architecture == "skipgram" and objective != "hierarchical"  # others sample
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("firth.windows.has_runs", lambda _: False)
        job, corpus = make_job(text, objective=objective, architecture=architecture, **shape, **select(patch))
        job.rate_scales[:] = (
            np.random.default_rng(0).choice([0, 0.5, 1], len(job.rate_scales)) if len(text) % 2 else 1
        )
        loss, count, gradient, mass = expected(job, corpus)
        before = job.tables.rows.copy()

        measured = one_pass(job, corpus, rate=0)
        assert job.tables.rows.tobytes() == before.tobytes()
        assert measured.total == pytest.approx(loss, rel=2e-4, abs=1e-3)
        assert measured.predictions == pytest.approx(count, rel=1e-5)

        rate, changes = min(0.01 / mass.max(), 0.02 / measured.chance), []
        for times in 1, 2:
            job.tables.rows[:] = before
            one_pass(job, corpus, times * rate)
            changes.append(before.astype(float) - job.tables.rows)
    change = (4 * changes[0] - changes[1]) / (2 * rate)  # the terms in rate² cancel
    error = np.abs(change[:, : job.tables.dim] - gradient * job.rate_scales[:, None]).max(axis=1)
    np.testing.assert_array_less(error, 0.01 * mass + 6e-6 / rate)  # the second term is for rounding
    assert not change[:, job.tables.dim :].any()
    assert not change[job.rate_scales == 0].any()


@pytest.mark.parametrize(("select", "objective", "architecture"), CASES)
def test_a_frozen_row_keeps_even_its_negative_zeros(select, objective, architecture, monkeypatch):
    text = [["a", "bee", "cat", "a", "cat"] * 4]
    job, corpus = make_job(text, objective=objective, architecture=architecture, dim=4, **select(monkeypatch))
    job.tables.rows[:, :2], job.rate_scales[::2] = -0.0, 0
    before = job.tables.rows.copy()
    one_pass(job, corpus, rate=0.05)
    assert job.tables.rows[::2].tobytes() == before[::2].tobytes()
    assert (job.tables.rows[1] != before[1]).any()


@pytest.mark.parametrize(("select", "objective", "architecture"), CASES)
def test_scores_of_zero_cost_what_guessing_does(select, objective, architecture, monkeypatch):
    text = [["a", "bee", "cat", "a", "word"] * 4]
    job, corpus = make_job(text, objective=objective, architecture=architecture, dim=4, **select(monkeypatch))
    job.tables.rows[:] = 0
    loss = one_pass(job, corpus, rate=0)
    assert loss.chance == pytest.approx(loss.total, rel=1e-4)
    assert loss.chance > 0


@pytest.mark.parametrize(("select", "objective", "architecture"), CASES)
def test_decay_shrinks_each_row_by_its_scale(select, objective, architecture, monkeypatch):
    text = [["a", "bee", "cat", "a", "word"]]
    job, corpus = make_job(text, objective=objective, architecture=architecture, dim=4, **select(monkeypatch))
    job.rate_scales[:] = np.resize([0, 0.5, 1], len(job.rate_scales))
    before = job.tables.rows.copy()
    with closing(open_backend(job, corpus)) as backend:
        backend.decay(np.log(4))
        backend.state()
    assert job.tables.rows == pytest.approx(before / np.resize([1, 2, 4], len(before))[:, None])
    assert job.tables.rows[::3].tobytes() == before[::3].tobytes()


@pytest.mark.parametrize("window", [2, 5, 11])
def test_sampled_windows_are_right_on_average(window):
    text = [["a", "bee", "cat", "word", "né", "cats", "a", "words", "scatter"] * 3, ["cat", "a"], ["a"]]
    job, corpus = make_job(text, objective="hierarchical", dim=4, window=window, threads=1)
    loss, count, gradient, mass = expected(job, corpus)
    before, rate, losses, changes = job.tables.rows.copy(), 1e-4, [], []
    with closing(open_backend(job, corpus)) as backend:
        for seed in range(500):
            job.tables.rows[:] = before
            losses.append(backend.train(Pass(seed, rate, rate), 0, len(corpus), Loss()))
            changes.append((before - job.tables.rows)[:, :4] / rate)
    assert [each.predictions for each in losses] == pytest.approx([count] * 500, rel=1e-5)
    assert np.mean([each.total for each in losses]) == pytest.approx(loss, rel=2e-3)
    error = np.abs(np.mean(changes, axis=0) - gradient * job.rate_scales[:, None]).max(axis=1)
    np.testing.assert_array_less(error, 0.01 * mass)


def test_a_context_scale_stands_in_for_the_true_share():
    """Each word of these lines has four in its context."""
    text, changes = [["a", "bee", "cat", "word", "né"]], []
    job, corpus = make_job(text, architecture="cbow", dim=4, dynamic_window=False, threads=1)
    before = job.tables.rows.copy()
    for scale in 0, 0.75:
        job.tables.rows[:] = before
        one_pass(dataclasses.replace(job, context_scale=scale), corpus, rate=1e-3)
        changes.append(job.tables.inputs - before[:5, :4])
    assert changes[1] == pytest.approx(3 * changes[0], rel=0.02, abs=2e-5)
    assert np.abs(changes[0]).max() > 1e-4
