"""One column of a JSON, JSON Lines, CSV, TSV or Parquet file."""

import csv
import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, Literal, NamedTuple

from firth.compression import plain_suffix
from firth.text.decoding import peek_text, split_lines
from firth.text.json_records import read_records

_JSON = (".json", ".jsonl", ".ndjson")
PARQUET_SUFFIXES = (".parquet", ".pq")
SUFFIXES = (".csv", ".tsv", *_JSON, *PARQUET_SUFFIXES)
PARQUET_SIGNATURE = b"PAR1\x15"  # the magic number, and the tag that starts a page's header

_SEPARATORS = ",\t;|"
_FIRST_LINES = 1000  # lines that show how a file is laid out
_FIRST_CHARACTERS = 1 << 16  # that tell JSON from CSV
_TITLE_ROWS = 30
_LONGEST_FIELD = 2**31 - 1
_NO_QUOTING = (
    "If the file has no quoting, and the marks are part of its texts, add --no-quoting (quoting=False)"
)


def read_parquet(name: str, stream: BinaryIO, column: str | None) -> Iterator[Any]:
    """Each row's text or list of tokens. A missing value is None.

    Args:
        name: What messages call the file.
        stream: Its bytes.
        column: The column to read. None is an error that lists the columns.
    """
    with open_parquet(name, stream) as file:
        if (found := find_name(file.schema_arrow.names, column)) is None:
            raise _no_column(name, column, file.schema_arrow.names)
        for batch in file.iter_batches(1024, columns=[found], use_threads=False):
            yield from _cells(name, found, batch.column(0).to_pylist())


@contextmanager
def open_parquet(name: str, stream: BinaryIO) -> Iterator[Any]:
    """Arrow's reader of the file. Its errors become ones that give the file's `name`."""
    import pyarrow as pa
    from pyarrow import parquet

    if not stream.seekable():
        raise ValueError(
            f"{name} is Parquet, which cannot be read as a stream; give the path of the plain file"
        )
    try:
        with parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise ValueError(f"{name} cannot be read as Parquet: {error}") from None


def read_text_table(
    name: str, blocks: Iterator[str], column: str | None, quoting: bool | None
) -> Iterator[Any]:
    """Each row's text or list of tokens, from JSON or CSV. A missing value is None.

    Args:
        name: The file's name. Without a known suffix, its first characters tell JSON from CSV.
        blocks: Its text, cut anywhere.
        column: The column to read. None is an error that lists the columns.
        quoting: The setting of that name.
    """
    kind, blocks = kind_of_table(name, blocks)
    if kind == "json":
        yield from _cells(name, column, _json_column(name, read_records(name, blocks), column))
    elif kind == "csv":
        yield from _csv_column(name, split_lines(blocks), column, quoting)


def kind_of_table(name: str, blocks: Iterator[str]) -> tuple[Literal["json", "csv", "empty"], Iterator[str]]:
    """What a file's text holds, and all of its `blocks`."""
    start, blocks = peek_text(blocks, _FIRST_CHARACTERS)
    if not start.strip() and len(start) < _FIRST_CHARACTERS:
        return "empty", blocks
    suffix = plain_suffix(name)
    is_json = suffix in _JSON or (suffix not in SUFFIXES and start.lstrip(" \t\n[").startswith("{"))
    return "json" if is_json else "csv", blocks


def _cells(name: str, column: str | None, values: Iterable[Any]) -> Iterator[Any]:
    for value in values:
        if value is None or isinstance(value, str | list | bytes):
            yield value
        elif isinstance(value, dict):
            raise ValueError(f"{name}: the column {column!r} holds records, not texts or lists of tokens")
        else:
            yield str(value) if value == value else None  # NaN is how pandas marks a missing text


def find_name(names: Iterable[str], column: str | None) -> str | None:
    """The name that `column` means: itself, or else the only one that differs in case or padding."""
    if column is None or column in names:
        return column
    close = [name for name in names if name.strip().casefold() == column.strip().casefold()]
    return close[0] if len(close) == 1 else None


def _no_column(name: str, column: str | None, names: Iterable[str]) -> ValueError:
    problem = "is a table" if column is None else f"has no column {column!r}"
    graph = ". An edge list takes --graph (firth.walks)" if column is None else ""
    return ValueError(
        f"{name} {problem}; name the column of texts or items with --column (column= in Python). "
        f"Its columns are {', '.join(map(repr, names)):.300}{graph}"
    )


