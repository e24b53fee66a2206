"""The logistic update, written once: LANES hidden vectors against a list of output rows."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from firth.backends.cpu.products import LANES, add_row, gather, pool, scatter, score
from firth.backends.cpu.simd import address, copysign, fma, least, load, most, splat, store, total
from firth.backends.tables import aligned
from firth.jit import inline, routine

_PAIR = 2 * LANES  # the scores of two rows
# Until their scores have fallen, many negatives push a hidden vector so hard that it would overshoot. A step
# whose push is beyond that of the default settings, and too long at its rate, is shortened.
_USUAL_PUSH, _LONGEST_PUSH = 16, 1
# A word that fills several lanes fills their contexts too, so one pair of rows would take the sum of many
# changes, none of which sees the others. This bounds rate × the scores asked for × `_overlap`. Runs, cycles
# and padding train well at this value, and it shortens few steps of English.
_LONGEST_REPEAT = 1.2


class Inputs(NamedTuple):
    """For each of S steps, the rows whose weighted sums are the hidden vectors."""

    ends: np.ndarray  # (S, LANES) int64: where each hidden vector's run of rows stops
    rows: np.ndarray  # (S, I) int64: by address
    lanes: np.ndarray  # (S, I) int64: the hidden vector that each belongs to
    shares: np.ndarray  # (S, I): its weight there
    scales: np.ndarray  # (S, I): how much of that vector's change it takes


class Outputs(NamedTuple):
    """For each of S steps, the rows that every hidden vector is scored against."""

    sizes: np.ndarray  # (S,) int64
    rows: np.ndarray  # (S, O) int64: by address
    weights: np.ndarray  # (S, O, LANES): how often each pair is asked about
    ones: np.ndarray  # (S, O, LANES): how often its label is 1
    scores: np.ndarray  # (S, O, LANES)
    scales: np.ndarray  # (S, O): each row's multiple of the learning rate, if any is not 1


class Steps(NamedTuple):
    inputs: Inputs
    outputs: Outputs
    hidden: np.ndarray  # (S, LANES, width)
    updates: np.ndarray  # (S, LANES, width): the change that the outputs ask of each hidden vector
    losses: np.ndarray  # (S, 3) float64: the fields of `Loss`


def make_steps(slots: int, inputs: int, outputs: int, width: int) -> Steps:
    """Room for so many steps, with lists up to so long."""
    outputs += outputs % 2  # they are scored in pairs
    floats, integers = partial(aligned, slots), lambda *shape: np.zeros((slots, *shape), np.int64)
    pairs = [floats(outputs, LANES) for _ in range(3)]
    return Steps(
        Inputs(integers(LANES), integers(inputs), integers(inputs), floats(inputs), floats(inputs)),
        Outputs._make([integers(), integers(outputs), *pairs, floats(outputs)]),
        hidden=floats(LANES, width),
        updates=floats(LANES, width),
        losses=np.zeros((slots, 3)),
    )


@inline
def evaluate(steps: Steps, slot: int, upcoming: int, dim: int, rate: float, scaled: bool) -> None:
    """Work out a step's loss and its changes, and write no table. `upcoming` is the slot to prefetch.

    The outputs' weights become those with which `apply` adds the hidden vectors to them.
    """
    inputs, outputs, hidden = steps.inputs, steps.outputs, steps.hidden[slot]
    pool(inputs.rows[slot], inputs.shares[slot], inputs.ends[slot], hidden, inputs.rows[upcoming])
    count, rows, weights = outputs.sizes[slot], outputs.rows[slot], outputs.weights[slot]
    ones = outputs.ones[slot]
    if count % 2:
        rows[count] = rows[0]
        store(address(weights, count), splat(0, LANES))
        store(address(ones, count), splat(0, LANES))
    score(rows, count, hidden, dim, outputs.scores[slot])
    losses = _errors(outputs.scores[slot], count, weights, ones, np.float32(rate), _overlap(inputs, slot))
    steps.losses[slot, 0], steps.losses[slot, 2] = losses
    gather(rows, weights, count, steps.updates[slot], outputs.rows[upcoming])
    if scaled:
        outputs.sizes[slot] = _scale_changes(rows, weights, outputs.scales[slot], count)


@inline
def apply(steps: Steps, slot: int, first: int, last: int) -> None:
    """Change a step's rows, from byte `first` to byte `last` of each."""
    inputs, outputs, updates = steps.inputs, steps.outputs, steps.updates[slot]
    scatter(outputs.rows[slot], outputs.weights[slot], outputs.sizes[slot], steps.hidden[slot], first, last)
    for j in range(inputs.ends[slot, LANES - 1]):
        row, scale = inputs.rows[slot, j], inputs.scales[slot, j]
        if scale:
            add_row(row, address(updates, inputs.lanes[slot, j]), scale, first, last)


