"""What a corpus may be: files, folders, standard input, a column of a table, or any iterable."""

import itertools
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Set
from statistics import mode
from typing import Any

from firth.progress import Progress, Report
from firth.remote import is_address
from firth.settings import TextSettings
from firth.text.chunks import batched
from firth.text.files import FileReader
from firth.text.folders import list_files
from firth.text.wrapping import Wrapping, unwrap

Source = str | os.PathLike[str] | Iterable[Any]

# How programs write a missing value. Among ids that are not all numbers, these are ids like any other.
MISSING = ("NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N")

_TEXTS_AT_A_TIME = 1 << 18  # characters
_ID = re.compile(r"[\w.:/#@-]{0,64}", re.ASCII)
_FIRST_CELLS, _FEWEST_NAMES, _LONGEST_NAME = 100_000, 10, 200


class SourceReader:
    """One pass over a source, which holds either texts or token lists. `holds_texts` says which.

    Args:
        source: A path, a list of paths, or an iterable of texts or token lists.
        settings: How its files are read.
        report: Is told how far the pass has come.
    """

    def __init__(self, source: Source, settings: TextSettings, report: Report) -> None:
        self._settings, self._report = settings, report
        files = list_files(source)
        if not files:
            _refuse_mistakes(source)
            first, source = _peek(plain_rows(source))
            if isinstance(first, os.PathLike):  # such as the result of Path.glob, whose order is arbitrary
                files = list_files(sorted(source))
        self._files = FileReader(files, settings, report)
        self._is_plain_text = bool(files) and settings.column is None
        self._rows: Iterator[Any] = self._files.rows() if files else source  # type: ignore[assignment]
        first, self._rows = (None, self._rows) if self._is_plain_text else _peek(self._rows)
        self.holds_texts = first is None or isinstance(first, str)
        if files and settings.column is not None and self.holds_texts:
            self._rows = self._watching_ids(_noting_names(self._rows, settings.column))
        self.holds_single_ids = False  # known once all is read

    def rows(self) -> Iterator[Any]:
        """Each line, table row or item: a text or a token list. A missing value is an empty one."""
        return map(_as_text if self.holds_texts else as_tokens, self._rows)

    def blocks(self) -> Iterator[str]:
        """All the texts end to end, in blocks that are cut anywhere. A line feed follows each text."""
        if self._is_plain_text:
            return self._files.blocks()
        if self._settings.unwrap:
            return unwrap(self._joined_texts("\n\n"), Wrapping())
        return self._joined_texts("\n")

    def report(self, count: int, unit: str) -> None:
        """Report progress, with `count` of `unit` (such as "tokens") read so far."""
        total = self._files.total or None
        self._report(Progress("reading", self._files.done if total else count, total, f"{count:,} {unit}"))

    def _watching_ids(self, cells: Iterator[Any]) -> Iterator[Any]:
        has_ids = False
        for cell in cells:
            yield cell
            if cell and not (has_ids := isinstance(cell, str) and bool(_ID.fullmatch(cell.strip()))):
                yield from cells
                return
        self.holds_single_ids = has_ids

    def _joined_texts(self, separator: str) -> Iterator[str]:
        for texts in batched(self.rows(), _TEXTS_AT_A_TIME):
            yield separator.join([*texts, ""]).replace("\r\n", "\n").replace("\r", "\n")


def _noting_names(cells: Iterator[Any], column: str) -> Iterator[Any]:
    """The `cells`, with a note if they are short and mostly repeats, as the names of a log's items are."""
    names = []
    for cell in itertools.islice(cells, _FIRST_CELLS):
        yield cell
        if cell and (not isinstance(cell, str) or len(cell) > _LONGEST_NAME):
            break
        if cell:
            names.append(cell.strip())
    else:
        if _FEWEST_NAMES <= len(set(names)) < len(names) / 2 and not all(map(_ID.fullmatch, names)):
            warnings.warn(
                f"most rows of the column {column!r} repeat another, such as {mode(names)!r:.60}, and each "
                "is read as a sentence. If each is one item, name the column of users, sessions or baskets "
                "with --group (group=)",
                stacklevel=1,
            )
    yield from cells


def is_frame(source: Any) -> bool:
    """Whether `source` is a table in memory."""
    return any(
        hasattr(source, name) for name in ("collect_schema", "columns", "column_names", "read_next_batch")
    )


def plain_rows(rows: Any) -> Iterator[Any]:
    """The items of `rows` as Python objects. Arrow's arrays would yield scalars of their own."""
    return (row.as_py() for row in rows) if hasattr(rows, "to_pylist") else iter(rows)


def as_tokens(row: Any) -> list[Any]:
    """`row`, a sentence that is given as tokens, as a list. A missing value is an empty one."""
    if type(row) is list:
        return row
    if is_missing(row):
        return []
    tokens = row.tolist() if hasattr(row, "tolist") else row  # Python's integers hash faster than NumPy's
    if isinstance(tokens, str | bytes | Mapping) or not isinstance(tokens, Iterable):
        raise _bad_row(tokens, "token lists")
    return tokens if type(tokens) is list else list(tokens)


def _as_text(row: Any) -> str:
    if isinstance(row, str):
        return row
    if is_missing(row):
        return ""
    raise _bad_row(row, "texts")


def is_missing(row: Any) -> bool:
    """Whether a row or a cell is None, NaN, or one of pandas' own marks."""
    return (
        row is None or (isinstance(row, float) and row != row) or type(row).__name__ in ("NAType", "NaTType")
    )


def _bad_row(row: Any, among: str) -> ValueError:
    if isinstance(row, bytes):
        fix = "decode bytes first, or open the file as text"
    elif isinstance(row, int):
        fix = "a flat list of tokens is one sentence, so pass [tokens]; for a log, pass the table with group="
    elif isinstance(row, Mapping):
        fix = "take the text out of each record"
    else:
        fix = f"this one began with {among}"
    return ValueError(
        f"a corpus holds texts or token lists, but one item is {type(row).__name__}, {row!r:.60}; {fix}"
    )


def _peek(rows: Iterable[Any]) -> tuple[Any, Iterator[Any]]:
    """The first row that is not missing, and all the rows."""
    rows, missing = iter(rows), 0
    for row in rows:
        if not is_missing(row):
            return row, itertools.chain(itertools.repeat(None, missing), [row], rows)
        missing += 1
    return None, itertools.repeat(None, missing)


def _refuse_mistakes(source: Any) -> None:
    kind = type(source).__name__
    if hasattr(source, "is_directed") or hasattr(source, "tocsr"):
        raise ValueError(f"a {kind} is not a corpus; to train on a graph, pass firth.walks(graph)")
    if is_frame(source):
        raise ValueError(
            f"a whole {kind} is not a corpus; pass its column of texts, such as table['text'], "
            "or for a log name its items with column= and whose they are with group="
        )
    if isinstance(source, bytes | Mapping) or not isinstance(source, Iterable):
        raise ValueError(
            f"a corpus is a path, a list of Paths, or an iterable of texts or token lists, not {kind}"
        )
    if (
        isinstance(source, list | tuple | Set)
        and source
        and all(isinstance(text, str) and os.path.isfile(text) for text in source)  # noqa: PTH113
    ):
        raise ValueError(
            "these strings all name files, but a string in a list is taken as a text; "
            "to read the files, pass [Path(name) for name in names]"
        )
    if isinstance(source, list | tuple) and source and all(is_address(t) and " " not in t for t in source):
        raise ValueError(
            "these strings are all addresses, but a string in a list is taken as a text; "
            "to read the files, pass [firth.remote.Address(name) for name in names]"
        )