def _json_column(name: str, records: Iterable[dict[str, Any]], column: str | None) -> Iterator[Any]:
    names: dict[str, None] = {}
    found = False
    for number, record in enumerate(records, 1):
        key = find_name(record, column)
        found = found or key is not None
        if not found:
            names |= dict.fromkeys(record)
            if column is None or number >= _FIRST_LINES:
                break
        yield None if key is None else record[key]
    if not found:
        raise _no_column(name, column, names)


class CsvLayout(NamedTuple):
    titles: int  # lines above the header
    separator: str
    header: list[str]
    is_quoted: bool
    is_unsure: bool  # whether `is_quoted` is a guess


def csv_layout(
    name: str, lines: Iterator[str], column: str | None, quoting: bool | None
) -> tuple[CsvLayout, Iterator[str]]:
    """How a table that has this `column` is laid out, and its `lines` below the header."""
    csv.field_size_limit(_LONGEST_FIELD)
    head = list(itertools.islice(lines, _FIRST_LINES))
    titles, separator, header = _find_header(name, head, column)
    body = head[titles + 1 :]
    # Tab-separated files often have no quoting, and their quotation marks are then part of the text.
    is_unsure = quoting is None and (separator == "\t" or (len(header) == 1 and plain_suffix(name) == ".tsv"))
    is_quoted = _is_quoted(body) if is_unsure else quoting is not False
    return CsvLayout(titles, separator, header, is_quoted, is_unsure), itertools.chain(body, lines)


def _csv_column(name: str, lines: Iterator[str], column: str | None, quoting: bool | None) -> Iterator[str]:
    layout, body = csv_layout(name, lines, column, quoting)
    place = layout.header.index(find_name(layout.header, column) or "")
    return (row[place] if place < len(row) else "" for row in csv_rows(name, layout, body))


def csv_rows(name: str, layout: CsvLayout, body: Iterator[str]) -> Iterator[list[str]]:
    """The fields of each row. Quotation marks that are out of place are an error that gives the line."""
    titles, separator, header, is_quoted, is_unsure = layout
    rows = csv.reader(
        (line + "\n" for line in body),
        delimiter=separator if len(header) > 1 else "\x1f",  # a lone column holds its whole line
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        strict=True,
        skipinitialspace=True,
    )
    done = 0  # lines before the current row
    try:
        for row in rows:
            if is_unsure and rows.line_num > done + 1 and _could_be_rows(row, len(header)):
                raise ValueError(
                    f"{name}, lines {titles + done + 2:,} to {titles + rows.line_num + 1:,}: quotation marks "
                    f"make these one row, but each could be its own. {_NO_QUOTING}; or else --quoting"
                )
            if any(map(str.strip, row[len(header) :])):
                raise csv.Error(f"{len(row)} fields under a header of {len(header)}")
            if row or len(header) == 1:
                yield row
            done = rows.line_num
    except csv.Error as error:
        advice = _NO_QUOTING if is_quoted else "If the file has such quoting, add --quoting (quoting=True)"
        raise ValueError(
            f"{name}, line {titles + done + 2:,}: {error}. A text that holds {separator!r} or a quotation "
            f"mark must be in quotation marks, with its own marks doubled. {advice}"
        ) from None


def _could_be_rows(row: list[str], columns: int) -> bool:
    """Whether each line of a tab-separated row has the fields of a whole row."""
    lines = "\t".join(row).split("\n")
    return all(line.count("\t") >= columns - 1 for line in lines if line)


def _find_header(name: str, head: list[str], column: str | None) -> tuple[int, str, list[str]]:
    """The first line that names `column` under some separator: its place, that separator and its fields."""
    names = head[:1]
    above = dict.fromkeys(_SEPARATORS, 0)
    for place, line in enumerate(head[:_TITLE_ROWS]):
        for separator in _SEPARATORS:
            fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            filled = sum(map(bool, fields))
            # Under a row as full as itself, a line is data that happens to hold the name.
            if find_name(fields, column) is not None and above[separator] < max(filled, 2):
                return place, separator, fields
            above[separator] = filled
            names = fields if len(names) < 2 <= filled else names
    raise _no_column(name, column, names)


def _is_quoted(lines: list[str]) -> bool:
    rows = csv.reader((line + "\n" for line in lines), delimiter="\t", strict=True)
    try:
        list(rows)
    except csv.Error:
        # The first lines of a long file may stop inside a quotation.
        return rows.line_num == len(lines) >= _FIRST_LINES - _TITLE_ROWS
    return True
