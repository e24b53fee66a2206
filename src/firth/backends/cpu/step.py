"""The logistic update, written once: LANES hidden vectors against a list of output rows."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import float32, int64, njit, uint64

from firth.backends.cpu.products import LANES, add_row, fetch, gather, pool, scatter, score
from firth.backends.cpu.rows import ROW, SPARE
from firth.backends.tables import LINE, aligned
from firth.jit import inline
from firth.simd import (
    address,
    copysign,
    fma,
    keep_rolled,
    least,
    load,
    most,
    splat,
    store,
    total,
)

# Until their scores have fallen, many negatives push a hidden vector so hard that it would overshoot. A step
# whose push is beyond that of the default settings, and too long at its rate, is shortened.
_USUAL_PUSH, _LONGEST_PUSH = 16, 1
# A word that fills several lanes fills their contexts too, so one pair of rows would take the sum of many
# changes, none of which sees the others. This bounds rate × the scores asked for × `_overlap`. Runs, cycles
# and padding train well at this value, and it shortens few steps of English.
_LONGEST_REPEAT = 1.2
# Most steps gather the hidden vectors' changes while they write the outputs. A row that is listed twice then
# shows a hidden vector its own change, which lengthens it by up to (rate × push)² / 2. So a step whose lanes
# overlap, or whose rate × push is beyond this, gathers first.
_MILD_PUSH = 0.5

_HEAD = np.dtype(
    [
        ("ends", np.int64, LANES),  # where each hidden vector's run of inputs stops
        ("shares", np.float32, LANES),  # the weight in it of each of its words
        ("gains", np.float32, LANES),  # how much of its change each word takes
        ("outputs", np.int64),  # how many there are
        *((name, np.float64) for name in ("loss", "predictions", "chance")),  # the fields of `Loss`
        ("gathered", np.int64),  # whether `Step.updates` is worked out already
        ("padding", np.int64, 3),  # to whole cache lines, since threads work on neighbouring steps
    ]
)


class Step(NamedTuple):
    """Room for a step. With one more axis in front of each field, room for several."""

    head: Any  # _HEAD
    inputs: np.ndarray  # (I,) ROW: the rows whose weighted sums are the hidden vectors
    outputs: np.ndarray  # (O,) ROW: the rows that every hidden vector is scored against
    weights: np.ndarray  # (O, LANES): how often each pair is asked about; below 0 where the label is 0
    scores: np.ndarray  # (O, LANES)
    hidden: np.ndarray  # (LANES, width)
    updates: np.ndarray  # (LANES, width): the change that the outputs ask of each hidden vector


def make_steps(count: int, inputs: int, outputs: int, width: int) -> Step:
    """Room for so many steps, with lists up to so long."""
    inputs, outputs = ((size // SPARE + 2) * SPARE for size in (inputs, outputs))  # whole lines, with SPARE
    return Step(
        _records(_HEAD, count, 1)[:, 0],
        _records(ROW, count, inputs),
        _records(ROW, count, outputs),
        weights=aligned(count, outputs, LANES),
        scores=aligned(count, outputs, LANES),
        hidden=aligned(count, LANES, width),
        updates=aligned(count, LANES, width),
    )


def step_bytes(inputs: int, outputs: int) -> int:
    """What one step's lists take, if they are so long. Each output has its weights and its scores."""
    return ROW.itemsize * (inputs + outputs) + 2 * 4 * LANES * outputs


def _records(kind: np.dtype, count: int, length: int) -> np.ndarray:
    return aligned(count, length * kind.itemsize // 4).view(kind)


@njit(inline="always")  # a call could not return the record
def nth(steps: Step, n: int) -> Step:
    head, inputs, outputs, weights, scores, hidden, updates = steps
    at = uint64(n)  # an unsigned index needs no check for wrapping
    return Step(head[at], inputs[at], outputs[at], weights[at], scores[at], hidden[at], updates[at])


@inline
def evaluate(step: Step, upcoming: Step, dim: int, rate: float, batched: bool) -> None:
    """Work out a step's loss, and write no table. Its weights become −rate × the gradient of its scores.

    The outputs of `upcoming` are fetched meanwhile. A step is `batched` if others change the rows before it
    is applied.
    """
    head, count = step.head, step.head.outputs
    pool(step.inputs, head.ends, head.shares, step.hidden)
    step.outputs[uint64(count)].address = step.outputs[0].address  # they are scored in pairs
    store(address(step.weights, count), splat(0, LINE))  # and `_errors` reads four at a time
    score(step.outputs, count, step.hidden, dim, step.scores, upcoming.outputs)
    fetch(upcoming.outputs, count, upcoming.head.outputs, 4 * dim)
    is_mild = _errors(step, float32(rate))
    head.gathered = batched or not is_mild
    if head.gathered:
        gather(step.outputs, step.weights, count, step.updates)


@inline
def apply(step: Step, first: int, last: int, scaled: bool) -> None:
    """Change a step's rows, from byte `first` to byte `last` of each. Unless `scaled`, all scales are 1."""
    head, low = step.head, int64(0)
    count, gathers = head.outputs, not head.gathered
    scatter(step.outputs, step.weights, count, step.hidden, first, last, scaled, gathers, step.updates)
    for lane in range(len(step.hidden)):
        for j in range(low, head.ends[lane]):
            row = step.inputs[uint64(j)]
            if not scaled or row.scale:
                add_row(row.address, address(step.updates, lane), row.scale * head.gains[lane], first, last)
        low = head.ends[lane]


@inline
def _overlap(step: Step) -> float:
    """The share of pairs of lanes whose lists start with the same row."""
    rows, ends, same = step.inputs, step.head.ends, 0
    for lane in range(1, LANES):
        if ends[lane - 1] < ends[lane]:
            first = rows[uint64(ends[lane - 1])].address
            same += first == rows[0].address
            for other in range(1, lane):
                same += first == rows[uint64(ends[other - 1])].address
    return same * (2 / (LANES * (LANES - 1)))


@inline
def _errors(step: Step, rate: float) -> bool:
    """Replace the weights by −rate × the scores' gradient, sum the loss, and say whether the step is mild."""
    head, scores, weights, count, overlap = (
        step.head,
        step.scores,
        step.weights,
        step.head.outputs,
        _overlap(step),
    )
    loss = asked = pushed = splat(0, LINE)
    for j in range(0, count, LINE // LANES):
        keep_rolled()
        weight = load(address(weights, j), LINE)
        error, cost = _logistic(load(address(scores, j), LINE) * copysign(1, 0 - weight))
        loss, asked = fma(abs(weight), cost, loss), asked + abs(weight)
        pushed = pushed - least(weight * error, 0)
        store(address(weights, j), weight * error * rate)
    push, repeats, brake = total(pushed) / LANES, total(asked) * overlap, 1.0
    if push > _USUAL_PUSH and push * rate > _LONGEST_PUSH:
        brake = max(_USUAL_PUSH, _LONGEST_PUSH / rate) / push
    if repeats * rate * brake > _LONGEST_REPEAT:
        brake = _LONGEST_REPEAT / (repeats * rate)
    if brake < 1:
        for j in range(0, count, LINE // LANES):
            keep_rolled()
            store(address(weights, j), load(address(weights, j), LINE) * brake)
    head.loss, head.chance = total(loss), total(asked) * math.log(2)
    return not overlap and push * rate < _MILD_PUSH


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
