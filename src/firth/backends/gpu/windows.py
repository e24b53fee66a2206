"""The windows of a tile's centres. Their contexts come in blocks as long as the tile, from `reach` before it.

`windows` holds the tile's start and stop, and how many contexts each centre has before and after it.
"""

from types import FunctionType

import triton
import triton.language as tl

from firth.windows import context_weight

# The same code, among globals in which Triton finds its language.
_context_weight = triton.jit(FunctionType(context_weight.py_func.__code__, globals()))


@triton.jit
def contexts(text, windows, block):
    """The words of a block, and -1 where no window can reach."""
    words, tokens, reach, _ = text
    start, stop, before, _ = windows
    at = start - reach + block * before.shape[0] + tl.arange(0, before.shape[0])
    return tl.load(words + at, (at >= 0) & (at < tl.minimum(stop + reach, tokens)), -1)


@triton.jit
def weights(text, windows, block):
    """(centres, contexts): the weight of each word of a block in each centre's window."""
    _, _, reach, weighting = text
    _, _, before, after = windows
    slots = tl.arange(0, before.shape[0]).to(tl.float32)
    offsets = (-slots - reach + block * before.shape[0])[:, None] + slots[None, :]
    is_near = (offsets >= -before[:, None]) & (offsets <= after[:, None]) & (offsets != 0)
    return tl.where(is_near, _weight(tl.abs(offsets), weighting), 0.0)


@triton.jit
def total_weights(text, windows, block, blocks):
    """Each centre's sum of `weights` over so many blocks from `block` on, without adding them up."""
    _, _, reach, weighting = text
    _, _, before, after = windows
    low = -tl.arange(0, before.shape[0]) - reach + block * before.shape[0]  # as offsets from each centre
    high = low + blocks * before.shape[0] - 1
    return _series(-high, tl.minimum(-low, before), weighting) + _series(
        low, tl.minimum(high, after), weighting
    )


@triton.jit
def _series(nearest, furthest, weighting):
    """The sum of the weights from one distance to another: they fall in a straight line."""
    nearest = tl.maximum(nearest, 1)
    return tl.maximum(furthest - nearest + 1, 0) * _weight((nearest + furthest) / 2, weighting)


@triton.jit
def _weight(distance, weighting):
    window, slope, unit = weighting
    return _context_weight(distance, window, slope) * unit
