"""Rows as lines of text, a key and then its numbers: the body of word2vec's and GloVe's text files."""

import codecs
import io
import itertools
import re
import string
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from firth import machine
from firth.formats import decimals
from firth.formats.keys import MAX_KEY, cannot_hold, decode_keys, short_keys
from firth.formats.records import Embeddings
from firth.formats.rows import Rows
from firth.formats.streams import Source, Target, first_not_finite
from firth.settings import MAX_DIM
from firth.text.parallel import ordered_map

Batch = list[tuple[int, bytes]]  # lines that are not blank, each with its number
Parsed = tuple[list[bytes], np.ndarray]  # their keys and vectors

# A decimal comma passes here, so that such a file is taken for text and gets the error that names it.
is_number = re.compile(
    rb"[-+]?(?:(?:\d++[.,]?\d*+|[.,]\d++)(?:e[-+]?\d++)?|nan|inf(?:inity)?)", re.I
).fullmatch
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f\x7f]")
_MAX_LINE = MAX_KEY + 64 * MAX_DIM
SAMPLE = 9  # lines that decide what a file is


def first_lines(source: Source, skip: int) -> list[bytes]:
    return list(itertools.islice(filter(bytes.strip, source.head[skip:].split(line_end(source))), SAMPLE))


def look_like_rows(lines: list[bytes]) -> bool:
    """Whether these are keys with decimal numbers, if perhaps damaged, rather than raw floats."""
    tails = [b" ".join(line.split()[1:]) for line in lines]
    rows = sum(
        bool(tail and not _CONTROL.search(tail))
        and any(map(is_number, (tail.partition(b" ")[0], tail.rpartition(b" ")[2])))
        for tail in tails
    )
    sample = b" ".join(lines)
    return 2 * rows > len(lines) or (rows > 0 and sample.isascii() and not _CONTROL.search(sample))


def line_end(source: Source) -> bytes:
    return b"\r" if b"\r" in source.head[:-1] and b"\n" not in source.head else b"\n"


def batched(source: Source, skip: int, most: float, filler: bytes = b"") -> Iterator[Batch]:
    """Up to `most` lines, after the first `skip` bytes. One of only white space and `filler` is blank."""
    skip = skip or len(codecs.BOM_UTF8) * source.head.startswith(codecs.BOM_UTF8)
    blank = string.whitespace.encode() + filler
    newline = line_end(source)
    number = source.head.count(newline, 0, skip) + 1
    rest = b""
    for chunk in itertools.chain(source.chunks(skip), [b"\n"]):
        lines = io.BytesIO(rest + (chunk if newline == b"\n" else chunk.replace(b"\r", b"\n"))).readlines()
        rest = lines.pop() if lines and not lines[-1].endswith(b"\n") else b""
        batch = [entry for entry in enumerate(lines, number) if entry[1].lstrip(blank)]
        if batch:
            yield batch[: int(min(most, len(batch)))]
        number, most = number + len(lines), most - len(batch)
        if most <= 0:
            return
        if len(rest) > _MAX_LINE:
            raise source.error(f"the line is longer than {_MAX_LINE:,} bytes", f"line {number:,}")


def read_rows(
    source: Source, batches: Iterable[Batch], rows: Rows, parse: Callable[[Batch], Parsed] | None = None
) -> Embeddings:
    """The keys and vectors of all `batches`, by a layout's own `parse` or as parted by white space."""
    keys: list[bytes] = []
    for names, block in ordered_map(parse or partial(_parse, rows.dim, source), batches, machine.cpus()):
        keys += names
        rows.append(block)
    return Embeddings(decode_keys(b"\n".join([*keys, b""]), b"\n", source), rows.finish())


def _parse(dim: int, source: Source, batch: Batch) -> Parsed:
    separator = b"\t" if b"\t" in batch[0][1].strip() else b" "
    keys, _, texts = map(list, zip(*[line.partition(separator) for _, line in batch]))
    fields, counts = decimals.split(texts)
    if unusual := [row for row, count in enumerate(counts.tolist()) if count != dim or not texts[row]]:
        for row in unusual:
            keys[row], texts[row] = _split_from_end(*batch[row], dim, source)
        fields, _ = decimals.split(texts)
    return keys, parse_fields(fields, dim, keys, batch, source)


def parse_fields(fields: Any, dim: int, keys: list[bytes], batch: Batch, source: Source) -> np.ndarray:
    """An Arrow array of `dim` fields for each line of `batch`, as finite rows."""
    if (values := decimals.parse(fields, source.dtype)) is None:
        row, column = divmod(index := decimals.first_unreadable(fields), dim)
        field = fields.view("binary")[index].as_py()[:40].decode(errors="replace")
        raise source.error(f"value {column + 1:,} is {field!r}, not a number", f"line {batch[row][0]:,}")
    block = values.reshape(-1, dim)
    if (bad := first_not_finite(block)) is not None:
        raise source.not_finite(keys[bad], f"line {batch[bad][0]:,}")
    return block


def _split_from_end(number: int, line: bytes, dim: int, source: Source) -> tuple[bytes, bytes]:
    """A key that holds spaces ends at a tab, or else before the last `dim` fields, but not in a number."""
    key, _, rest = line.partition(b"\t")
    if len(rest.split()) == dim:
        return key.strip(), rest
    key, *values = line.rsplit(None, dim)
    words = key.split()
    if len(values) < dim or (len(words) > 1 and is_number(words[-1])):
        problem = f"the row has {len(words) - 1 + len(values):,} values, where {dim:,} are expected"
        raise source.error(problem, f"line {number:,}")
    return key.strip(), b" ".join(values)


def checked_keys(embeddings: Embeddings, format: str, spaced: bool) -> list[str]:
    """The keys for a text file. If `spaced`, they may hold those spaces that `read_rows` reads back."""
    keys = short_keys(embeddings.keys, format, "\t\n\r\v\f" + " " * (not spaced))
    for key in keys if spaced else ():
        if " " in key and (key != key.strip(" ") or any(map(is_number, key.encode().split()[1:]))):
            raise cannot_hold(format, key, "a space in it would be read as its end")
    if "" in keys:
        raise cannot_hold(format, "", "it is empty")
    return keys


def write_rows(keys: list[str], matrix: np.ndarray, target: Target) -> None:
    def lines(part: tuple[slice, np.ndarray]) -> bytes:
        names, rows = keys[part[0]], decimals.format_rows(part[1], b" ")
        if matrix.shape[1] == 1:  # the line `7 1` would be read as a header
            rows = [row + b".0" * row.isdigit() for row in rows]
        return b"".join([b"%b %b\n" % (key.encode(), row) for key, row in zip(names, rows)])

    for text in ordered_map(lines, target.placed_blocks(matrix, keys), machine.cpus()):
        target.stream.write(text)
