"""Lock-free training: each thread takes its steps in order, and writes the shared tables as it goes."""

import numpy as np
from numba import int64, uint64

from firth.backends.cpu.lists import build
from firth.backends.cpu.plan import Plan, Recipe
from firth.backends.cpu.products import fetch
from firth.backends.cpu.rows import Rows
from firth.backends.cpu.simd import address, fma, keep_rolled, load, prefetch, store
from firth.backends.cpu.step import Step, apply, evaluate, nth
from firth.backends.tables import LINE
from firth.jit import lean_kernel

# Rows are listed and prefetched so many steps before their use. One step is too short for a row to come from
# a far core's cache, and with seven the other cores take more of them back.
LEAD = 2
_RING = uint64(LEAD + 1)


@lean_kernel
def train_chunk(plan: Plan, rows: Rows, recipe: Recipe, steps: Step) -> tuple[float, float, float]:
    """Train a plan, and return the fields of its `Loss`. `steps` has room for LEAD + 1."""
    count, size = len(plan.steps), 4 * recipe.dim
    fall = (plan.last_rate - plan.first_rate) / max(count, 1)
    loss = predictions = chance = 0.0
    for ahead in range(count + LEAD):
        upcoming, step = nth(steps, uint64(ahead) % _RING), nth(steps, uint64(ahead + 1) % _RING)
        if ahead < count:
            build(upcoming, recipe, plan.text, rows, plan.steps[ahead])
        if ahead < LEAD:
            continue
        head, rate = step.head, plan.first_rate + fall * (ahead - LEAD)
        fetch(upcoming.outputs, head.outputs if rate else 0, upcoming.head.outputs, size)
        evaluate(step, recipe.dim, rate, False)
        if rate:
            apply(step, upcoming, int64(0), size, recipe.scaled)
        loss, predictions, chance = loss + head.loss, predictions + head.predictions, chance + head.chance
    return loss, predictions, chance


@lean_kernel
def exchange(
    table: np.ndarray, hot: np.ndarray, private: np.ndarray, taken: np.ndarray, share: float
) -> None:
    """Add `share` of what a thread's `private` rows learnt since they were `taken`, and take them again."""
    for i in range(len(hot)):
        ahead = min(i + 8, len(hot) - 1)
        for k in range(0, table.strides[0], 4 * LINE):
            keep_rolled()
            prefetch(address(table, hot[ahead]) + k)
            prefetch(address(private, ahead) + k)
            prefetch(address(taken, ahead) + k)
            at, own, before = (
                address(table, np.int64(hot[i])) + k,
                address(private, i) + k,
                address(taken, i) + k,
            )
            merged = load(at, LINE)
            if share:
                merged = fma(load(own, LINE) - load(before, LINE), share, merged)
                store(at, merged)
            store(own, merged)
            store(before, merged)
