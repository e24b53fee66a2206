"""Lock-free training: each thread takes its steps in order, and writes the shared tables as it goes."""

import numpy as np

from firth.backends.cpu.lists import Layout, build
from firth.backends.cpu.plan import Plan, Recipe
from firth.backends.cpu.simd import address, fma, load, store
from firth.backends.cpu.step import Steps, apply, evaluate
from firth.backends.tables import LINE
from firth.jit import lean_kernel


@lean_kernel
def train_chunk(plan: Plan, recipe: Recipe, layout: Layout, steps: Steps) -> tuple[float, float, float]:
    """Train a plan, and return the fields of its `Loss`. One of the two `steps` is a step ahead."""
    count, width = len(plan.steps), layout.table.strides[0]
    fall = (plan.last_rate - plan.first_rate) / max(count, 1)
    loss = predictions = chance = 0.0
    for ahead in range(count + 1):
        upcoming, slot = ahead & 1, ~ahead & 1
        if ahead < count:
            build(steps, upcoming, layout, recipe, plan, ahead)
        if ahead == 0:
            continue
        rate = plan.first_rate + fall * (ahead - 1)
        evaluate(steps, slot, upcoming, layout.dim, rate, layout.scaled)
        if rate:
            apply(steps, slot, 0, width)
        losses = steps.losses[slot]
        loss, predictions, chance = loss + losses[0], predictions + losses[1], chance + losses[2]
    return loss, predictions, chance


@lean_kernel
def exchange(
    table: np.ndarray, hot: np.ndarray, private: np.ndarray, taken: np.ndarray, share: float
) -> None:
    """Add `share` of what a thread's `private` rows learnt since they were `taken`, and take them again."""
    for i in range(len(hot)):
        for k in range(0, table.strides[0], 4 * LINE):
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
