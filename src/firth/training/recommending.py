"""What goes with some items: the mixture of their predictions. docs/recommend.md has the measurements."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from firth.formats import Embeddings
from firth.settings import Settings
from firth.text import Key
from firth.text.sources import is_missing
from firth.training.inherit import observed_counts
from firth.training.prediction import Predictor
from firth.vectors import ranking
from firth.vectors.checks import require_count
from firth.vectors.lexicon import Lexicon
from firth.vectors.search import spans
from firth.vectors.storage import Storage
from firth.vectors.table import as_list

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Recommendation = list[tuple[Key, float]]
Mix = Callable[["csr_array"], np.ndarray]  # from each query's shares of the items to its chances, both (Q, V)

_CELLS = 1 << 22  # chances that are worked on together
_FEWEST_ROWS = 16  # of a matrix product, however large the catalogue
_RECENT, _LEAST_WEIGHT = 20, 1e-3  # where there is an order, older or lighter items predict nothing
_DISCOUNT = 0.2  # a chance is divided by this power of the item's count, or best sellers crowd out the rest
_BARRED = -1.0
AGES = 0, 1, 3, 8  # where each span of ages starts. The latest item's age is 0


@dataclass(frozen=True)
class Habits:
    """What order means in a log. `habits.py` measures it, and the model keeps it."""

    fading: float = 0.4  # an item's weight, as a share of the next one's
    returns: tuple[float, ...] = (1.0,) * len(AGES)  # multiplies the chance of a given item, by its age

    @classmethod
    def of(cls, model: Embeddings) -> Habits:
        match model.network and model.network.state.get("habits"):
            case None:
                return cls()
            case {"fading": float(fading), "returns": [*returns]} if len(returns) == len(AGES) and all(
                isinstance(number, float) and 0 < number < 100 for number in (fading, *returns)
            ):
                return cls(fading, tuple(returns))
        raise ValueError("the model is damaged: its record of the log's habits cannot be read")


@dataclass(frozen=True, eq=False)
class Recommender:
    """Turns queries into shares of the items, and what `mix` makes of those into lists."""

    lexicon: Lexicon
    counts: np.ndarray
    ordered: bool
    mix: Mix
    habits: Habits = Habits()

    def recommend(
        self,
        queries: Sequence[Iterable[Key]],
        k: int,
        repeats: bool = False,
        among: Key | Iterable[Key] | None = None,
        exclude: Key | Iterable[Key] | None = None,
    ) -> list[Recommendation]:
        """One list for each query. The arguments are those of `Model.recommend`."""
        require_count("k", k)
        offered = np.full(len(self.counts), among is None)
        for items, is_offered in (among, True), (exclude, False):
            if items is not None:
                offered[self.rows(items)] = is_offered
        candidates = np.flatnonzero(offered)
        if not len(candidates):
            return [[] for _ in queries]
        found: list[Recommendation] = []
        for block in spans(len(queries), _rows_at_a_time(len(self.counts))):
            chances = self._chances(queries[block], repeats)
            if not offered.all():
                chances = chances.take(candidates, axis=1)
            columns, best = ranking.best(iter([chances]), min(k, len(candidates)))
            found += map(self._named, candidates[columns].tolist(), best.tolist())
        return found

    def rows(self, items: Key | Iterable[Key]) -> list[int]:
        """The rows of those `items` that are known. An id matches whether it is given as 7, 7.0 or "7"."""
        return [row for row in map(self._row, as_list(items)) if row >= 0]

    def _row(self, item: Any) -> int:
        if is_missing(item):
            return -1
        if isinstance(item, float) and item.is_integer():  # as pandas gives a column of ids with gaps
            item = int(item)
        if (row := self.lexicon.row(item)) >= 0:
            return row
        return self.lexicon.row(self.lexicon.typed(str(item)))

    def mixtures(self, given: list[list[int]], has_order: list[bool]) -> np.ndarray:
        """(Q, V): the chances after each list of rows. Where it has an order, the latest weigh most."""
        chances = self.mix(_shares(given, has_order, self.habits.fading, len(self.counts)))
        chances[~chances.any(axis=1)] = self._popularity
        return chances

    def _chances(self, queries: Sequence[Iterable[Key]], repeats: bool) -> np.ndarray:
        given = [self.rows(query) for query in queries]
        has_order = [self.ordered and not isinstance(query, Set) for query in queries]
        mixtures = self.mixtures(given, has_order)
        for chances, past, is_ordered in zip(mixtures, given, has_order):
            if not repeats:
                chances[past] = _BARRED
            elif past and is_ordered:
                rows, ages = by_age(past)
                chances[rows] *= np.take(self.habits.returns, ages)
                chances /= chances.sum()
        return mixtures

    @cached_property
    def _popularity(self) -> np.ndarray:
        return self.counts / max(self.counts.sum(), 1)

    def _named(self, rows: list[int], chances: list[float]) -> Recommendation:
        return [(self.lexicon.words[row], chance) for row, chance in zip(rows, chances) if chance != _BARRED]


def by_age(past: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of `past`, and the span of `AGES` in which each last came."""
    rows, ages = np.unique(past[::-1], return_index=True)
    return rows, np.searchsorted(AGES, ages, side="right") - 1


def _shares(given: list[list[int]], has_order: list[bool], fading: float, items: int) -> csr_array:
    """(Q, V): the weight of each item in each query. A row sums to 1, or is empty."""
    from scipy.sparse import csr_array

    faded = fading ** np.arange(_RECENT)
    faded = faded[faded >= _LEAST_WEIGHT]
    counted, shares = [], []
    for rows, fades in zip(given, has_order):
        weights = faded[: len(rows)] if fades else np.ones(len(rows))
        counted += rows[::-1][: len(weights)]
        shares.append(weights / weights.sum())
    starts = np.cumsum([0, *map(len, shares)])
    return csr_array((np.concatenate(shares), counted, starts), (len(given), items), np.float32)


def recommender_of(model: Embeddings, settings: Settings) -> Recommender:
    """One that mixes the predictions of a whole `model`, from its tables as they were trained."""
    assert model.network
    counts = observed_counts(model)
    if counts is None:  # the keys stand in order of frequency
        counts = 1 / np.arange(1, len(model.keys) + 1)
    inputs = Storage(model.matrix if model.ngrams else model.network.inputs)
    predictor, discounts = Predictor(model, settings), np.maximum(counts, 1, dtype=np.float32) ** -_DISCOUNT

    def mix(shares: csr_array) -> np.ndarray:
        chances = _mix_predictions(predictor, inputs, settings.kind.cbow, shares)
        chances *= discounts
        totals = chances.sum(axis=1, keepdims=True)
        return np.divide(chances, totals, out=chances, where=totals > 0)

    lexicon = Lexicon(model.keys, model.tokenizer)
    return Recommender(lexicon, counts, settings.keeps_order, mix, Habits.of(model))


def _mix_predictions(predictor: Predictor, inputs: Storage, cbow: bool, shares: csr_array) -> np.ndarray:
    """Skip-gram's predictions are averaged, and CBOW predicts from the mean of the rows."""
    given = np.unique(shares.indices)
    if cbow:
        chances = predictor.probabilities(shares[:, given] @ inputs[given], np.float32)
        return chances * (np.diff(shares.indptr) > 0)[:, None]
    chances = np.zeros(shares.shape, np.float32)
    for block in spans(len(given), _rows_at_a_time(len(inputs))):
        chances += shares[:, given[block]] @ predictor.probabilities(inputs[given[block]], np.float32)
    return chances


def _rows_at_a_time(items: int) -> int:
    return max(_CELLS // items, _FEWEST_ROWS)
