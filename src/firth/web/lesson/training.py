"""Skip-gram with full softmax in two dimensions, where every epoch can be drawn."""

import dataclasses
import itertools
from collections import Counter
from typing import Any, Literal

import numpy as np

from firth.backends import reference
from firth.backends.optimizers import OPTIMIZERS
from firth.vectors import search
from firth.vectors.checks import require_choice
from firth.web.lesson.sentence import Sentence

Text = Literal["sentence", "corpus"]
Batch = Literal["1", "4", "all"]  # centre words

EPOCHS = 60
_RATES = {"sgd": 0.5, "momentum": 0.1, "adagrad": 0.3, "rmsprop": 0.03, "adam": 0.05}
_STOPS = 11  # of each transform's slider


def run(sentence: str, text: Text, optimizer: str, batch: Batch) -> dict[str, Any]:
    """Both tables and the mean loss per pair, before training and after each epoch."""
    require_choice("optimizer", optimizer, list(OPTIMIZERS))
    corpus = Sentence.read(sentence) if text == "sentence" else Sentence.small_corpus()
    tables, losses = _train(corpus, optimizer, len(corpus.ids) if batch == "all" else int(batch))
    return {
        "words": corpus.words,
        "rate": _RATES[optimizer],
        "inputs": tables[:, 0],
        "outputs": tables[:, 1],
        "losses": losses,
        "floor": _least_loss(corpus),
    }


def _least_loss(text: Sentence) -> float:
    """The loss of a network that gives each context its very share of the centre's pairs."""
    pairs = [(centre, other) for place, centre in enumerate(text.ids) for other in text.bag(place)]
    meetings, totals = Counter(pairs), Counter(centre for centre, _ in pairs)
    return float(np.mean([np.log(totals[pair[0]] / meetings[pair]) for pair in pairs]))


def _train(text: Sentence, name: str, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Both tables by epoch, (EPOCHS + 1, 2, V, 2), and their losses. All runs start alike."""
    random, optimizer = np.random.default_rng(1), OPTIMIZERS[name]
    tables = random.uniform(-0.5, 0.5, (2, len(text.words), 2))
    state, numbers, whole = optimizer.start(tables), itertools.count(1), _all_pairs(text)
    history = [tables.copy()]
    for _ in range(EPOCHS):
        order = random.permutation(len(text.ids))
        for part in search.spans(len(order), size):
            step = dataclasses.replace(
                whole, shares=whole.shares[:, order[part]], ones=whole.ones[:, order[part]]
            )
            found = _gradient(tables, step)
            mean = np.array([found.of_inputs, found.of_outputs]) / step.ones.sum()
            optimizer.update(tables, mean, state, _RATES[name], next(numbers))
        history.append(tables.copy())
    return np.array(history), np.array([_gradient(both, whole).loss for both in history]) / whole.ones.sum()


def _all_pairs(text: Sentence) -> reference.Step:
    """One hidden vector for each position, whose targets are the words of its window."""
    rows = np.arange(len(text.words))
    ones = np.column_stack([np.bincount(text.bag(p), minlength=len(rows)) for p in range(len(text.ids))])
    return reference.Step(rows, np.eye(len(rows))[:, text.ids], rows, ones, np.zeros(ones.shape))


def _gradient(tables: np.ndarray, step: reference.Step) -> reference.Gradient:
    return reference.gradient(tables[0], tables[1], step, full_softmax=True)


def transforms(text: Sentence) -> dict[str, list[dict[str, Any]]]:
    """Trained tables as E·A and A⁻¹·E′, with their scores and cosines, as A moves away from the identity."""
    inputs, outputs = _train(text, "adam", len(text.ids))[0][-1].round(3)  # as the page shows them
    step = _all_pairs(text)

    def transformed(matrix: np.ndarray) -> dict[str, Any]:
        inverse = np.linalg.inv(matrix)
        tables = np.array([inputs @ matrix, outputs @ inverse.T])
        scores = _gradient(tables, step).scores.T  # (positions, V)
        cosines = search.cosines(tables[0], tables[0][text.ids])
        return {
            "matrix": matrix,
            "inverse": inverse,
            "inputs": tables[0],
            "outputs": tables[1],
            "scores": scores,
            "cosines": cosines,
        }

    families = {
        "shear": lambda t: [[1, 0], [1.5 * t, 1]],
        "stretch": lambda t: [[2**t, 0], [0, 3**-t]],
        "rotate": lambda t: [[np.cos(2 * t), np.sin(2 * t)], [-np.sin(2 * t), np.cos(2 * t)]],
    }
    stops = np.linspace(0, 1, _STOPS)
    return {name: [transformed(np.array(family(t))) for t in stops] for name, family in families.items()}
