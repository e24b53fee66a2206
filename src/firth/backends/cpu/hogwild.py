"""Lock-free training: each thread takes its steps in order, and writes the shared tables as it goes."""

from numba import int64

from firth.backends.cpu.lists import build
from firth.backends.cpu.plan import Plan, Recipe
from firth.backends.cpu.rows import Rows
from firth.backends.cpu.step import Step, apply, evaluate, nth
from firth.jit import lean_kernel


@lean_kernel
def train_chunk(plan: Plan, rows: Rows, recipe: Recipe, steps: Step) -> tuple[float, float, float]:
    """Train a plan, and return the fields of its `Loss`. One of the two `steps` is a step ahead."""
    count = len(plan.steps)
    fall = (plan.last_rate - plan.first_rate) / max(count, 1)
    loss = predictions = chance = 0.0
    for ahead in range(count + 1):
        upcoming, step = nth(steps, ahead & 1), nth(steps, ~ahead & 1)
        if ahead < count:
            build(upcoming, recipe, plan, rows, ahead)
        if ahead == 0:
            continue
        head, rate = step.head, plan.first_rate + fall * (ahead - 1)
        evaluate(step, upcoming, recipe.dim, rate, False)
        if rate:
            apply(step, int64(0), 4 * recipe.dim, recipe.scaled)
        loss, predictions, chance = loss + head.loss, predictions + head.predictions, chance + head.chance
    return loss, predictions, chance
