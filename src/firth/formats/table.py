"""Tables as spreadsheets, R and pandas write them: a column of keys, and columns of values."""

import codecs
import csv
import itertools
import math
import re
import warnings
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from firth.formats import decimals, lines
from firth.formats.records import Embeddings
from firth.formats.rows import Rows
from firth.formats.streams import HEAD, Source
from firth.settings import MAX_DIM

_SEPARATORS = (";", "\t", "|", ",", " ")  # the comma can also be a decimal one, so it comes late
_KEY_NAMES = re.compile(r"(key|word|token|term|item|node|name|label|id|index)s?", re.IGNORECASE)
_NUMBERED = re.compile(r"\D*(\d{1,9})")  # a column's name, such as `V1`, `dim_0` or `7`
_SPACED_NUMBER = re.compile(r"[^,;|\s]\s+[-+.\d][-+.\deE]*\s*$")  # then other marks are parts of keys
_DECIMAL = re.compile(r"[^a-zA-Z\d]*\d+[.,]\d+[^a-zA-Z\d]*")  # with any sign, even one that is no minus
_LIST = re.compile(r"\[[-+.,\deE\s]+\]")  # a whole vector in one cell
_UNLIST = bytes.maketrans(b"[],", b"   ")
_LINES = rb"(?>\xef\xbb\xbf|)(?:\s*+[^\r\n]++){%d}"  # so many that are not blank
_SAMPLE = 20  # lines that decide the layout


@dataclass(frozen=True)
class _Layout:
    separator: str
    skip: int  # lines above the first row, not counting blank ones
    width: int
    key: int
    values: list[int]  # a column for each dimension, or a single one of lists
    dim: int
    left_out: list[str]  # the names of other columns of decimals


def recognise(source: Source) -> bool:
    """Rows parted by white space are GloVe's, unless they have a header, lists or quoted keys."""
    if (layout := _find_layout(source)) is None:
        return False
    return not layout.separator.isspace() or layout.skip > 0 or len(layout.values) == 1 or _all_quoted(source)


def read(source: Source) -> Embeddings:
    if (layout := _find_layout(source)) is None or not 1 < layout.dim <= MAX_DIM:
        raise source.error(f"a table needs one column of keys, and 2 to {MAX_DIM:,} columns of numbers")
    if layout.left_out:
        warnings.warn(f"{source.path}: the columns {layout.left_out[:9]} are left out", stacklevel=2)
    above = re.match(_LINES % layout.skip, source.head)
    most, filler = source.limit or math.inf, f'{layout.separator}"'.encode()
    batches = lines.batched(source, above.end() if above else 0, most, filler)
    rows = Rows(layout.dim, 0, most, source.dtype)
    found = lines.read_rows(source, batches, rows, partial(_parse, layout, source))
    trimmed = [str(key).strip(" ") for key in found.keys]
    spaces_matter = not all(trimmed) or len(set(trimmed)) < len(set(found.keys))
    return found if spaces_matter else replace(found, keys=trimmed)


def _sample(source: Source) -> list[str]:
    whole = source.head.removeprefix(codecs.BOM_UTF8).split(lines.line_end(source))
    whole = whole[:-1] if len(source.head) == HEAD else whole
    return [line.decode("latin-1") for line in itertools.islice(filter(bytes.strip, whole), _SAMPLE)]


def _all_quoted(source: Source) -> bool:
    sample = _sample(source)
    return len(sample) > 1 and all(re.match(r'".+"\s', line) for line in sample)


def _find_layout(source: Source) -> _Layout | None:
    sample = _sample(source)
    ends_in_spaced_number = all(_SPACED_NUMBER.search(line[-80:]) for line in sample)
    for separator in filter(str.isspace, _SEPARATORS) if ends_in_spaced_number else _SEPARATORS:
        escape = "\\" if separator == " " else None  # as R's write.table has it
        try:
            rows = [next(csv.reader([line], delimiter=separator, escapechar=escape)) for line in sample]
        except csv.Error:
            continue
        if layout := _layout([[cell.strip() for cell in row] for row in rows], separator):
            in_quotes = any(line.count('"') % 2 for line in sample[: layout.skip])  # so it is no title
            return replace(layout, skip=0) if in_quotes else layout
    return None


def _layout(rows: list[list[str]], separator: str) -> _Layout | None:
    """Where the keys and values of these first rows are, if they are a table of vectors."""
    filled = [number for number, row in enumerate(rows) if sum(map(bool, row)) > 1]
    last = rows[filled[-1]] if filled else []
    wide = (
        row for row in filled if len(rows[row]) >= len(last) - 1 or any(map(_DECIMAL.fullmatch, rows[row]))
    )
    start = next(wide, None)  # below any title
    if start is None:
        return None
    header, *body = [rows[number] for number in filled if number >= start]
    width = max(map(len, body or [header]), key=[*map(len, body)].count)
    body = [row for row in body if len(row) == width]
    names = [""] * (width - len(header)) + header[:width]  # R names no column of row names
    has_header = bool(body) and not any(header[width:]) and _is_header(names, body)
    if not has_header:
        if separator.isspace() and start:
            return None
        body, names = [*body, *[header] * (len(header) == width)], [""] * width
    columns = list(zip(*body))
    if (key := _key_column(names, columns)) is None:
        return None
    lists = [index for index, column in enumerate(columns) if _LIST.fullmatch(column[0])]
    values = lists if len(lists) == 1 else _value_columns(names, columns, key)
    dim = len(columns[lists[0]][0][1:-1].replace(",", " ").split()) if len(lists) == 1 else len(values)
    if dim < 2:
        return None
    others = sorted(set(range(width)) - {key, *values})
    left_out = [names[index] for index in others if any(map(_DECIMAL.fullmatch, columns[index]))]
    return _Layout(separator, start + has_header, width, key, values, dim, left_out)


