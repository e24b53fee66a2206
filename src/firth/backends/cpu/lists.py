"""Which rows meet in a step. The architecture, the objective and subwords differ only here.

A step serves LANES centres, which share their negatives: each sampled word stands, at a fitting weight, for
the negatives of all their predictions.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import float32, int64, uint64

from firth.backends.cpu.plan import NOBODY, Plan, Recipe
from firth.backends.cpu.products import LANES
from firth.backends.cpu.simd import address, least, load, most, splat, store, total
from firth.backends.cpu.step import Steps
from firth.jit import inline
from firth.windows import Weighting, Windows, context_weight, window_of

_UNIT = np.eye(LANES, dtype=np.float32)
_PLACES = np.arange(LANES, dtype=np.float32)


class Layout(NamedTuple):
    """Where a word's rows are. An array is empty where the job has no use for it."""

    table: np.ndarray  # `Tables.rows`
    rate_scales: np.ndarray  # (N,) float32
    scaled: bool  # whether any row's rate scale is not 1
    context_scale: float  # in place of a word's share of its hidden vector, unless 0
    offsets: np.ndarray  # with `members`, the fields of `Subwords`
    members: np.ndarray
    links: np.ndarray  # (2V − 1,) int32: 2 × parent + turn for each entry of the tree, and < 0 for the root
    words: int
    first_output: int
    first_node: int
    dim: int
    slots: np.ndarray  # (N,) int16: the row of `private` that stands in for a table row, or −1
    private: np.ndarray  # this thread's copies of the most contended rows


@inline
def build(steps: Steps, slot: int, layout: Layout, recipe: Recipe, plan: Plan, number: int) -> None:
    """List the rows of one of the plan's steps."""
    text, step = plan.text, plan.steps[number]
    if recipe.cbow:
        outputs, predictions = _cbow(steps, slot, layout, text, step.lanes)
    else:
        _add_lanes(steps, slot, layout, text, step.lanes)
        if recipe.mirrored:
            predictions = _filled(step.lanes) * step.weight
            outputs = _add_target(
                steps, slot, int64(0), layout, int64(text.words[step.first_target]), predictions
            )
        else:
            outputs, predictions = _add_contexts(steps, slot, layout, recipe.weighting, text, step)
    owed = predictions * (float32(recipe.negatives) / float32(recipe.shared))
    first = int64(step.first_noise)
    for j in range(recipe.shared):
        _add_output(steps, slot, outputs + j, layout, layout.first_output + plan.noise[first + j], owed, 0)
    steps.outputs.sizes[slot] = outputs + recipe.shared
    steps.losses[slot, 1] = total(predictions)


@inline
def _add_lanes(steps: Steps, slot: int, layout: Layout, text: Windows, lanes: np.ndarray) -> None:
    """Make each hidden vector one word."""
    inputs = int64(0)
    for lane in range(LANES):
        if lanes[lane] != NOBODY:
            inputs = _add_word(steps, slot, inputs, layout, int64(text.words[lanes[lane]]), lane, float32(1))
        steps.inputs.ends[slot, lane] = inputs


@inline
def _filled(lanes: np.ndarray) -> Any:
    """1 in each lane that has a word, and 0 in the others."""
    filled = splat(0, LANES)
    for lane in range(LANES):
        filled = filled + load(address(_UNIT, lane), LANES) * float32(lanes[lane] != NOBODY)
    return filled


@inline
def _add_contexts(
    steps: Steps, slot: int, layout: Layout, weighting: Weighting, text: Windows, step: Any
) -> Any:
    """Skip-gram's centres are neighbours, so that one list of contexts serves all their windows."""
    (window, slope, unit), first = weighting, int64(step.lanes[0])
    places, lines = load(address(_PLACES, 0), LANES), load(address(text.lines, first), LANES)
    outputs, pairs, is_centre = int64(0), splat(0, LANES), (text.last - first) - places
    for position in range(int64(step.first_target), int64(step.last_target)):
        distance, same_line = abs(places + (first - position)), 1 - abs(lines - text.lines[position])
        is_pair = least(least(distance, window + 1 - distance), least(same_line, is_centre))  # ≤ 0 or ≥ 1
        weights = most(least(is_pair, context_weight(distance, window, slope) * unit), 0)
        outputs = _add_target(steps, slot, outputs, layout, int64(text.words[position]), weights)
        pairs = pairs + weights
    return outputs, pairs


