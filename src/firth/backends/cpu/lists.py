"""Which words meet in a step. Skip-gram and CBOW differ only here.

A step serves LANES centres, which share their negatives: each sampled word stands, at a fitting weight, for
the negatives of all their predictions.
"""

from typing import Any

import numpy as np
from numba import float32, int64, uint64

from firth.backends.cpu.plan import NOBODY, Plan, Recipe
from firth.backends.cpu.products import LANES, fetch
from firth.backends.cpu.rows import ROW, SPARE, Rows, Runs
from firth.backends.cpu.step import Step
from firth.jit import inline
from firth.simd import address, keep_rolled, least, load, most, prefetch, splat, store, total
from firth.windows import Weighting, Windows, context_weight, window_of

_UNIT = np.eye(LANES, dtype=np.float32)
_PLACES = np.arange(LANES, dtype=np.float32)
_SOON = 8  # entries ahead of those in use
_ONE_ROW = ROW.itemsize // 4  # as floats, which is how rows are copied
_SPARE_ROWS = SPARE * _ONE_ROW


@inline
def build(step: Step, recipe: Recipe, plan: Plan, rows: Rows, number: int) -> None:
    """List the rows of one of a plan's steps, and start to fetch its inputs."""
    text, planned = plan.text, plan.steps[number]
    if recipe.cbow:
        count, predictions = _cbow(step, recipe.context_scale, text, rows, planned.lanes)
    else:
        filled = _add_lanes(step, rows.inputs, planned.lanes)
        if recipe.mirrored:
            predictions = filled * planned.weight
            count = _add_target(step, int64(0), rows.targets, int64(planned.first_target), predictions)
        else:
            count, predictions = _add_contexts(step, recipe.weighting, text, rows.targets, planned, filled)
    owed = predictions * (float32(recipe.negatives) / float32(recipe.shared))
    first = int64(planned.first_noise)
    step.head.outputs = _add_outputs(step, count, rows.noise, first, first + recipe.shared, owed)
    step.head.predictions = total(predictions)
    _fetch_inputs(step, recipe, text, rows.inputs, planned.lanes)
    _fetch_lists(recipe, plan, rows, number)


