"""Items that repeat, alternate or pad their lines must train as well as any others."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import firth

PAD = 10**6
sampled_kinds = pytest.mark.parametrize(
    "kind",
    [
        {"architecture": architecture, "objective": objective}
        for architecture in ("skipgram", "cbow")
        for objective in ("negative", "hierarchical", "hierarchical+negative")
    ],
    ids=lambda kind: "-".join(kind.values()),
)


def sessions(lines, length, groups, size, seed=0):
    """Each line keeps to one group, which is `item // size`."""
    random = np.random.default_rng(seed)
    return random.integers(groups, size=(lines, 1)) * size + random.integers(size, size=(lines, length))


def cycled(items, period, times):
    return np.tile(items.reshape(len(items), -1, 1, period), (1, 1, times, 1)).reshape(len(items), -1)


def padded(items, width):
    return np.pad(items, ((0, 0), (0, width)), constant_values=PAD)


def in_own_group(vectors, size):
    items = [item for item in vectors.words if item != PAD]
    nearest = [next(other for other, _ in near if other != PAD) for near in vectors.similar(items, k=2)]
    return np.mean(np.array(nearest) // size == np.array(items) // size)


@sampled_kinds
@pytest.mark.parametrize(
    "items",
    [
        cycled(sessions(400, 12, 8, 40), 1, 10),
        cycled(sessions(400, 12, 8, 40), 1, 2),
        cycled(sessions(400, 12, 8, 40), 2, 5),
        cycled(sessions(400, 12, 8, 40), 3, 4),
        padded(sessions(1000, 8, 8, 40), 50),
    ],
    ids=["runs", "twice", "alternations", "cycles", "padding"],
)
def test_repeats_do_not_hide_the_groups(kind, items):
    vectors = firth.train(items, dim=32, sample=0, epochs=20, threads=1, **kind).vectors
    assert in_own_group(vectors, 40) > 0.97


@st.composite
def repetitive_corpora(draw):
    period, times = draw(st.sampled_from([1, 2, 3, 5])), draw(st.sampled_from([1, 2, 7, 40]))
    groups, size = draw(st.sampled_from([1, 2, 10])), draw(st.sampled_from([1, 2, 5, 50]))
    length, seed = period * draw(st.sampled_from([2, 10])), draw(st.integers(0, 99))
    lines = 3000 // length // times + 5
    items = cycled(sessions(lines, length, groups, size, seed), period, times)
    items[np.random.default_rng(seed).random(items.shape) < draw(st.sampled_from([0, 0.5, 0.9]))] = PAD
    return padded(items, draw(st.sampled_from([0, 4])) * items.shape[1])


@sampled_kinds
@settings(max_examples=15)
@given(items=repetitive_corpora(), sample=st.sampled_from([None, 0]), deterministic=st.booleans())
def test_default_settings_never_diverge(kind, items, sample, deterministic):
    model = firth.train(items, min_count=1, sample=sample, deterministic=deterministic, **kind)
    assert model.table("input").norms.max() < 25


@pytest.mark.parametrize("shape", [{"negative": 50}, {"window": 50}, {"subwords": (2, 4)}], ids=str)
@settings(max_examples=6)
@given(items=repetitive_corpora())
def test_larger_steps_never_diverge(shape, items):
    model = firth.train(items.astype(str).tolist(), min_count=1, epochs=5, dim=32, **shape)
    assert model.table("input").norms.max() < 25


@pytest.mark.parametrize("shape", [{}, {"window": 50}, {"negative": 50}], ids=str)
@pytest.mark.parametrize("period", [4, 5, 7])
def test_deterministic_batches_of_cycles_never_diverge(period, shape):
    """The corpus is long and varied enough for threads to work out many steps together."""
    items = cycled(sessions(40, 10 * period, 100, 5), period, 40)
    model = firth.train(items.astype(str).tolist(), epochs=3, dim=32, sample=0, deterministic=True, **shape)
    assert model.table("input").norms.max() < 25


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
@settings(max_examples=5)
@given(items=repetitive_corpora(), architecture=st.sampled_from(["skipgram", "cbow"]))
def test_full_softmax_never_diverges(optimizer, items, architecture):
    kind = {"objective": "softmax", "optimizer": optimizer, "architecture": architecture}
    assert firth.train(items, min_count=1, epochs=2, **kind).table("input").norms.max() < 25


def test_a_sentence_that_comes_again_is_no_cycle():
    model = firth.train([["a", "b", "c"]] * 200, architecture="cbow", dim=8)
    assert model.predict(["a", "c"], k=1)[0][0] == "b"
