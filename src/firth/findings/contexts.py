"""A word's use in one file or sentence, as the mean vector of the words around it (Khodak et al. 2018)."""

import numpy as np
from scipy.sparse import csr_array

from firth.findings.pool import Pool
from firth.settings import Settings
from firth.text import END, keep_probability
from firth.text.ragged import offsets_of
from firth.vectors import Vectors

_MOST_UNITS = 500  # of one word in one corpus. More would only make trifling differences significant
_WIDEST_WINDOW = 20


class Contexts:
    """The uses of each word of a `pool` of two corpora, by `vectors` that were trained on all of it."""

    def __init__(self, pool: Pool, vectors: Vectors, settings: Settings) -> None:
        self._pool, self._seed, counts = pool, settings.seed, pool.corpus.counts
        self._table = vectors.normalized()
        self._kept = keep_probability(counts, settings.sample or 0).astype(np.float32)
        window = min(settings.window, _WIDEST_WINDOW)
        self._steps = np.outer([-1, 1], np.arange(1, window + 1))
        self._nearness = np.linspace(1, 1 / window, window, dtype=np.float32)  # as in training
        self._places = np.argsort(pool.ids, kind="stable")[len(pool.ids) - counts.sum() :]  # END sorts first
        self._starts = offsets_of(counts)

    def of(self, word: int) -> tuple[np.ndarray, np.ndarray]:
        """The word's uses in the first corpus and in the second: one row for each unit that holds it."""
        pool, rng = self._pool, np.random.default_rng([self._seed, word])
        places = self._places[self._starts[word] : self._starts[word + 1]]
        places = places[(pool.ids[places - 1] != END) | (pool.ids[places + 1] != END)]  # it is not alone
        units = np.searchsorted(pool.bounds, places, "right") - 1
        distinct = np.unique(units)
        first, second = (rng.permutation(distinct[pool.origins[distinct] == n])[:_MOST_UNITS] for n in (0, 1))
        is_drawn = np.isin(units, np.append(first, second))
        uses = self._means(places[is_drawn], units[is_drawn])
        return uses[: len(first)], uses[len(first) :]

    def mean_uses(self, is_wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean use (2, V, dim) of the wanted words in each corpus, and the number of units in it."""
        means, holders = np.zeros((2, *self._table.shape), np.float32), np.zeros((2, len(self._table)))
        for word in np.flatnonzero(is_wanted).tolist():
            for side, uses in enumerate(self.of(word)):
                means[side, word], holders[side, word] = uses.sum(axis=0) / max(len(uses), 1), len(uses)
        return means, holders

    def _means(self, places: np.ndarray, units: np.ndarray) -> np.ndarray:
        """For each of the sorted `units`, the weighted mean over the windows around its `places`."""
        around = self._pool.ids.take(places[:, None, None] + self._steps, mode="wrap")  # (N, 2, window)
        in_sentence = np.logical_and.accumulate(around != END, axis=2)
        weights = in_sentence * self._kept[around] * self._nearness
        starts = np.append(np.unique(units, return_index=True)[1], len(units)) * self._steps.size
        shape = len(starts) - 1, len(self._table)
        bags = csr_array((weights.ravel(), around.clip(0).ravel(), starts), shape)
        return bags @ self._table / bags.sum(axis=1)[:, None]
