"""A log's columns, a batch of rows at a time, from a file or a data frame."""

import functools
import itertools
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from firth.settings import TextSettings
from firth.text import tables
from firth.text.chunks import batched
from firth.text.files import FileReader, OpenFile
from firth.text.json_records import read_records
from firth.text.sources import is_missing

ROWS = 1 << 20  # in a batch
_RECORDS = 1 << 16  # in a batch whose values are Python's objects
_CSV_BYTES = 1 << 22  # that Arrow parses at a time
_PADDED_QUOTE = re.compile(r' "(?<=[,;|\t ] ")')  # Arrow would keep the marks of `a, "b"`


class Batch(NamedTuple):
    name: str  # what messages call the file or frame
    columns: dict[str, Any]  # an Arrow array for each setting that names a column


def wanted_columns(settings: TextSettings) -> dict[str, str]:
    """The column that each of a log's settings names."""
    named = {"column": settings.column, "group": settings.group, "order": settings.order}
    return {setting: column for setting, column in named.items() if column is not None}


def of_frame(frame: Any, settings: TextSettings) -> Iterator[Batch]:
    """The rows of a pandas frame, or of anything that gives a stream of Arrow's batches."""
    name, wanted = f"the {type(frame).__name__}", wanted_columns(settings)
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):  # one odd column would stop Arrow's own import
        index = {str(n): frame.index.get_level_values(n) for n in frame.index.names if n and n not in frame}
        columns = index | {str(label): series for label, series in frame.items()}
        found = _find_all(name, [*map(str, frame.columns), *index], wanted)
        for start in range(0, len(frame), ROWS):
            parts = {setting: columns[label].array[start : start + ROWS] for setting, label in found.items()}
            yield Batch(name, {setting: _to_arrow(name, values) for setting, values in parts.items()})
        return
    if hasattr(frame, "collect_batches"):  # a lazy frame of Polars
        for part in frame.collect_batches():
            yield from of_frame(part, settings)
        return
    try:
        stream = pa.RecordBatchReader.from_stream(frame)
    except (TypeError, pa.ArrowInvalid):
        raise ValueError(
            f"with group, the corpus is a table's path, or a pandas, Polars or Arrow frame, not {name[4:]}"
        ) from None
    yield from _of_arrow(name, stream, _find_all(name, stream.schema.names, wanted))


def of_file(file: OpenFile, reader: FileReader, settings: TextSettings) -> Iterator[Batch]:
    """The rows of a Parquet, JSON or CSV file."""
    name, wanted = file.name, wanted_columns(settings)
    if file.is_parquet:
        with tables.open_parquet(name, file.stream) as parquet:
            found = _find_all(name, parquet.schema_arrow.names, wanted)
            parts = parquet.iter_batches(ROWS, columns=list(set(found.values())), use_threads=False)
            yield from _of_arrow(name, parts, found)
        return
    kind, blocks = tables.kind_of_table(name, reader.text(file))
    if kind == "json":
        yield from _of_records(name, read_records(name, blocks), wanted)
    elif kind == "csv":
        with tempfile.TemporaryDirectory(prefix="firth-") as folder:
            yield from _of_csv(name, blocks, Path(folder, "log"), settings)


def _find_all(name: str, names: Iterable[str], wanted: dict[str, str]) -> dict[str, str]:
    names, found = list(names), {}
    for setting, column in wanted.items():
        if (label := tables.find_name(names, column)) is None:
            raise ValueError(
                f"{name} has no column {column!r}, which --{setting} ({setting}=) names. "
                f"Its columns are {', '.join(map(repr, names)):.300}"
            )
        if names.count(label) > 1:
            raise ValueError(f"{name} has more than one column named {label!r}")
        found[setting] = label
    return found


def _of_arrow(name: str, parts: Iterable[Any], found: dict[str, str]) -> Iterator[Batch]:
    """Batches of about `ROWS`, however long the `parts` are."""
    columns = (part.select(list(found.values())) for part in parts)
    pieces = (part.slice(start, ROWS) for part in columns for start in range(0, len(part), ROWS))
    for run in batched(pieces, ROWS):
        yield Batch(name, dict(zip(found, pa.Table.from_batches(run).columns)))


