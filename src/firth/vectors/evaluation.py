"""Scoring vectors on rated word pairs and on analogies, with the coverage beside each score."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from firth.files import StrPath
from firth.text import Key
from firth.vectors import scores, search
from firth.vectors.checks import require_limit
from firth.vectors.sets import AnalogySet, EvaluationSet, PairSet, read_sets
from firth.vectors.table import WordTable, require_vectors

TOP = 30_000


@dataclass(frozen=True)
class Score:
    """How vectors did on one set, or on one section of it."""

    name: str
    metric: Literal["spearman", "accuracy"]
    score: float  # NaN where too little is covered to give one
    low: float  # the 95% confidence interval
    high: float
    covered: int  # the pairs or questions whose words are all known; only these are scored
    total: int
    searched: int | None = None  # the words among which analogies were answered
    sections: tuple[Score, ...] = ()
    semantic: Score | None = None  # of the other sections, where some are syntactic
    syntactic: Score | None = None  # of the sections whose names start with "gram"

    @property
    def coverage(self) -> float:
        """The share of the pairs or questions that were scored."""
        return self.covered / self.total if self.total else 0.0


def evaluate(
    vectors: WordTable,
    sets: StrPath | EvaluationSet | Iterable[StrPath | EvaluationSet],
    *,
    top: int | None = TOP,
    pair_top: int | None = None,
    method: search.Method = "add",
    unseen: bool = False,
) -> list[Score]:
    """One `Score` for each set. Words match in any letter case, and the first row that matches counts.

    Args:
        vectors: The vectors to score.
        sets: Files or folders. To score many times, read them once with `read_sets`.
        top: Analogies are asked and answered among this many words, from the most frequent. None: all.
        pair_top: The same limit for word pairs.
        method: 3CosAdd ("add") or 3CosMul ("mul").
        unseen: Also score the pairs whose words have vectors only through their n-grams.
    """
    require_vectors(vectors)
    require_limit("top", top)
    require_limit("pair_top", pair_top)
    if unseen and vectors.ngrams is None:
        raise ValueError("these vectors have no subwords, so they cannot score unseen words")
    _ = vectors.norms  # this refuses a damaged row
    index, groups = index_in_capitals(vectors.words)

    @cache
    def row_of(word: str) -> int:
        return index[word.upper()] if word.upper() in index else vectors.lexicon.row(word)

    def locate(items: Sequence[tuple[str, ...]], width: int, limit: int | None) -> np.ndarray:
        rows = np.array([row_of(word) for item in items for word in item], np.int64).reshape(-1, width)
        return np.where(rows < (limit or len(vectors)), rows, -1)

    return [
        _score_pairs(vectors, one, locate(one.pairs, 2, pair_top), unseen)
        if isinstance(one, PairSet)
        else _score_analogies(vectors, one, locate(one.questions, 4, top), groups[:top], method)
        for one in read_sets(sets)
    ]


def index_in_capitals(words: Sequence[Key]) -> tuple[dict[str, int], np.ndarray]:
    """The first row of each word in capitals, and that row for every word.

    Gensim matches words so. Unlike lower case, it joins `Straße` with `strasse`, and `Irmak` with `ırmak`.
    """
    index: dict[str, int] = {}
    groups = [index.setdefault(str(word).upper(), row) for row, word in enumerate(words)]
    return index, np.array(groups, np.int64)


def _score_pairs(vectors: WordTable, pairs: PairSet, rows: np.ndarray, unseen: bool) -> Score:
    known = rows >= 0
    sides = np.zeros((*rows.shape, vectors.dim), np.float32)
    sides[known] = vectors.storage[rows[known]]
    if unseen:
        sides[~known] = vectors.compose([pairs.pairs[i][side] for i, side in np.argwhere(~known)])
        known |= sides.any(axis=2)
    covered = known.all(axis=1)
    cosines = search.paired_cosines(sides[covered, 0], sides[covered, 1])
    rho = scores.spearman(np.array(pairs.ratings)[covered], cosines)
    return Score(
        pairs.name, "spearman", rho, *scores.spearman_interval(rho, len(cosines)), len(cosines), len(rows)
    )


def _score_analogies(
    vectors: WordTable, analogies: AnalogySet, rows: np.ndarray, groups: np.ndarray, method: search.Method
) -> Score:
    covered, right = rows.min(axis=1) >= 0, np.zeros(len(rows), bool)
    answers = scores.answer_analogies(vectors.storage, rows[covered, :3], method, groups)
    right[covered] = answers == groups[rows[covered, 3]]

    def tally(name: str, chosen: np.ndarray | slice) -> Score:
        hits, asked = int(right[chosen].sum()), int(covered[chosen].sum())
        accuracy, interval = hits / asked if asked else math.nan, scores.accuracy_interval(hits, asked)
        return Score(name, "accuracy", accuracy, *interval, asked, len(right[chosen]), len(groups))

    sections: dict[str, list[int]] = {}
    for question, section in enumerate(analogies.sections):
        sections.setdefault(section, []).append(question)
    syntactic = np.array([section.lower().startswith("gram") for section in analogies.sections], bool)
    return replace(
        tally(analogies.name, slice(None)),
        sections=tuple(tally(name, np.array(chosen)) for name, chosen in sections.items() if name),
        # A set with no syntactic section does not follow Google's naming, so its kinds are unknown.
        semantic=tally("semantic", ~syntactic) if syntactic.any() and not syntactic.all() else None,
        syntactic=tally("syntactic", syntactic) if syntactic.any() else None,
    )
