"""Deterministic training on any number of threads.

A round works out a batch of steps against unchanged tables, damps those that pile up on one row, and applies
them in order, each task to its own columns. Nothing depends on who does which task. A thread claims only a
task that can start, so none waits for a thread that is not running, unless that was stopped in mid-task.
"""

import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numba import float32, int64, uint64

from firth.backends.cpu.lists import build
from firth.backends.cpu.plan import Plan, Recipe
from firth.backends.cpu.products import LANES
from firth.backends.cpu.rows import Rows
from firth.backends.cpu.step import Step, apply, evaluate, nth
from firth.backends.tables import LINE
from firth.jit import inline, lean_kernel
from firth.simd import address, advance, load, peek, splat, store, total

LEAST_RUN = 4  # steps that one task works out. The first of them has no time to prefetch its rows
_CLAIMED, _DONE = 0, 8  # counters of tasks, on separate cache lines
_TURNS_PER_TRIAL = 20
_MOST_IDLE_TURNS = 200_000  # before a thread sleeps


class Shared(NamedTuple):
    """What threads share while they train one plan."""

    counters: np.ndarray  # int64: tasks that are claimed, and tasks that are done
    loads: np.ndarray  # float32: by a row's hash, the sum of rate × error that this round has put on it
    table: np.ndarray  # `Tables.rows`
    loss: np.ndarray  # (3,) float64: the fields of `Loss`, which are added to

    @classmethod
    def start(cls, table: np.ndarray, loss: np.ndarray) -> "Shared":
        return cls(np.zeros(16, np.int64), np.zeros(2**13, np.float32), table, loss)


class ThreadTuner:
    """How many threads to put on a plan. Where their caches lie far apart, or other programs hold the cores,
    fewer are faster. The bits are the same for any number, so it is found by trying."""

    def __init__(self, threads: int) -> None:
        sizes = {threads >> shift for shift in range(threads.bit_length())}
        self._seconds = dict.fromkeys(sorted(sizes), 0.0)  # per step, the longest ago first
        self._turns = itertools.count()

    @contextmanager
    def timed(self, steps: int) -> Iterator[int]:
        """The number to use for so many steps."""
        is_trial = next(self._turns) % _TURNS_PER_TRIAL == 0
        size = next(iter(self._seconds)) if is_trial else min(self._seconds, key=self._seconds.__getitem__)
        began = time.perf_counter()
        yield size
        del self._seconds[size]
        self._seconds[size] = (time.perf_counter() - began) / max(steps, 1)


@lean_kernel
def join_chunk(plan: Plan, rows: Rows, recipe: Recipe, steps: Step, shared: Shared, threads: int) -> bool:
    """Help to train a plan. False means that it is unfinished: sleep, and come back."""
    batch, count, lines = len(steps.hidden), len(plan.steps), shared.table.shape[1] // LINE
    run = max(-(-batch // threads), LEAST_RUN)
    runs, threads = -(-batch // run), min(threads, lines)
    tasks = runs + 1 + threads  # in a round
    claimed, finished = address(shared.counters, _CLAIMED), address(shared.counters, _DONE)
    idle, end = 0, -(-count // batch) * tasks
    while idle < _MOST_IDLE_TURNS:
        done, ticket = peek(finished), peek(claimed)
        if done == end:
            return True
        first, task = ticket // tasks * batch, ticket % tasks
        earlier = ticket - task + (0 if task < runs else min(task, runs + 1))  # these must all be done
        if ticket == end or done < earlier or not advance(claimed, ticket):
            idle += 1
            continue
        size, idle = min(batch, count - first), 0
        rate = plan.first_rate + (plan.last_rate - plan.first_rate) * first / count
        if task < runs:
            _evaluate_run(plan, rows, recipe, steps, first, task * run, min((task + 1) * run, size), rate)
        elif task == runs:
            for i in range(len(shared.loads)):
                shared.loads[i] = 0
            for slot in range(size):
                _damp(nth(steps, slot), shared)
        elif rate:
            _apply(steps, size, task - runs - 1, threads, lines)
        while not advance(finished, peek(finished)):
            pass
    return False


@inline
def _evaluate_run(
    plan: Plan, rows: Rows, recipe: Recipe, steps: Step, first: int, low: int, high: int, rate: float
) -> None:
    for ahead in range(low, high + 1):
        if ahead < high:
            build(nth(steps, ahead), recipe, plan, rows, first + ahead)
        if ahead > low:
            evaluate(nth(steps, ahead - 1), nth(steps, min(ahead, high - 1)), recipe.dim, rate, True)


@inline
def _damp(step: Step, shared: Shared) -> None:
    """Had the steps been taken in turn, a row's earlier changes would have lessened its later errors."""
    head, loss, low = step.head, shared.loss, int64(0)
    loss[0], loss[1], loss[2] = loss[0] + head.loss, loss[1] + head.predictions, loss[2] + head.chance
    by_lane = splat(0, LANES)
    for j in range(head.outputs):
        errors = abs(load(address(step.weights, j), LANES))
        _damp_row(step.outputs[j], shared, total(errors))
        by_lane = by_lane + errors
    store(address(step.scores, 0), by_lane)  # the scores are spent
    for lane in range(LANES):
        for j in range(low, head.ends[lane]):
            _damp_row(step.inputs[j], shared, step.scores[0, lane] * head.gains[lane])
        low = head.ends[lane]


@inline
def _damp_row(row: Any, shared: Shared, more: float) -> None:
    """Divide a row's scale by (1 + load²)², by its load so far, to which `more` is then added.

    However many steps meet on a row, they then move it by a load of about π/4. At twice that, cycles diverge.
    """
    offset, loads = uint64(row.address - address(shared.table, 0)), shared.loads
    place = offset * uint64(0x9E3779B97F4A7C15) >> uint64(32) & uint64(len(loads) - 1)
    damping = float32(1) + loads[place] * loads[place]
    loads[place] += more * row.scale
    row.scale /= damping * damping


@inline
def _apply(steps: Step, size: int, part: int, threads: int, lines: int) -> None:
    first, last = 4 * LINE * (lines * part // threads), 4 * LINE * (lines * (part + 1) // threads)
    for slot in range(size):
        apply(nth(steps, slot), first, last, True)