@inline
def _cbow(steps: Steps, slot: int, layout: Layout, text: Windows, centres: np.ndarray) -> Any:
    """Each lane has a window of its own. Neighbouring lanes with the same target share its rows."""
    inputs = outputs = int64(0)
    predictions = sharing = splat(0, LANES)
    for lane in range(LANES):
        centre = int64(centres[lane])
        low, high = window_of(text, centre) if centre < text.last else (centre, centre)
        if high - low > 1:
            share = float32(1) / float32(high - low - 1)
            for position in range(low, high - 1):
                word = int64(text.words[uint64(position + (position >= centre))])
                inputs = _add_word(steps, slot, inputs, layout, word, lane, share)
            sharing = sharing + load(address(_UNIT, lane), LANES)
        steps.inputs.ends[slot, lane], target = inputs, int64(text.words[centre])
        if (lane == LANES - 1 or text.words[centres[lane + 1]] != target) and total(sharing):
            outputs = _add_target(steps, slot, outputs, layout, target, sharing)
            predictions, sharing = predictions + sharing, splat(0, LANES)
    return outputs, predictions


@inline
def _add_word(steps: Steps, slot: int, count: int, layout: Layout, word: int, lane: int, share: float) -> int:
    """Add the input rows whose mean is `word`. Each takes the word's whole change."""
    inputs, is_plain = steps.inputs, len(layout.members) == 0
    scale = float32(layout.context_scale) if layout.context_scale else share
    first, size = (
        (word, 1) if is_plain else (layout.offsets[word], layout.offsets[word + 1] - layout.offsets[word])
    )
    for j in range(size):
        row, at = word if is_plain else int64(layout.members[first + j]), (slot, uint64(count + j))
        inputs.rows[at], inputs.lanes[at] = _address(layout, row), lane
        inputs.shares[at] = share if is_plain else share / float32(size)
        inputs.scales[at] = scale * layout.rate_scales[uint64(row)] if layout.scaled else scale
    return count + size


@inline
def _add_target(steps: Steps, slot: int, count: int, layout: Layout, word: int, weights: Any) -> int:
    """Add the output rows that say `word`: its own, or the nodes on its path, or both."""
    if layout.first_output < layout.first_node:
        _add_output(steps, slot, count, layout, layout.first_output + word, weights, 1)
        count += 1
    link = layout.links[word] if len(layout.links) else np.int32(-1)
    while link >= 0:
        _add_output(steps, slot, count, layout, layout.first_node + (link >> 1), weights, link & 1)
        count, link = count + 1, layout.links[uint64(layout.words + (link >> 1))]
    return count


@inline
def _add_output(steps: Steps, slot: int, j: int, layout: Layout, row: int, weights: Any, label: int) -> None:
    outputs, at = steps.outputs, (slot, uint64(j))  # an unsigned index needs no check for wrapping
    outputs.rows[at] = _address(layout, row)
    store(address(outputs.weights[slot], j), weights)
    store(address(outputs.ones[slot], j), weights * label)
    if layout.scaled:
        outputs.scales[at] = layout.rate_scales[uint64(row)]


@inline
def _address(layout: Layout, row: int) -> int:
    shared = address(layout.table, row)
    if not len(layout.slots):
        return shared
    slot = int64(layout.slots[uint64(row)])
    private = address(layout.private, slot)
    return private + ((shared - private) & (slot >> 63))  # shared where the slot is −1, with no branch