def _is_header(names: list[str], body: list[list[str]]) -> bool:
    """Whether a first row names the columns of numbers, or numbers them as pandas does."""
    above = [name for name, column in zip(names, zip(*body)) if name and _is_numeric(column)]
    if above and not any(_is_numeric((name,)) for name in above):
        return True
    numbers = [_number_in(name) or 0 for name in names if _is_number(name)]
    counting = sorted(numbers) in (list(range(len(numbers))), list(range(1, len(numbers) + 1)))
    titled = not names[0] or _KEY_NAMES.fullmatch(names[0]) is not None
    unlike_rows = len(numbers) > 2 and not any(cell.isdigit() for cell in body[0][-len(numbers) :])
    return counting and len(numbers) > 1 and (titled or unlike_rows)


def _key_column(names: list[str], columns: list[tuple[str, ...]]) -> int | None:
    """The only column of words, or the one that is named for keys, or else a first one of ids."""
    used = [index for index, column in enumerate(columns) if any(column)]
    words = [index for index in used if not _is_numeric(columns[index])]
    if used and not words and not all(map(_is_number, columns[used[0]])):  # a few words among numbers
        return used[0]
    ids = [index for index in used[:2] if _is_whole(columns[index])]
    named = [index for index in words or ids if _KEY_NAMES.fullmatch(names[index])]
    keys = named or words or [index for index in used[:1] if index in ids]
    return keys[0] if len(keys) == 1 else None


def _value_columns(names: list[str], columns: list[tuple[str, ...]], key: int) -> list[int]:
    """Those with numbered names, in that order. Without any, all those of numbers but row numbers."""
    first = 1 if _is_whole(columns[0]) and not names[0].isdigit() else 0
    others = [index for index in range(first, len(columns)) if index != key]
    numbered = {index: number for index in others if (number := _number_in(names[index])) is not None}
    numeric = [index for index in others if _is_numeric(columns[index])]
    if len(numbered.keys() & numeric) > 1:
        return sorted(numbered, key=numbered.__getitem__)
    return numeric


def _number_in(name: str) -> float | None:
    if _is_number(name):
        return float(name.replace(",", "."))
    return float(found[1]) if (found := _NUMBERED.fullmatch(name)) else None


def _is_whole(column: tuple[str, ...]) -> bool:
    return all(map(str.isdigit, column))


def _is_number(cell: str) -> bool:
    return lines.is_number(cell.encode("latin-1")) is not None


def _is_numeric(column: tuple[str, ...]) -> bool:
    """Whether half of its cells are numbers. The others are then errors, each with its place."""
    return 2 * sum(
        bool(_is_number(cell) or _DECIMAL.fullmatch(cell) or _LIST.fullmatch(cell)) for cell in column
    ) >= len(column)


def _parse(layout: _Layout, source: Source, batch: lines.Batch) -> lines.Parsed:
    import pyarrow as pa
    import pyarrow.compute as pc

    columns = _columns(batch, layout, source)
    keys = columns[layout.key].to_pylist()
    cells = pa.concat_arrays([columns[index] for index in layout.values])
    order = np.arange(len(cells)).reshape(-1, len(batch)).T.ravel()  # from column by column to row by row
    cells = cells.take(pa.Array.from_buffers(pa.int64(), len(order), [None, pa.py_buffer(order)]))
    if len(layout.values) == 1:
        fields, counts = decimals.split([cell.translate(_UNLIST) for cell in cells.to_pylist()])
        if (wrong := np.flatnonzero(counts != layout.dim)).size:
            problem = f"the row has {counts[wrong[0]]:,} values, where {layout.dim:,} are expected"
            raise source.error(problem, f"line {batch[wrong[0]][0]:,}")
    else:
        fields = pc.ascii_trim_whitespace(cells.view(pa.string()))
        fields = fields if layout.separator == "," else pc.replace_substring(fields, ",", ".")
    return keys, lines.parse_fields(fields, layout.dim, keys, batch, source)


def _columns(batch: lines.Batch, layout: _Layout, source: Source) -> list[Any]:
    """The cells of these lines, as an Arrow array of bytes for each column."""
    import pyarrow as pa
    from pyarrow import csv as arrow

    def parse(part: lines.Batch) -> Any:
        content = b"".join(line for _, line in part)
        reading = arrow.ReadOptions(use_threads=False, block_size=len(content) + 1, column_names=names)
        try:
            table = arrow.read_csv(pa.BufferReader(content), reading, parsing, converting)
        except pa.ArrowInvalid:
            return None
        return table if len(table) == len(part) else None

    names = list(map(str, range(layout.width)))
    parsing = arrow.ParseOptions(delimiter=layout.separator, escape_char=layout.separator == " " and "\\")
    converting = arrow.ConvertOptions(column_types=dict.fromkeys(names, pa.binary()))
    if (table := parse(batch)) is None:
        number = next((entry for entry in batch if parse([entry]) is None), batch[0])[0]
        problem = f"the row does not have {layout.width:,} cells, or a quotation mark in it is not closed"
        raise source.error(problem, f"line {number:,}")
    return [column.combine_chunks() for column in table.columns]