@inline
def _fetch_inputs(step: Step, recipe: Recipe, text: Windows, inputs: Runs, centres: np.ndarray) -> None:
    if not recipe.slides:
        fetch(step.inputs, int64(0), step.head.ends[LANES - 1], 4 * recipe.dim)
        return
    for lane in range(len(step.hidden)):  # only the word that enters each window is new
        at = uint64(min(centres[lane] + recipe.span // 2, text.size - 1))
        fetch(inputs.rows, inputs.starts[at], inputs.starts[at + uint64(1)], 4 * recipe.dim)


@inline
def _fetch_lists(recipe: Recipe, plan: Plan, rows: Rows, number: int) -> None:
    """Fetch what later steps are built from. CBOW reads more places than the processor can foresee."""
    steps, last = plan.steps, len(plan.steps) - 1
    if recipe.cbow and not recipe.slides:
        sooner, later = steps[min(number + 1, last)].lanes, steps[min(number + 2, last)].lanes
        for lane in range(LANES):
            _fetch_places(plan.text, rows, int64(sooner[lane]), int64(later[lane]))
    else:  # the lanes take turns, since a cache line lasts each of them four steps or more
        soon = steps[number].lanes[number % LANES] + recipe.span + _SOON
        _fetch_places(plan.text, rows, soon, soon + 2 * _SOON)
    prefetch(address(steps, number + _SOON))
    prefetch(address(rows.noise, steps[number].first_noise + recipe.shared + _SOON // 2))


@inline
def _fetch_places(text: Windows, rows: Rows, sooner: int, later: int) -> None:
    """Fetch the runs at one position, and at another what tells where the runs are."""
    for runs in rows.inputs, rows.targets:
        prefetch(address(runs.rows, runs.starts[uint64(min(sooner, text.size))]))
        prefetch(address(runs.starts, later))
    prefetch(address(text.words, later))
    prefetch(address(text.lines, later))
    prefetch(address(text.reaches, later))


@inline
def _add_lanes(step: Step, inputs: Runs, positions: np.ndarray) -> Any:
    """Make each hidden vector one word. Return 1 for each lane that has one, and 0 for the others."""
    count, filled = int64(0), splat(0, LANES)
    for lane in range(len(step.hidden)):
        position = int64(positions[lane])
        if position != NOBODY:
            count = _add_inputs(step, count, inputs, position, position + 1)
            filled = filled + load(address(_UNIT, lane), LANES)
        step.head.ends[lane], step.head.shares[lane], step.head.gains[lane] = count, 1, 1
    return filled


@inline
def _add_contexts(
    step: Step, weighting: Weighting, text: Windows, targets: Runs, planned: Any, filled: Any
) -> Any:
    """Skip-gram's centres are neighbours, so that one list of contexts serves all their windows."""
    (window, slope, unit), first = weighting, int64(planned.lanes[0])
    places, lines = load(address(_PLACES, 0), LANES), load(address(text.lines, first), LANES)
    count, pairs = int64(0), splat(0, LANES)
    for position in range(int64(planned.first_target), int64(planned.last_target)):
        distance, same_line = abs(places + (first - position)), 1 - abs(lines - text.lines[uint64(position)])
        is_pair = least(least(distance, window + 1 - distance), least(same_line, filled))  # ≤ 0 or 1
        weights = most(least(is_pair, context_weight(distance, window, slope) * unit), 0)
        count, pairs = _add_target(step, count, targets, position, weights), pairs + weights
    return count, pairs


@inline
def _cbow(step: Step, context_scale: float, text: Windows, rows: Rows, centres: np.ndarray) -> Any:
    """Each lane has a window of its own. Neighbouring lanes with the same target share its rows."""
    inputs = outputs = sharers = int64(0)
    predictions = sharing = splat(0, LANES)
    for lane in range(LANES):
        centre = int64(centres[lane])
        low, high = window_of(text, centre) if centre < text.last else (centre, centre)
        if high - low > 1:
            inputs = _add_inputs(step, inputs, rows.inputs, low, centre)
            inputs = _add_inputs(step, inputs, rows.inputs, centre + 1, high)
            step.head.shares[lane] = share = float32(1) / float32(high - low - 1)
            step.head.gains[lane] = float32(context_scale) if context_scale else share
            sharing, sharers, sharer = sharing + load(address(_UNIT, lane), LANES), sharers + 1, centre
        step.head.ends[lane] = inputs
        if sharers and (lane == LANES - 1 or text.words[centres[lane + 1]] != text.words[centre]):
            outputs = _add_target(step, outputs, rows.targets, sharer, sharing)
            predictions, sharing, sharers = predictions + sharing, splat(0, LANES), 0
    return outputs, predictions


@inline
def _add_inputs(step: Step, count: int, inputs: Runs, low: int, high: int) -> int:
    """Add the input rows of the words at that range of positions, and return the list's new length."""
    first = inputs.starts[uint64(low)]
    size, done = inputs.starts[uint64(high)] - first, 0
    while True:  # one turn is nearly always enough, so this branch is predicted where a count would not be
        store(address(step.inputs, count + done), load(address(inputs.rows, first + done), _SPARE_ROWS))
        done += SPARE
        if done >= size:
            return count + size


@inline
def _add_target(step: Step, count: int, targets: Runs, position: int, weights: Any) -> int:
    first, last = targets.starts[uint64(position)], targets.starts[uint64(position + 1)]
    return _add_outputs(step, count, targets.rows, first, last, weights)


@inline
def _add_outputs(step: Step, count: int, rows: np.ndarray, first: int, last: int, weights: Any) -> int:
    for j in range(first, last):
        keep_rolled()
        store(address(step.outputs, count), load(address(rows, j), _ONE_ROW))
        store(address(step.weights, count), weights * rows[uint64(j)].factor)
        count += 1
    return count
