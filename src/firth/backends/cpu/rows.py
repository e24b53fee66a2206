"""Where the rows of a plan's words lie in memory. Subwords and trees differ from plain words only here.

They are looked up once for each token, in loops whose cache misses overlap. A step then copies runs of them.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import float32, int64, uint64

from firth.backends.cpu.plan import Plan
from firth.backends.job import Job
from firth.jit import inline, lean_kernel
from firth.simd import address, choose, prefetch

ROW = np.dtype(
    [
        ("address", np.int64),
        ("factor", np.float32),  # an input's share of its word. For an output, 1 or −1 as its label is 1 or 0
        ("scale", np.float32),  # its multiple of the learning rate, which `lockstep` also damps
    ]
)
SPARE = 8  # entries after a list of rows, so that a copy may read and write past its end

_LEAD = 4  # words whose n-grams are prefetched ahead of their turn


class Runs(NamedTuple):
    """The word at position i has `rows[starts[i] : starts[i + 1]]`."""

    starts: np.ndarray  # int64
    rows: np.ndarray  # ROW


class Rows(NamedTuple):
    """The rows of a plan."""

    inputs: Runs
    targets: Runs
    noise: np.ndarray  # ROW: one for each of `Plan.noise`


class _Memory(NamedTuple):
    table: np.ndarray  # `Tables.rows`
    private: np.ndarray  # one thread's copies of the hot rows
    slots: np.ndarray  # as `_slots` gives them
    scales: np.ndarray  # `Job.rate_scales`, or empty if all are 1


class Layout:
    """Finds a job's rows. Safe to call from any thread."""

    def __init__(self, job: Job, hot: np.ndarray) -> None:
        self._tables, self._subwords, tree = job.tables, job.subwords, job.tree
        self._input_slots, self._output_slots = _slots(hot[hot < job.tables.first_output]), _slots(hot)
        self._scales = job.rate_scales if job.is_scaled else job.rate_scales[:0]
        self._links = (2 * tree.parents + tree.turns).astype(np.int32) if tree else None
        self._most_outputs = most_outputs(job)

    def count_inputs(self, plan: Plan) -> int:
        """How many input rows `locate` would list."""
        words = plan.text.words[: plan.text.size]
        return _count_members(words, self._subwords.offsets) if self._subwords else len(words)

    def locate(self, plan: Plan, private: np.ndarray) -> Rows:
        """`private` stands in for the hot rows."""
        inputs = _Memory(self._tables.rows, private, self._input_slots, self._scales)
        outputs = _Memory(self._tables.rows, private, self._output_slots, self._scales)
        words = plan.text.words[: plan.text.size]
        noise = _plain(plan.noise, self._tables.first_output, -1, outputs)
        return Rows(self._inputs(words, inputs), self._targets(words, outputs), noise.rows)

    def _inputs(self, words: np.ndarray, memory: _Memory) -> Runs:
        if self._subwords is None:
            return _plain(words, 0, 1, memory)
        runs = _empty(words, _count_members(words, self._subwords.offsets))
        _fill_members(words, self._subwords.offsets, self._subwords.rows, memory, runs)
        return runs

    def _targets(self, words: np.ndarray, memory: _Memory) -> Runs:
        first_output, first_node = self._tables.first_output, self._tables.first_node
        if self._links is None:
            return _plain(words, first_output, 1, memory)
        runs = _empty(words, len(words) * self._most_outputs)
        _fill_paths(words, self._links, first_output, first_node, memory, runs)
        return runs


def most_inputs(job: Job) -> int:
    """The most input rows of one word."""
    return int(np.diff(job.subwords.offsets).max()) if job.subwords else 1


def mean_inputs(job: Job) -> int:
    """The input rows of an average token."""
    return round(np.average(np.diff(job.subwords.offsets), weights=job.counts)) if job.subwords else 1


def most_outputs(job: Job) -> int:
    """The most output rows of one word."""
    return 1 + (sum(1 for _ in job.tree.climb()) if job.tree else 0)


def _slots(hot: np.ndarray) -> np.ndarray:
    """For each row of the table, its place among the sorted `hot` ones, or −1.

    The last entry stands for all later rows. Rare words come last, so their look-ups miss no cache.
    """
    slots = np.full(hot.max(initial=-1) + 2, -1, np.int16)
    slots[hot] = np.arange(len(hot))
    return slots


def _empty(words: np.ndarray, rows: int) -> Runs:
    return Runs(np.empty(len(words) + 1, np.int64), np.empty(rows + SPARE, ROW))


def _plain(words: np.ndarray, first: int, factor: int, memory: _Memory) -> Runs:
    runs = _empty(words, len(words))
    _fill_plain(words, first, factor, memory, runs)
    return runs


@lean_kernel
def _fill_plain(words: np.ndarray, first: int, factor: int, memory: _Memory, runs: Runs) -> None:
    """Word w has one row, `first` + w."""
    runs.starts[0] = 0
    for i in range(len(words)):
        _fill(runs.rows[i], first + words[i], float32(factor), memory)
        runs.starts[i + 1] = i + 1


@lean_kernel
def _count_members(words: np.ndarray, offsets: np.ndarray) -> int:
    size = 0
    for word in words:
        size += offsets[word + 1] - offsets[word]
    return size


@lean_kernel
def _fill_members(
    words: np.ndarray, offsets: np.ndarray, members: np.ndarray, memory: _Memory, runs: Runs
) -> None:
    """A word is the mean of its own row and its n-grams'."""
    size = runs.starts[0] = 0
    for i in range(len(words)):
        prefetch(address(members, offsets[words[min(i + _LEAD, len(words) - 1)]]))
        first, last = offsets[words[i]], offsets[words[i] + 1]
        for j in range(first, last):
            _fill(runs.rows[uint64(size)], int64(members[uint64(j)]), float32(1 / (last - first)), memory)
            size += 1
        runs.starts[i + 1] = size


@lean_kernel
def _fill_paths(
    words: np.ndarray, links: np.ndarray, first_output: int, first_node: int, memory: _Memory, runs: Runs
) -> None:
    """A word has its own output row, if there are such, and the nodes on its path.

    `links` holds 2 × parent + turn for each entry of the tree, and is below 0 for the root.
    """
    leaves = (len(links) + 1) // 2
    size = runs.starts[0] = 0
    for i in range(len(words)):
        if first_output < first_node:
            _fill(runs.rows[uint64(size)], first_output + words[i], float32(1), memory)
            size += 1
        link = links[words[i]]
        while link >= 0:
            _fill(runs.rows[uint64(size)], first_node + (link >> 1), float32(2 * (link & 1) - 1), memory)
            size, link = size + 1, links[uint64(leaves + (link >> 1))]
        runs.starts[i + 1] = size


@inline
def _fill(row: Any, number: int, factor: float, memory: _Memory) -> None:
    slot = int64(memory.slots[uint64(min(number, len(memory.slots) - 1))])
    row.address = choose(slot < 0, address(memory.table, number), address(memory.private, slot))
    row.factor = factor
    row.scale = memory.scales[uint64(number)] if len(memory.scales) else float32(1)
