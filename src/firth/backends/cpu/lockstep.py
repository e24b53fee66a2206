"""Deterministic training on any number of threads.

A round works out a batch of steps against unchanged tables, damps those that pile up on one row, and applies
them in order, each task to its own columns. Nothing depends on who does which task. A thread claims only a
task that can start, so none waits for a thread that is not running, unless that was stopped in mid-task.
"""

import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
from numba import float32, uint64

from firth.backends.cpu.lists import Layout, build
from firth.backends.cpu.plan import Plan, Recipe
from firth.backends.cpu.products import LANES
from firth.backends.cpu.simd import address, advance, load, peek, store, total
from firth.backends.cpu.step import Steps, apply, evaluate
from firth.backends.tables import LINE
from firth.jit import inline, lean_kernel

LEAST_RUN = 4  # steps that one task works out. The first of them has no time to prefetch its rows
_CLAIMED, _DONE = 0, 8  # counters of tasks, on separate cache lines
_TURNS_PER_TRIAL = 20
_MOST_IDLE_TURNS = 200_000  # before a thread sleeps


class Shared(NamedTuple):
    """What threads share while they train one plan."""

    counters: np.ndarray  # int64: tasks that are claimed, and tasks that are done
    loads: np.ndarray  # float32: by a row's hash, the sum of rate × error that this round has put on it

    @classmethod
    def zeros(cls) -> "Shared":
        return cls(np.zeros(16, np.int64), np.zeros(2**13, np.float32))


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
def join_chunk(
    plan: Plan, recipe: Recipe, layout: Layout, steps: Steps, shared: Shared, threads: int, loss: np.ndarray
) -> bool:
    """Help to train a plan, adding to `loss`. False means that it is unfinished: sleep, and come back."""
    batch, count = len(steps.hidden), len(plan.steps)
    run = max(-(-batch // threads), LEAST_RUN)
    runs, threads = -(-batch // run), min(threads, layout.table.shape[1] // LINE)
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
            _evaluate_run(plan, recipe, layout, steps, first, task * run, min((task + 1) * run, size), rate)
        elif task == runs:
            _damp(steps, size, address(layout.table, 0), shared.loads, rate)
            for slot in range(size):
                for field in range(3):
                    loss[field] += steps.losses[slot, field]
        elif rate:
            _apply(steps, size, task - runs - 1, threads, layout.table.shape[1] // LINE)
        while not advance(finished, peek(finished)):
            pass
    return False


@inline
def _evaluate_run(
    plan: Plan, recipe: Recipe, layout: Layout, steps: Steps, first: int, low: int, high: int, rate: float
) -> None:
    for ahead in range(low, high + 1):
        if ahead < high:
            build(steps, ahead, layout, recipe, plan, first + ahead)
        if ahead > low:
            evaluate(steps, ahead - 1, min(ahead, high - 1), layout.dim, rate, layout.scaled)


@inline
def _damp(steps: Steps, size: int, table: int, loads: np.ndarray, rate: float) -> None:
    """Had the steps been taken in turn, a row's earlier changes would have lessened its later errors."""
    inputs, outputs = steps.inputs, steps.outputs
    for i in range(len(loads)):
        loads[i] = 0
    for slot in range(size):
        errors_of_centre = float32(1.5 * rate * steps.losses[slot, 1] / LANES)  # roughly
        for j in range(inputs.ends[slot, LANES - 1]):
            inputs.scales[slot, j] *= _damping(
                loads, inputs.rows[slot, j] - table, errors_of_centre * inputs.shares[slot, j]
            )
        for j in range(outputs.sizes[slot]):
            at = address(outputs.weights[slot], j)
            errors = load(at, LANES)
            store(at, errors * _damping(loads, outputs.rows[slot, j] - table, total(abs(errors))))


@inline
def _damping(loads: np.ndarray, offset: int, more: float) -> float:
    """1 / (1 + load²), by the row's load so far, to which `more` is then added."""
    place = uint64(offset) * uint64(0x9E3779B97F4A7C15) >> uint64(32) & uint64(len(loads) - 1)
    load_so_far = loads[place]
    loads[place] = load_so_far + more
    return float32(1) / (float32(1) + load_so_far * load_so_far)


@inline
def _apply(steps: Steps, size: int, part: int, threads: int, lines: int) -> None:
    first, last = 4 * LINE * (lines * part // threads), 4 * LINE * (lines * (part + 1) // threads)
    for slot in range(size):
        apply(steps, slot, first, last)
