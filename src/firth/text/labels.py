"""Names for a model's ids, from a table such as a catalogue of products."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from firth.files import StrPath
from firth.settings import TextSettings
from firth.text import tables
from firth.text.decoding import split_lines
from firth.text.files import FileReader, OpenFile
from firth.text.folders import list_files
from firth.text.json_records import read_records
from firth.text.phrasebook import Key
from firth.text.sources import is_missing

Row = Sequence[Any]

_SEPARATORS = "\t,;|"
_FIRST_LINES = 1000  # lines that show the separator
_HEADINGS = "title", "name", "label", "description"  # of a column of names, the likeliest first


def read_labels(table: StrPath, keys: Iterable[Key]) -> dict[Key, str]:
    """The name of each of the `keys` that a CSV, TSV, JSON or Parquet file lists.

    The ids are the column that holds most of the keys. The names are the column that is headed so, or else
    the first other one that holds letters.
    """
    spellings = {str(key): key for key in keys}
    reader = FileReader(list_files(table), TextSettings(encoding="auto"))
    rows = [list(map(_as_text, row)) for row in reader.read_all(lambda file: _rows(file, reader))]
    columns = list(itertools.zip_longest(*rows, fillvalue=""))
    ids = max(columns, key=lambda column: len(spellings.keys() & column), default=())
    others = [column for column in columns if column is not ids and any(column)]
    if not others or spellings.keys().isdisjoint(ids):
        raise ValueError(
            f"{table} names none of the model's ids, such as {next(iter(spellings), '')!r}; "
            "labels are a table with a column of ids and a column of names"
        )
    first = next(place for place, cell in enumerate(ids) if cell in spellings)
    names = min(others, key=lambda column: _unlikeliness(column[first - 1] if first else "", column[first:]))
    return {spellings[cell]: name for cell, name in zip(ids, names) if cell in spellings and name}


def labelled(key: Key, labels: dict[Key, str]) -> Key:
    """`Whole milk (1029743)`, or the bare key if it has no name. Two items may share a name."""
    return f"{labels[key]} ({key})" if key in labels else key


def _unlikeliness(heading: str, cells: Sequence[str]) -> tuple[bool, ...]:
    """Sorts columns: those with just such a heading, those whose heading ends so, and those with letters."""
    heading = heading.casefold()
    has_letters = any(re.search(r"[^\W\d]", cell) for cell in cells)
    return heading not in _HEADINGS, *(not heading.endswith(word) for word in _HEADINGS), not has_letters


def _as_text(cell: Any) -> str:
    """pandas makes floats of whole numbers as soon as one of them is missing."""
    return "" if is_missing(cell) else re.sub(r"^(\d+)\.0$", r"\1", str(cell).strip())


def _rows(file: OpenFile, reader: FileReader) -> Iterator[Row]:
    """All rows, with the header if there is one."""
    if file.is_parquet:
        with tables.open_parquet(file.name, file.stream) as parquet:
            return _record_rows(parquet.read().to_pylist())
    kind, blocks = tables.kind_of_table(file.name, reader.text(file))
    if kind == "json":
        return _record_rows(list(read_records(file.name, blocks)))
    return _csv_rows(file.name, list(split_lines(blocks)))


def _record_rows(records: list[dict[str, Any]]) -> Iterator[Row]:
    header = list(dict.fromkeys(itertools.chain.from_iterable(records)))
    return itertools.chain([header], (list(map(record.get, header)) for record in records))


def _csv_rows(name: str, lines: list[str]) -> Iterator[Row]:
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in line for line in lines[:_FIRST_LINES]))
    rows = csv.reader((line + "\n" for line in lines), delimiter=separator, strict=True)
    try:
        yield from rows
    except csv.Error as error:
        raise ValueError(f"{name}, line {rows.line_num:,}: {error}") from None
