"""Floors under the mechanisms that are credited with quality, on the prose of Python's own library.

Some words are renamed in half of the paragraphs, and a good model finds each one's twin among its nearest.
The prose differs between Pythons, so each floor is set by the same run without the mechanism: take that out
of the product, and the two runs are the same.
"""

import itertools
import re
import sysconfig
from collections import Counter

import numpy as np
import pytest

import firth
from firth.cli import demo

SHORT = {"sample": 1e-3, "weight_decay": 0}


@pytest.fixture(scope="module")
def paragraphs():
    library, sources = sysconfig.get_path("stdlib"), demo._sources()
    with pytest.MonkeyPatch.context() as patch:
        in_library = itertools.takewhile(
            lambda path: path.is_relative_to(library) and "site-packages" not in path.parts, sources
        )
        patch.setattr(demo, "_sources", lambda: in_library)
        return [re.findall("[a-z]+", paragraph.lower()) for paragraph in demo.paragraphs()]


@pytest.fixture(scope="module")
def twin_rank(paragraphs):
    """The geometric mean of the rank at which a word finds its twin. Lower is better."""
    counts = Counter(itertools.chain.from_iterable(paragraphs))
    twins = {word: word.upper() for word in [word for word, n in counts.items() if 20 <= n <= 300][::2]}
    renamed = np.random.default_rng(0).random(len(paragraphs)) < 0.5
    corpus = firth.read_corpus(
        [
            [twins.get(word, word) for word in words] if flip else words
            for words, flip in zip(paragraphs, renamed)
        ]
    )

    def measure(**settings):
        vectors = firth.train(corpus, threads=1, **settings).vectors
        pairs = [pair for pair in twins.items() if all(word in vectors for word in pair)]
        return mean_rank(vectors, pairs)

    return measure


def mean_rank(vectors, pairs):
    rows, unit = (
        np.array([list(map(vectors.index, pair)) for pair in pairs]),
        vectors.matrix / vectors.norms[:, None],
    )
    cosines = unit[rows[:, 0]] @ unit.T
    ranks = (cosines > cosines[np.arange(len(rows)), rows[:, 1], None]).sum(axis=1)
    return np.exp(np.log(np.maximum(ranks, 1)).mean())


def test_decay_epochs_and_centring_each_pay(twin_rank):
    usual = twin_rank(dim=48)
    assert usual < 30
    assert usual < 0.92 * twin_rank(dim=48, weight_decay=0)
    assert usual < 0.5 * twin_rank(dim=48, epochs=5)
    assert usual < 0.7 * twin_rank(dim=48, centre=False)


def test_spelling_brings_plurals_closer(paragraphs):
    corpus = firth.read_corpus(map(" ".join, paragraphs))
    pairs = [
        (word, f"{word}s")
        for word in set(corpus.words) & {word[:-1] for word in corpus.words if word[-1] == "s"}
    ]
    usual, plain = (
        mean_rank(firth.train(corpus, dim=48, epochs=10, threads=1, spelling=share).vectors, pairs)
        for share in (None, 0)
    )
    assert usual < 0.5 * plain


def test_the_busy_nodes_of_a_tree_learn_more_slowly(twin_rank, monkeypatch):
    run = {"architecture": "cbow", "objective": "hierarchical", "epochs": 15, **SHORT}
    usual = twin_rank(**run)
    monkeypatch.setattr("firth.training.learner.node_rate_scales", lambda *_: 1)
    assert usual < min(0.8 * twin_rank(**run), 25)


def test_the_centres_of_a_cbow_step_lie_apart(twin_rank, monkeypatch):
    def adjacent(first, steps):
        steps["lanes"] = np.arange(first, first + 4 * len(steps)).reshape(-1, 4)

    run = {"architecture": "cbow", "dim": 48, "epochs": 5, **SHORT}
    usual = twin_rank(**run)
    monkeypatch.setattr("firth.backends.cpu.plan._apart", adjacent)
    assert usual < min(0.93 * twin_rank(**run), 20)


def test_shuffling_helps_a_corpus_that_is_sorted_by_source(paragraphs):
    """The text is there twice, under other names, as two sources would be."""
    sources = [[f"{name}{word}" for word in words] for name in "ab" for words in paragraphs]
    corpus, losses = firth.read_corpus(sources), []
    for shuffle in True, False:
        model = firth.train(corpus, dim=16, epochs=1, threads=1, shuffle=shuffle, validation=sources[::10])
        losses.append(model.history[-1].validation_loss)
    assert losses[0] < 0.98 * losses[1]
