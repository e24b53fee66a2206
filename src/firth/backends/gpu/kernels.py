"""A tile of consecutive centres as masked matrix products on the tensor cores.

A step goes over its rows twice, COLUMNS at a time: first for the scores, then for the changes. So the
registers that it needs do not grow with the dimension. Products take float16, and sum in float32.
Each turn asks for all its rows before it uses any, so that it waits for memory only once.
"""

import triton
import triton.language as tl

from firth.backends.gpu.rows import add, add_to_words, rates_of, read, read_words
from firth.backends.gpu.windows import contexts, total_weights, weights


@triton.jit(do_not_specialize=["tokens", "first", "last", "rounds", "centres", "reach", "first_output"])
def train_tiles(
    table,  # (N, WIDTH)
    rate_scales,
    ceilings,
    offsets,
    members,
    words,
    lines,
    starts,
    reaches,
    noise,
    losses,  # (programs, 2): receives each one's loss and its number of predictions
    tokens,
    first,
    last,
    rounds,
    centres,
    reach,
    first_output,
    first_rate,
    last_rate,
    negatives,
    window,  # with the next two, the fields of `Weighting`
    slope,
    unit,
    CBOW: tl.constexpr,
    SUBWORDS: tl.constexpr,
    WIDTH: tl.constexpr,
    COLUMNS: tl.constexpr,
    TILE: tl.constexpr,
    BLOCKS: tl.constexpr,
    SHARED: tl.constexpr,
):
    """Each program has its own run of tiles, so that those in flight come from far apart in the text."""
    program, slots = tl.program_id(0), tl.arange(0, TILE)
    text, subwords = (words, tokens, reach, (window, slope, unit)), (offsets, members)
    loss, predictions = tl.zeros((TILE,), tl.float32), tl.zeros((TILE,), tl.float32)
    tile = program * rounds
    end = tl.minimum(tile + rounds, (last - first + centres - 1) // centres)
    while tile < end:
        start = first + tile * centres
        stop = tl.minimum(start + centres, last)
        at = start + slots
        centre = tl.load(words + at, at < stop, -1)
        line, own_reach = tl.load(lines + at, at < stop, 0), tl.load(reaches + at, at < stop, 0)
        before = tl.minimum(at - tl.load(starts + line), own_reach)
        after = tl.minimum(tl.load(starts + line + 1) - at - 1, own_reach)
        windows = start, stop, before, after
        rates = rate_scales, ceilings, first_rate + (last_rate - first_rate) * (tile % rounds) / rounds
        model = table, subwords, rates, first_output
        for step in range(1 if CBOW else BLOCKS):
            drawn = noise + (tile.to(tl.int64) * (1 if CBOW else BLOCKS) + step) * SHARED
            sampled = first_output + tl.load(drawn + tl.arange(0, SHARED))
            if CBOW:
                spent, made = _cbow(
                    model, text, windows, centre, sampled, negatives, BLOCKS, WIDTH, COLUMNS, SUBWORDS
                )
            else:
                spent, made = _skipgram(
                    model, text, windows, centre, sampled, negatives, step, WIDTH, COLUMNS, SUBWORDS
                )
            loss, predictions = loss + spent, predictions + made
        tile += 1
    tl.store(losses + 2 * program, tl.sum(loss, 0))
    tl.store(losses + 2 * program + 1, tl.sum(predictions, 0))


@triton.jit
def _skipgram(
    model, text, windows, centre, sampled, negatives, block,
    WIDTH: tl.constexpr, COLUMNS: tl.constexpr, SUBWORDS: tl.constexpr,
):  # fmt: skip
    """The centres predict one block of their contexts. Returns each one's loss and predictions."""
    table, subwords, rates, first_output = model
    context = contexts(text, windows, block)
    targets = tl.where(context < 0, -1, first_output + context)

    target_scores = tl.zeros((centre.shape[0], context.shape[0]), tl.float32)
    noise_scores = tl.zeros((centre.shape[0], sampled.shape[0]), tl.float32)
    for column in range(0, WIDTH, COLUMNS):
        columns = column + tl.arange(0, COLUMNS)
        target_rows, noise_rows = read(table, targets, columns, WIDTH), read(table, sampled, columns, WIDTH)
        hidden = read_words(table, subwords, centre, columns, WIDTH, SUBWORDS)
        target_scores += tl.dot(hidden, tl.trans(target_rows.to(tl.float16)))
        noise_scores += tl.dot(hidden, tl.trans(noise_rows.to(tl.float16)))

    predictions = total_weights(text, windows, block, 1)
    of_noise, loss = _against_noise(noise_scores, predictions * negatives)
    target_error, target_loss = _logistic(-target_scores)
    band = weights(text, windows, block)
    of_targets = (band * target_error).to(tl.float16)
    loss += tl.sum(band * target_loss, 1)

    for column in range(0, WIDTH, COLUMNS):
        columns = column + tl.arange(0, COLUMNS)
        target_rows, noise_rows = read(table, targets, columns, WIDTH), read(table, sampled, columns, WIDTH)
        hidden = read_words(table, subwords, centre, columns, WIDTH, SUBWORDS)
        change = tl.dot(of_targets, target_rows.to(tl.float16))
        change += tl.dot(of_noise, noise_rows.to(tl.float16))
        add_to_words(table, subwords, rates, centre, columns, change, WIDTH, SUBWORDS)
        add(table, targets, columns, tl.dot(tl.trans(of_targets), hidden), rates_of(rates, targets), WIDTH)
        add(table, sampled, columns, tl.dot(tl.trans(of_noise), hidden), rates_of(rates, sampled), WIDTH)
    return loss, predictions


@triton.jit
def _cbow(
    model, text, windows, centre, sampled, negatives,
    BLOCKS: tl.constexpr, WIDTH: tl.constexpr, COLUMNS: tl.constexpr, SUBWORDS: tl.constexpr,
):  # fmt: skip
    """The mean of each window predicts its centre. Returns each one's loss and predictions."""
    table, subwords, rates, first_output = model
    sizes = total_weights(text, windows, 0, BLOCKS)
    predictions, shares = tl.minimum(sizes, 1.0), 1 / tl.maximum(sizes, 1.0)
    targets = tl.where(centre < 0, -1, first_output + centre)

    target_scores = tl.zeros(centre.shape, tl.float32)
    noise_scores = tl.zeros((centre.shape[0], sampled.shape[0]), tl.float32)
    for column in range(0, WIDTH, COLUMNS):
        columns = column + tl.arange(0, COLUMNS)
        target_rows, noise_rows = read(table, targets, columns, WIDTH), read(table, sampled, columns, WIDTH)
        hidden = _means(model, text, windows, shares, columns, BLOCKS, WIDTH, SUBWORDS)
        target_scores += tl.sum(hidden * target_rows, 1)
        noise_scores += tl.dot(hidden.to(tl.float16), tl.trans(noise_rows.to(tl.float16)))

    target_error, target_loss = _logistic(-target_scores)
    of_targets = (predictions * target_error)[:, None]
    of_noise, noise_loss = _against_noise(noise_scores, predictions * negatives)

    for column in range(0, WIDTH, COLUMNS):
        columns = column + tl.arange(0, COLUMNS)
        target_rows, noise_rows = read(table, targets, columns, WIDTH), read(table, sampled, columns, WIDTH)
        hidden = _means(model, text, windows, shares, columns, BLOCKS, WIDTH, SUBWORDS)
        change = of_targets * target_rows
        change += tl.dot(of_noise, noise_rows.to(tl.float16))
        add(table, targets, columns, of_targets * hidden, rates_of(rates, targets), WIDTH)
        add(
            table,
            sampled,
            columns,
            tl.dot(tl.trans(of_noise), hidden.to(tl.float16)),
            rates_of(rates, sampled),
            WIDTH,
        )
        change = (change * shares[:, None]).to(tl.float16)
        for block in range(BLOCKS):
            context, band = contexts(text, windows, block), weights(text, windows, block)
            spread = tl.dot(tl.trans(band.to(tl.float16)), change)
            add_to_words(table, subwords, rates, context, columns, spread, WIDTH, SUBWORDS)
    return predictions * target_loss + noise_loss, predictions


@triton.jit
def _means(
    model, text, windows, shares, columns, BLOCKS: tl.constexpr, WIDTH: tl.constexpr, SUBWORDS: tl.constexpr
):
    total = tl.zeros((shares.shape[0], columns.shape[0]), tl.float32)
    for block in range(BLOCKS):
        context, band = contexts(text, windows, block), weights(text, windows, block)
        total += tl.dot(
            band.to(tl.float16), read_words(model[0], model[1], context, columns, WIDTH, SUBWORDS)
        )
    return total * shares[:, None]


@triton.jit
def _against_noise(scores, owed):
    """Each hidden vector is owed so many negatives, and takes an equal part of them from every sampled word.

    Returns minus the gradient of the scores, and each vector's loss.
    """
    parts = owed / scores.shape[1]
    errors, losses = _logistic(scores)
    return (-parts[:, None] * errors).to(tl.float16), parts * tl.sum(losses, 1)


@triton.jit
def _logistic(scores):
    """σ(s) and log(1 + eˢ), from one exponential that cannot overflow."""
    e = tl.exp(-tl.abs(scores))
    # log(1 + e) to within 1e-5, in a quarter of the instructions of `tl.log`
    log = e * (0.999889 + e * (-0.497702 + e * (0.316871 + e * (-0.192223 + e * (0.084183 - e * 0.017872)))))
    return tl.where(scores < 0, e, 1.0) / (1 + e), tl.maximum(scores, 0.0) + log
