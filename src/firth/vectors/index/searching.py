"""An index of a table, and the table whose searches go through it."""

import math
from functools import partial
from typing import Any

import numpy as np

from firth import machine
from firth.files import StrPath, require_writable
from firth.formats import index as index_file
from firth.formats.index import IndexRecord
from firth.text.parallel import ordered_map
from firth.vectors import search
from firth.vectors.index.inverted import InvertedFile
from firth.vectors.ranking import Ranking
from firth.vectors.storage import Storage

TUNED_K = 11  # a word and its ten neighbours
GATHER_COST = 32  # rows of an exact batch that cost as much as one row of a shortlist

_SAME = 0.999  # the cosine above which a query is taken for a word of the table
_WIDER = 4  # how much more is scanned for any other query
_CELLS = 1 << 20  # of the queries or shortlists in one call of FAISS, and of the rows that a thread gathers


class Index:
    """The approximate index behind `vectors.indexed()`."""

    def __init__(self, record: IndexRecord, storage: Storage) -> None:
        self.record, self.storage, self._inverted = record, storage, InvertedFile(record)

    @property
    def recall(self) -> float:
        """The share of a word's ten nearest that a search finds, measured on words not used for tuning."""
        return self.record.recall

    def save(self, path: StrPath) -> None:
        """Write the index, without the vectors, for `vectors.indexed(path)` to open."""
        require_writable(path, [self.storage.source] if self.storage.source else [])
        index_file.write(self.record, path)

    def __repr__(self) -> str:
        return f"<Index: {self.record.rows:,} words, recall {self.recall:.3f}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Index, (self.record, self.storage)

    def effort(self, k: int, rows: int) -> tuple[int, int] | None:
        """The scan and the shortlist for `k` of the first `rows` rows, or None if exact search costs less."""
        growth = max(k / TUNED_K, 1)
        shortlist = max(math.ceil(self.record.shortlist * growth), int(k))
        if shortlist * GATHER_COST > rows:
            return None
        return math.ceil(self.record.scan * math.sqrt(growth * self.record.rows / rows)), shortlist

    def nearest(self, queries: np.ndarray, k: int, top: int, scan: int, shortlist: int) -> Ranking:
        """The `k` best of each query's shortlist, with their true cosines."""
        rows, scores = np.empty((len(queries), k), np.int64), np.empty((len(queries), k), np.float32)
        for part in search.spans(len(queries), _CELLS // max(shortlist, self.storage.dim)):
            candidates = self._inverted.shortlists(queries[part], shortlist, scan, top)
            rows[part], scores[part] = self._ranked(search.unit(queries[part]), candidates, k)
        # The lists ran out, or a row of zeros, which no list holds, might rank higher.
        if (doubtful := scores[:, -1] <= 0).any():
            rows[doubtful], scores[doubtful] = self.storage.nearest(queries[doubtful], k, top)
        return rows, scores

    def _ranked(self, directions: np.ndarray, candidates: np.ndarray, k: int) -> Ranking:
        candidates.sort()  # so that ties go to the earlier row
        parts = list(search.spans(len(candidates), _CELLS // (candidates.shape[1] * self.storage.dim)))
        threads = machine.cpus() if len(parts) > 1 else 1
        blocks = ordered_map(partial(self._products, directions, candidates), parts, threads)
        products = np.concatenate(list(blocks))
        scores = np.full_like(products, -np.inf)
        np.divide(products, search.divisors_of(self.storage.norms[candidates]), scores, where=candidates >= 0)
        kept = np.arange(len(scores))[:, None], (-scores).argsort(kind="stable")[:, :k]
        return candidates[kept], scores[kept].clip(-1, 1)

    def _products(self, directions: np.ndarray, candidates: np.ndarray, part: slice) -> np.ndarray:
        rows = self.storage[candidates[part].ravel()].reshape(*candidates[part].shape, -1)
        return np.vecdot(rows, directions[part, None])


class IndexedStorage(Storage):
    """The rows that `index` was built on, searched through it wherever that saves time."""

    def __init__(self, index: Index) -> None:
        vars(self).update(vars(index.storage))
        self.index = index

    def __reduce__(self) -> tuple[Any, ...]:
        return IndexedStorage, (self.index,)

    def nearest(
        self, queries: np.ndarray, k: int, top: int | None = None, among: np.ndarray | None = None
    ) -> Ranking:
        rows = min(int(top or len(self)), len(self))
        if among is not None or not (effort := self.index.effort(k, rows)):
            return self.index.storage.nearest(queries, k, top, among)
        scan, shortlist = effort
        found, scores = self.index.nearest(queries, k, rows, scan, shortlist)
        # Tuning is on words. The neighbours of a query that lies between them are spread over more lists.
        if (apart := scores[:, 0] < _SAME).any():
            found[apart], scores[apart] = self.index.nearest(
                queries[apart], k, rows, _WIDER * scan, shortlist
            )
        return found, scores
