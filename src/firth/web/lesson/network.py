"""The lesson's numbers that come from single steps of the reference back end."""

from typing import Any

import numpy as np
import regex

from firth.backends import reference
from firth.backends.sampling import noise_distribution
from firth.formats import Tree
from firth.formats.huffman import huffman_tree
from firth.text.ngrams import ngrams
from firth.vectors import Vectors
from firth.web.lesson.sentence import Sentence

Record = dict[str, Any]

DIM, RATE, NEGATIVES = 3, 0.5, 2
_EXPONENT = 0.75  # of a word's count, for its chance to be a negative (Mikolov et al. 2013)
_LARGE_VOCABULARY, _LARGE_NEGATIVES, _TOP_COUNT = 100_000, 5, 10_000_000

# The input and output rows of the worked example.
_WORKED = {
    "cat": ((0.21, -0.43, 0.15), (0.32, -0.15, -0.40)),
    "mat": ((0.07, 0.62, -0.31), (0.29, 0.48, 0.35)),
    "on": ((-0.55, 0.18, 0.40), (-0.28, -0.48, 0.42)),
    "sat": ((0.33, -0.27, 0.84), (-0.29, 0.34, 0.14)),
    "the": ((-0.12, 0.49, -0.06), (-0.41, 0.45, -0.23)),
}


def tables(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """E and E′ before training, both with one row for each word."""
    rows = np.stack([_WORKED.get(word) or _random_rows(2, seed=[*word.encode()]) for word in words], axis=1)
    return rows[0], rows[1]


def _random_rows(count: int, seed: list[int]) -> np.ndarray:
    return np.random.default_rng(seed).uniform(-0.8, 0.8, (count, DIM)).round(2)


def steps(text: Sentence) -> Record:
    """For each position: its forward pass, its step toward each context word, and its CBOW step."""
    inputs, outputs = tables(text.words)
    tree, nodes = huffman_tree(text.counts), _random_rows(len(text.words) - 1, seed=[0])

    def pair(centre: int, target: int) -> Record:
        return {
            "softmax": _update(inputs, outputs, [centre], target),
            "negative": _negative(inputs, outputs, centre, target, text.counts),
            "hierarchical": _hierarchical(inputs, nodes, centre, target, tree),
        }

    positions = [
        {
            **_forward(inputs, outputs, centre),
            "forks": _forks(inputs, nodes, centre),
            "leaves": np.exp(
                [-_hierarchical(inputs, nodes, centre, w, tree)["loss"] for w in range(tree.words)]
            ),
            "pairs": [pair(centre, target) for target in text.bag(position)],
            "cbow": _update(inputs, outputs, text.bag(position), centre),
        }
        for position, centre in enumerate(text.ids.tolist())
    ]
    chances = np.geomspace(0.005, 1, 60)
    return {
        "inputs": inputs,
        "outputs": outputs,
        "rate": RATE,
        "positions": positions,
        "curve": np.column_stack([chances, -np.log(chances)]),
        "uniform": _update(0 * inputs, outputs, [0], 0)["gradient"].loss,
        "counts": text.counts,
        "weights": text.counts**_EXPONENT,
        "tree": {"parents": tree.parents, "turns": tree.turns, "vectors": nodes},
    }


def _forward(inputs: np.ndarray, outputs: np.ndarray, centre: int) -> Record:
    step = reference.softmax_step([centre], centre, len(inputs))
    found = reference.gradient(inputs, outputs, step, full_softmax=True)
    scores = found.scores[:, 0]
    return {
        "hidden": found.hidden[0],
        "scores": scores,
        "powers": np.exp(scores),
        "total": np.exp(scores).sum(),
        "probabilities": found.probabilities[:, 0],
        "shifted": {"scores": scores + 1000, "probabilities": reference.softmax(scores + 1000)},
    }


def _update(inputs: np.ndarray, outputs: np.ndarray, bag: list[int], target: int) -> Record:
    """One step of full softmax, both tables after it, and the loss that they then give."""
    step = reference.softmax_step(bag, target, len(inputs))
    found = reference.gradient(inputs, outputs, step, full_softmax=True)
    moved = inputs - RATE * found.of_inputs, outputs - RATE * found.of_outputs
    after = reference.gradient(*moved, step, full_softmax=True)
    return {
        "gradient": found,
        "inputs": moved[0],
        "outputs": moved[1],
        "after": {"loss": after.loss, "probability": after.probabilities[target, 0]},
    }


def _negative(
    inputs: np.ndarray, outputs: np.ndarray, centre: int, target: int, counts: np.ndarray
) -> Record:
    """As in word2vec, any word but the target may be drawn, even one that the centre has met."""
    chances = noise_distribution(np.where(np.arange(len(counts)) == target, 0, counts), _EXPONENT)
    drawn = np.random.default_rng([centre, target]).choice(len(counts), NEGATIVES, p=chances)
    step = reference.negative_step([centre], target, drawn.tolist())
    return {"chances": chances, **_questions(inputs, outputs, step)}


def _forks(inputs: np.ndarray, nodes: np.ndarray, centre: int) -> Record:
    scores = nodes @ inputs[centre]
    return {"scores": scores, "probabilities": np.exp(reference.log_sigmoid(scores))}


def _hierarchical(inputs: np.ndarray, nodes: np.ndarray, centre: int, target: int, tree: Tree) -> Record:
    return _questions(inputs, nodes, reference.hierarchical_step([centre], target, tree))


def _questions(inputs: np.ndarray, outputs: np.ndarray, step: reference.Step) -> Record:
    """A step of yes-or-no questions. `right` is the probability that each gets its right answer."""
    found = reference.gradient(inputs, outputs, step)
    labels, chances = step.ones[:, 0], found.probabilities[:, 0]
    right = np.where(labels, chances, 1 - chances)
    return {
        "rows": step.output_rows,
        "labels": labels,
        "scores": found.scores[:, 0],
        "probabilities": chances,
        "right": right,
        "losses": -np.log(right),
        "of_scores": found.of_scores[:, 0],
        "loss": found.loss,
    }


def costs() -> Record:
    """Dot products for one prediction, in a large vocabulary whose counts follow Zipf's law."""
    counts = _TOP_COUNT // np.arange(1, _LARGE_VOCABULARY + 1)
    lengths = np.bincount(np.concatenate([words for words, _, _ in huffman_tree(counts).climb()]))
    shares = np.bincount(lengths, counts) / counts.sum()
    return {
        "words": _LARGE_VOCABULARY,
        "top_count": _TOP_COUNT,
        "negatives": _LARGE_NEGATIVES,
        "paths": [
            {"forks": n, "words": np.sum(lengths == n), "share": shares[n]} for n in np.unique(lengths)
        ],
        "hierarchical": np.average(lengths, weights=counts),
        "bytes_per_cell": 2 * np.dtype(np.float32).itemsize,  # of both tables
    }


def limits(text: Sentence) -> Record:
    """Two orders of the same words, and a word of the sentence beside a misspelling, as any language has."""
    orders = [["dog", "bites", "man"], ["man", "bites", "dog"]]
    vectors = Vectors(orders[0], tables(orders[0])[0])
    seen = max(text.words, key=len)
    unseen = seen + regex.findall(r"\X", seen)[-1]
    return {
        "orders": [
            {"words": words, "rows": vectors[words], "mean": vectors.embed([words])[0]} for words in orders
        ],
        "spellings": [{"word": word, "ngrams": ngrams(word, 3, 4)} for word in (seen, unseen)],
    }