@inline
def _overlap(inputs: Inputs, slot: int) -> float:
    """The share of pairs of lanes whose lists start with the same row."""
    rows, ends, same = inputs.rows[slot], inputs.ends[slot], 0
    for lane in range(1, LANES):
        if ends[lane - 1] < ends[lane]:
            same += rows[ends[lane - 1]] == rows[0]
            for other in range(1, lane):
                same += rows[ends[lane - 1]] == rows[ends[other - 1]]
    return same / (LANES * (LANES - 1) / 2)


@routine
def _errors(
    scores: np.ndarray, count: int, weights: np.ndarray, ones: np.ndarray, rate: float, overlap: float
) -> tuple[float, float]:
    """Replace `weights` by −rate × the scores' gradient. Return the loss, and its value at scores of 0."""
    loss = asked = pushed = splat(0, _PAIR)
    for j in range(0, count, 2):
        s, weight = load(address(scores, j), _PAIR), load(address(weights, j), _PAIR)
        one, (probability, softplus) = load(address(ones, j), _PAIR), _logistic(s)
        loss, asked = loss + (weight * softplus - one * s), asked + weight
        pushed = fma(weight - one, probability, pushed)
        store(address(weights, j), (one - weight * probability) * rate)
    push, repeats, brake = total(pushed) / LANES, total(asked) * overlap, 1.0
    if push > _USUAL_PUSH and push * rate > _LONGEST_PUSH:
        brake = max(_USUAL_PUSH, _LONGEST_PUSH / rate) / push
    if repeats * rate * brake > _LONGEST_REPEAT:
        brake = _LONGEST_REPEAT / (repeats * rate)
    if brake < 1:
        for j in range(0, count, 2):
            store(address(weights, j), load(address(weights, j), _PAIR) * brake)
    return total(loss), total(asked) * math.log(2)


@inline
def _logistic(s: Any) -> tuple[Any, Any]:
    """σ(s) and log(1 + eˢ), to about 1e-5. Polynomials vectorise, where a table would not."""
    x = least(abs(s), 30) * (1 / 16)
    e = fma(fma(fma(fma(x, 1 / 24, 1 / 6), x, 1 / 2), x, 1), x, 1)
    e = e * e
    e = e * e
    e = e * e
    t = 1 / fma(e, e, 1)  # σ(−|s|)
    series = fma(
        fma(fma(fma(fma(t, 0.838026, -0.309072), t, 0.407088), t, 0.311841), t, 0.501143), t, 0.999986
    )
    return copysign(0.5 - t, s) + 0.5, fma(t, series, most(s, 0))  # t × series is −log(1 − t)


@routine
def _scale_changes(rows: np.ndarray, weights: np.ndarray, scales: np.ndarray, count: int) -> int:
    """Scale each row's change by its multiple of the rate, and strike frozen rows off the list."""
    kept = 0
    for j in range(count):
        rows[kept] = rows[j]
        store(address(weights, kept), load(address(weights, j), LANES) * scales[j])
        kept += scales[j] != 0
    return kept
