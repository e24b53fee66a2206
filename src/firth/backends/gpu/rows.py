"""How the kernels read and change rows, a few columns at a time. `rows` are negative where there is none."""

import triton
import triton.language as tl


@triton.jit
def read(table, rows, columns, WIDTH: tl.constexpr):
    """Past the multiprocessor's own cache, which would not see what the others add."""
    cells = table + rows.to(tl.int64)[:, None] * WIDTH + columns[None, :]
    return tl.load(cells, (rows >= 0)[:, None] & (columns < WIDTH)[None, :], 0.0, cache_modifier=".cg")


@triton.jit
def add(table, rows, columns, change, rates, WIDTH: tl.constexpr):
    """Atomically, so that repeated rows add up. A row whose rate is 0 is not touched."""
    cells = table + rows.to(tl.int64)[:, None] * WIDTH + columns[None, :]
    is_changed = (rates > 0)[:, None] & (columns < WIDTH)[None, :]
    tl.atomic_add(cells, change * rates[:, None], is_changed, sem="relaxed")


@triton.jit
def rates_of(rates, rows):
    rate_scales, ceilings, rate = rates
    return tl.load(rate_scales + rows, rows >= 0, 0.0) * tl.minimum(
        rate, tl.load(ceilings + rows, rows >= 0, 0.0)
    )


@triton.jit
def read_words(table, subwords, words, columns, WIDTH: tl.constexpr, SUBWORDS: tl.constexpr):
    """The words' input vectors, in the tensor cores' format."""
    if SUBWORDS:
        members, sizes = _members(subwords, words)
        total = tl.zeros((words.shape[0], columns.shape[0]), tl.float32)
        member, most = 0, tl.max(sizes, 0)
        while member < most:
            total += read(table, tl.load(members + member, member < sizes, -1), columns, WIDTH)
            member += 1
        vectors = total / tl.maximum(sizes, 1)[:, None]
    else:
        vectors = read(table, words, columns, WIDTH)
    return vectors.to(tl.float16)


@triton.jit
def add_to_words(table, subwords, rates, words, columns, change, WIDTH: tl.constexpr, SUBWORDS: tl.constexpr):
    """Each row of a word takes its whole change."""
    if SUBWORDS:
        members, sizes = _members(subwords, words)
        member, most = 0, tl.max(sizes, 0)
        while member < most:
            rows = tl.load(members + member, member < sizes, -1)
            add(table, rows, columns, change, rates_of(rates, rows), WIDTH)
            member += 1
    else:
        add(table, words, columns, change, rates_of(rates, words), WIDTH)


@triton.jit
def _members(subwords, words):
    """Where each word's list of rows starts, and its length."""
    offsets, members = subwords
    starts = tl.load(offsets + words, words >= 0, 0)
    return members + starts, (tl.load(offsets + words + 1, words >= 0, 0) - starts).to(tl.int32)