def _to_arrow(name: str, values: Any) -> Any:
    """pandas' or Python's values. Those of mixed types, or too large for Arrow, become text."""
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    if any(isinstance(value, list | dict | tuple | set) for value in values):
        raise ValueError(f"{name} holds lists or records, where a log has one id or time in each cell")
    try:
        return pa.array(list(map(_as_text, values)), pa.large_string())
    except UnicodeError:
        raise ValueError(f"{name} holds half of a surrogate pair, which is no character") from None


def _as_text(value: Any) -> str | None:
    if is_missing(value):
        return None
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _of_records(name: str, records: Iterator[dict[str, Any]], wanted: dict[str, str]) -> Iterator[Batch]:
    """A record may leave out a field that is missing, but each must be among those of the first batch."""
    found = None
    while run := list(itertools.islice(records, _RECORDS)):
        found = found or _find_all(name, dict.fromkeys(itertools.chain.from_iterable(run)), wanted)
        values = {setting: [record.get(label) for record in run] for setting, label in found.items()}
        yield Batch(name, {setting: _to_arrow(name, column) for setting, column in values.items()})


def _of_csv(name: str, blocks: Iterator[str], copy: Path, settings: TextSettings) -> Iterator[Batch]:
    """Arrow reads a regular table, many times as fast as Python, whose reader takes over where it is not.

    Arrow reads ahead on threads of its own, so it gets a `copy` of the text as a plain file.
    """
    lines, ending, has_quotes, is_padded = 0, "", False, False
    with copy.open("w", encoding="utf-8", newline="") as file:
        for block in blocks:
            file.write(block)
            lines, ending = lines + block.count("\n"), block[-1:] or ending
            if '"' in block:
                has_quotes, is_padded = True, is_padded or bool(_PADDED_QUOTE.search(block))
    with copy.open(encoding="utf-8", newline="\n") as file:
        text = (line.removesuffix("\n") for line in file)
        layout, body = tables.csv_layout(name, text, settings.column, settings.quoting)
        found = _find_all(name, layout.header, wanted_columns(settings))
        done = 0
        if not is_padded:
            with suppress(pa.ArrowInvalid), _open_csv(copy, layout, found) as parts:
                for batch in map(_tidied, _of_arrow(name, parts, found)):
                    done += len(batch.columns["group"])
                    yield batch
                # If lines are left over, a stray quotation mark may have swallowed them.
                if not has_quotes or layout.titles + 1 + done >= lines + (ending != "\n"):
                    return
        places = [layout.header.index(label) for label in found.values()]
        cells = (
            [row[place].strip() if place < len(row) else "" for place in places]
            for row in tables.csv_rows(name, layout, body)
        )
        for run in batched(itertools.islice(filter(any, cells), done, None), _RECORDS):
            yield Batch(name, dict(zip(found, map(pa.array, zip(*run)))))


def _tidied(batch: Batch) -> Batch:
    """Without the spaces around cells, and without empty rows."""
    columns = {setting: compute.utf8_trim_whitespace(cells) for setting, cells in batch.columns.items()}
    is_filled = functools.reduce(compute.or_, (compute.not_equal(cells, "") for cells in columns.values()))
    return Batch(batch.name, {setting: cells.filter(is_filled) for setting, cells in columns.items()})


def _open_csv(path: Path, layout: tables.CsvLayout, found: dict[str, str]) -> Any:
    """Every cell is read as text, so that `007` stays as it is."""
    return arrow_csv.open_csv(
        str(path),
        arrow_csv.ReadOptions(
            use_threads=False,
            block_size=_CSV_BYTES,
            skip_rows=layout.titles + 1,
            column_names=layout.header,
        ),
        arrow_csv.ParseOptions(
            delimiter=layout.separator,
            quote_char='"' if layout.is_quoted else False,
            newlines_in_values=layout.is_quoted,
        ),
        arrow_csv.ConvertOptions(
            include_columns=list(set(found.values())), column_types=dict.fromkeys(found.values(), pa.string())
        ),
    )
