"""GloVe's text format: a line for each row, and no header."""

import itertools
import math
import statistics

from firth.formats import foreign, lines
from firth.formats.keys import cannot_hold
from firth.formats.records import Embeddings
from firth.formats.rows import Rows
from firth.formats.streams import Source, Target
from firth.settings import MAX_DIM


def recognise(source: Source) -> bool:
    sample = lines.first_lines(source, 0)
    keyless = sum(_is_decimal(line.split()[0]) for line in sample) > max(len(sample) / 2, 1)
    return lines.look_like_rows(sample) and not keyless


def read(source: Source) -> Embeddings:
    most = source.limit or math.inf
    batches = lines.batched(source, 0, most)
    if (first := next(batches, None)) is None:
        raise source.error("the file holds no vectors")
    dim = statistics.mode(_count_values(line) for _, line in first[: lines.SAMPLE])
    if not dim:  # as in prose with a heading such as `Chapter 1`
        raise source.error(f"this is {foreign.describe(source)}")
    if dim > MAX_DIM:
        raise source.error(f"a row is a key and then 1 to {MAX_DIM:,} numbers", f"line {first[0][0]:,}")
    return lines.read_rows(source, itertools.chain([first], batches), Rows(dim, 0, most, source.dtype))


def _count_values(line: bytes) -> int:
    """The fields from the first number after the start of the key, or after its closing tab, to the end."""
    key, tab, rest = line.strip().partition(b"\t")
    fields = rest.split() if tab and not _is_decimal(key.rpartition(b" ")[2]) else line.split()[1:]
    return len(list(itertools.dropwhile(lambda field: not lines.is_number(field), fields)))


def _is_decimal(field: bytes) -> bool:
    return b"." in field and lines.is_number(field) is not None


def write(embeddings: Embeddings, target: Target) -> None:
    keys = lines.checked_keys(embeddings, "glove", target.spaced_keys)
    if not keys:
        raise ValueError("glove cannot hold a table without rows; the format 'firth' can")
    if keys[0].startswith("\ufeff"):
        raise cannot_hold("glove", keys[0], "it would be read as a byte order mark")
    lines.write_rows(keys, embeddings.matrix, target)
