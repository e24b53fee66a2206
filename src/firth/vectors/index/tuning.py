"""Building or opening an index, and finding the least effort that gives the recall asked for."""

import math
import warnings
from dataclasses import replace
from numbers import Real

import numpy as np

from firth import extras
from firth.files import StrPath
from firth.formats import index as index_file
from firth.progress import Progress, Report
from firth.remote import path_or_address
from firth.vectors.index import inverted
from firth.vectors.index.searching import GATHER_COST, TUNED_K, Index
from firth.vectors.storage import Storage

RECALL = 0.95

_WORDS = 500  # in each group of a sample
_STEP = 1.4  # by which the scan or the shortlist grow
_TIE = 1e-6  # cosines this close differ only by rounding


def index_of(storage: Storage, path: StrPath | None, recall: float | None, report: Report) -> Index:
    """A new index of the rows, or the one at `path`, which is tuned again only if a `recall` is given."""
    if recall is not None and not (isinstance(recall, Real) and 0 < recall < 1):
        raise ValueError(f"recall must lie between 0 and 1, such as {RECALL}, not {recall!r}")
    if isinstance(path, Real):
        raise ValueError(f"give the path of an index, or name the recall: indexed(recall={path})")
    extras.require("index", "faiss", "xxhash")
    if path is None:
        return _tuned(Index(inverted.build(storage, report), storage), recall or RECALL, report)
    index = Index(_record_for(storage, path), storage)
    return _tuned(index, recall, report) if recall else index


def _record_for(storage: Storage, path: StrPath) -> index_file.IndexRecord:
    record = index_file.read(path)
    if (record.rows, record.dim) != (len(storage), storage.dim):
        difference = f"{record.rows:,} words × {record.dim}, and these are {len(storage):,} × {storage.dim}"
    elif record.fingerprint != inverted.fingerprint(storage):
        difference = "the same size as these but with other values"
    else:
        return record
    raise ValueError(f"{path_or_address(path)} is the index of other vectors, {difference}; build a new one")


class _Sample:
    """Words with their true neighbours, in two groups: as texts use them, by Zipf's law, and evenly drawn.

    People mostly ask about frequent words, and a table is mostly rare ones. Either may be the harder.
    """

    def __init__(self, index: Index, seed: int) -> None:
        rows, draws = np.flatnonzero(index.storage.norms), np.random.default_rng(seed).random((2, _WORDS))
        places = np.concatenate([(len(rows) + 1) ** draws[0] - 1, len(rows) * draws[1]]).astype(np.int64)
        self.index, self.queries = index, index.storage[rows[places]]
        self.floors = index.storage.nearest(self.queries, TUNED_K)[1][:, -1:] - _TIE

    def recalls(self, scan: int, shortlist: int) -> np.ndarray:
        """(2, words): the share of its neighbours that each word finds. It does not count itself."""
        _, scores = self.index.nearest(self.queries, TUNED_K, len(self.index.storage), scan, shortlist)
        return (scores[:, 1:] >= self.floors).mean(axis=1).reshape(2, -1)


def _tuned(index: Index, recall: float, report: Report) -> Index:
    report(Progress("tuning", 0))
    if effort := _least_effort(index, recall, report):
        measured = float(_Sample(index, seed=2).recalls(*effort).mean(axis=1).min())
    else:
        warnings.warn(
            f"an index saves no time on these {len(index.storage):,} words at a recall of {recall}, "
            "so their searches stay exact",
            stacklevel=4,
        )
        effort, measured = (1, len(index.storage)), 1.0
    return Index(replace(index.record, scan=effort[0], shortlist=effort[1], recall=measured), index.storage)


def _least_effort(index: Index, recall: float, report: Report) -> tuple[int, int] | None:
    """Grow the scan or the shortlist, whichever gains more, until both groups surely reach `recall`."""
    rows = len(index.storage)
    sample, steps = _Sample(index, seed=1), [(math.isqrt(rows), 3 * TUNED_K)]
    while steps := [step for step in steps if step[1] * GATHER_COST <= rows]:
        recalls = {step: sample.recalls(*step) for step in steps}
        scan, shortlist = best = max(steps, key=lambda step: _assured(recalls[step]))
        if (reached := _assured(recalls[best])) >= recall:
            return best
        report(Progress("tuning", 0, detail=f"recall {reached:.3f}"))
        steps = [(min(math.ceil(scan * _STEP), rows), shortlist)] if scan < rows else []
        steps.append((scan, math.ceil(shortlist * _STEP)))
    return None


def _assured(recalls: np.ndarray) -> float:
    """The recall of the worse group, less two standard errors, so that other words reach it too."""
    return float((recalls.mean(axis=1) - 2 * recalls.std(axis=1) / math.sqrt(_WORDS)).min())
