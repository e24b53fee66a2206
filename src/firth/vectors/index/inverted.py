"""All that firth asks of FAISS: an inverted file of 4-bit product codes (IVF-PQ with fast scan).

FAISS never reads a file here. It is handed arrays that `formats.index` has checked.
"""

import math
import os
import sys
from functools import cache
from typing import Any

import numpy as np

from firth.formats.index import BLOCK, LEVELS, IndexRecord, capacity, code_count, digest
from firth.progress import Progress, Report
from firth.vectors import search
from firth.vectors.storage import Storage

_ROWS = 8192  # read at a time
_SAMPLE = 40  # rows that k-means gets for each centroid; FAISS asks for 39
_ITERATIONS = 8
_ALIGNMENT = 32  # bytes, of the codes that AVX2 loads


def fingerprint(storage: Storage) -> str:
    """The digest of every row."""
    return digest(storage[part] for part in search.spans(len(storage), _ROWS))


def build(storage: Storage, report: Report) -> IndexRecord:
    """Cluster and encode the rows, for tuning to start from. Rows of zeros are near nothing, and stay out."""
    import faiss

    rows = np.flatnonzero(storage.norms)
    if not len(rows):
        raise ValueError("there is nothing to index: no word has a vector other than zeros")
    count = min(2 * math.isqrt(len(rows)), len(rows))
    ivf, wanted = _empty(storage.dim, count), _SAMPLE * max(count, LEVELS)
    sample = np.random.default_rng(0).choice(rows, wanted, replace=wanted > len(rows))
    report(Progress("clustering", 0))
    ivf.cp.niter = ivf.pq.cp.niter = _ITERATIONS
    ivf.train(_directions(storage[np.sort(sample)], ivf.d))
    for part in search.spans(len(rows), _ROWS):
        ivf.add_with_ids(_directions(storage[rows[part]], ivf.d), rows[part])
        report(Progress("indexing", part.stop, len(rows)))
    return IndexRecord(
        lists=np.concatenate([_packed(ivf, number) for number in range(count)]),
        sizes=np.array([ivf.invlists.list_size(number) for number in range(count)], np.int64),
        centroids=ivf.quantizer.reconstruct_n(0, count),
        codebook=faiss.vector_to_array(ivf.pq.centroids).reshape(-1, LEVELS),
        rows=len(storage),
        dim=storage.dim,
        fingerprint=fingerprint(storage),
        scan=1,
        shortlist=1,
        recall=0.0,
    )


class InvertedFile:
    """FAISS's index over the arrays of a record."""

    _lent: Any = None

    def __init__(self, record: IndexRecord) -> None:
        import faiss

        self._record, self._ivf = record, _empty(record.dim, len(record.sizes))
        self._ivf.quantizer.add(record.centroids)
        faiss.copy_array_to_vector(record.codebook.ravel(), self._ivf.pq.centroids)
        self._ivf.is_trained, self._ivf.ntotal = True, int(record.sizes.sum())
        if sys.platform == "win32" or record.lists.ctypes.data % _ALIGNMENT:
            self._copy_lists()
        else:
            self._lend_lists()

    def shortlists(self, queries: np.ndarray, length: int, scan: int, top: int) -> np.ndarray:
        """(Q, length) rows below `top` whose codes are nearest to each query, and −1 where they run out.

        Each query reads about `scan` rows. A fixed number of lists costs twice as much on rare words.
        """
        import faiss

        ivf, directions = self._ivf, _directions(queries, self._ivf.d)
        most = min(math.ceil(2 * scan * ivf.nlist / ivf.ntotal), ivf.nlist)
        distances, lists = ivf.quantizer.search(directions, most)
        sizes = self._record.sizes[lists]
        lists[sizes.cumsum(axis=1) - sizes >= scan] = -1
        rows, rough = np.empty((len(lists), length), np.int64), np.empty((len(lists), length), np.float32)
        selector = faiss.IDSelectorRange(0, top) if top < self._record.rows else None
        options = faiss.SearchParametersIVF(nprobe=most, sel=selector)
        pointers = map(faiss.swig_ptr, (lists, distances, rough, rows))  # Python's wrapper takes no options
        ivf.search_preassigned_c(len(lists), faiss.swig_ptr(directions), length, *pointers, False, options)
        return rows

    def _copy_lists(self) -> None:
        import faiss

        for number, (codes, rows) in enumerate(self._record.each_list()):
            self._ivf.invlists.add_entries(number, len(rows), faiss.swig_ptr(rows), faiss.swig_ptr(codes))

    def _lend_lists(self) -> None:
        """Have FAISS scan the lists where they lie. Its Windows build lacks the class for that."""
        import faiss

        lists = faiss.OnDiskInvertedLists(self._ivf.nlist, self._ivf.code_size, "")
        places, place = faiss.OnDiskOneListVector(), faiss.OnDiskOneList()
        place.offset = 0
        for size in self._record.sizes.tolist():
            place.size, place.capacity = size, capacity(size)
            places.push_back(place)
            place.offset += place.capacity * (self._ivf.code_size + 8)
        lists.lists, lists.read_only, lists.prefetch_nthread = places, True, 0
        lists.ptr = faiss.swig_ptr(self._record.lists.view(np.uint8))
        self._lent = lists
        self._ivf.replace_invlists(lists, False)

    def __del__(self) -> None:
        if self._lent is not None:
            self._lent.ptr = None  # or FAISS would unmap memory that is not its own


def _empty(dim: int, lists: int) -> Any:
    """By distance: it ranks unit rows as the product does, and rounds better in a tight cluster."""
    import faiss

    _guard_forks()
    codes = code_count(dim)  # with one for two numbers, rare words need shortlists five times as long
    ivf = faiss.IndexIVFPQFastScan(faiss.IndexFlatL2(codes), codes, lists, codes, 4, faiss.METRIC_L2, BLOCK)
    ivf.by_residual = False
    return ivf


@cache
def _guard_forks() -> None:
    """A forked process lacks OpenMP's threads, and would wait for them for ever."""
    import faiss

    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: faiss.omp_set_num_threads(1))


def _directions(vectors: np.ndarray, dim: int) -> np.ndarray:
    """Unit vectors, filled up with zeros to `dim` numbers."""
    directions = np.zeros((len(vectors), dim), np.float32)
    directions[:, : vectors.shape[1]] = search.unit(vectors)
    return directions


def _packed(ivf: Any, number: int) -> np.ndarray:
    """One list, laid out as in `IndexRecord.lists`."""
    import faiss

    size = ivf.invlists.list_size(number)
    if size == 0:
        return np.empty(0, np.int64)
    codes = faiss.rev_swig_ptr(ivf.invlists.get_codes(number), capacity(size) * ivf.code_size)
    rows = faiss.rev_swig_ptr(ivf.invlists.get_ids(number), size)
    return np.concatenate([codes.view(np.int64), rows, np.full(capacity(size) - size, -1)])
