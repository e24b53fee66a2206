"""Evaluation sets, read as their publishers ship them. A file's content shows its layout."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from firth.compression import decompressing
from firth.files import StrPath
from firth.remote import is_address, local_copy
from firth.vectors.cells import SAMPLE, Row, is_number, split_rows

_LARGEST = 100_000_000  # bytes
_PAIR, _QUESTION = "two words and a rating", "the four words of an analogy"
_DECIMAL = re.compile(r"\d+[.,]\d+")
_BAD_RATING = re.compile(r"nan|n/?a|null|none|[-+]?inf(inity)?|[-?]|#.+|.*\d[.,．]\d+\D*", re.IGNORECASE)
_WORD_HEADING = re.compile(r"(word|verb|term)[ _-]?[12ab]", re.IGNORECASE)
_MEAN_HEADING = re.compile(r"mean|average|avg|gold", re.IGNORECASE)
_RATER_HEADING = re.compile(r"\D*\d\d?")
_SCORE_HEADING = re.compile(r"score|sim|related|rating|human", re.IGNORECASE)
_QUESTION_HEADINGS = [  # of the four words, without case, spaces or underscores
    *(("word1", "word2", "word3", last) for last in ("word4", "target", "answer", "expected")),
    ("w1", "w2", "w3", "w4"),
    ("a", "b", "c", "d"),
    *(("a", f"a{mark}", "b", f"b{mark}") for mark in "*'’′"),
]
_THIRD_WORD_HEADING = re.compile(r"(word|verb|term)[ _-]?3|word[ _-]c", re.IGNORECASE)
_SECTION_HEADING = re.compile(r"section|category|type|group|relation|class", re.IGNORECASE)
_PART_OF_SPEECH = re.compile(r"[a-z]|noun|verb|adj(ective)?|adv(erb)?|(nn|vb|jj|rb)[a-z]?", re.IGNORECASE)
_LETTER = re.compile("[A-Za-z]")
_TAGGED = re.compile(r".+-[nvjar]")  # MEN's parts of speech: sun-n


@dataclass(frozen=True)
class PairSet:
    """Pairs of words, with how alike people find them."""

    name: str
    pairs: Sequence[tuple[str, ...]]  # two words each
    ratings: Sequence[float]


@dataclass(frozen=True)
class AnalogySet:
    """Analogy questions, with their answers."""

    name: str
    questions: Sequence[tuple[str, ...]]  # a is to b as c is to d
    sections: Sequence[str]  # of each question; empty where the file has none


EvaluationSet = PairSet | AnalogySet


def read_sets(sources: StrPath | EvaluationSet | Iterable[StrPath | EvaluationSet]) -> list[EvaluationSet]:
    """The sets in `sources`, files or folders. Each is named by its stem, or its path where stems clash."""
    items: list[Path | EvaluationSet] = []
    for source in [sources] if isinstance(sources, str) or not isinstance(sources, Iterable) else sources:
        items += [source] if isinstance(source, EvaluationSet) else _sets_at(source)
    stems = Counter(item.stem for item in items if isinstance(item, Path))
    return [
        read_set(item, None if stems[item.stem] == 1 else str(item)) if isinstance(item, Path) else item
        for item in items
    ]


def read_set(path: StrPath, name: str | None = None) -> EvaluationSet:
    """The rated word pairs or the analogy questions in `path`, called `name` or else by its stem."""
    with Path(path).open("rb") as raw, decompressing(raw, path) as stream:
        content = stream.read(_LARGEST + 1)
    try:
        if len(content) > _LARGEST:
            raise ValueError("an evaluation set holds at most 100 MB; is this a model or a corpus?")
        return _parse(name or Path(path).stem, split_rows(content.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise ValueError(f"{path}: an evaluation set must be UTF-8 text, and this is not") from None
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


def _sets_at(source: StrPath) -> Sequence[Path | EvaluationSet]:
    """The files at a path. Those at an address are read at once, while their copies last."""
    with local_copy(source) as path:
        return read_sets(path) if is_address(source) else _files(path)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
    if not files:
        raise ValueError(f"{path}: this folder holds no files")
    return files


def _parse(name: str, rows: list[Row]) -> EvaluationSet:
    sample = rows[:SAMPLE]
    numbers: list[int] = []
    words: list[int] = []
    for column in range(max((len(row.cells) for row in sample), default=0)):
        filled = [row[column] for row in sample if row[column]]
        if 2 * len(filled) >= len(sample):
            (numbers if 2 * sum(map(is_number, filled)) >= len(filled) else words).append(column)
    if analogies := _headed_analogies(name, rows, words, numbers):
        return analogies
    if len(words) >= 4 and _holds_analogies(rows, words, numbers):
        return _analogies(name, rows, words, numbers)
    if header := next((row for row in rows[:10] if _names_third_word(row)), None):
        raise header.error("a header that names the four words of an analogy, above as many columns")
    if len(words) >= 2 and numbers[:1] == [0] and len(numbers) > 1:
        numbers = numbers[1:]  # the first column numbers the rows
    if len(words) < 2 and sorted(words + numbers) == [0, 1, 2]:  # keys that are numbers themselves
        words, numbers = [0, 1], numbers[-1:] if 2 in numbers else []
    if len(words) < 2 or not numbers:
        raise ValueError("expected two words and a rating on each line, or the four words of an analogy")
    return _pairs(name, rows, words, numbers)


def _holds_analogies(rows: list[Row], words: list[int], numbers: list[int]) -> bool:
    """Beside four or more columns of text, a number is either a question's section or a pair's rating."""
    if not numbers:
        return len(words) <= 5
    header = _header(rows, numbers[-1])
    if _names_third_word(header):
        return True
    if any(_SCORE_HEADING.search(header[c]) or _MEAN_HEADING.search(header[c]) for c in numbers):
        return False
    if numbers[-1] < words[0] or _SECTION_HEADING.search(header[numbers[-1]]):
        return True
    data = [row for row in rows if is_number(row[numbers[-1]])]
    if _names_words(header) or any(_holds_tags(data, column) for column in words):
        return False
    # Sets of analogies ask each pair of words on both sides.
    left, right = ({(row[a], row[b]) for row in data} for a, b in (words[-4:-2], words[-2:]))
    if any(_DECIMAL.search(_section_name(row[column])) for row in data for column in numbers):
        return 2 * len(left & right) > len(right)
    if left.isdisjoint(right):
        raise ValueError(
            f"line {data[0].line}: the number may be a rating or the section of an analogy; "
            "add a header that calls its column score or section"
        )
    return True


def _header(rows: list[Row], column: int) -> Row:
    """The row above the first number of `column`, or an empty one."""
    start = next(i for i, row in enumerate(rows) if is_number(row[column]))
    return rows[start - 1] if start else Row(0, "", [])


def _pairs(name: str, rows: list[Row], words: list[int], numbers: list[int]) -> PairSet:
    header, rows = _split_header(rows, numbers[0])
    named = [column for column in words if _WORD_HEADING.fullmatch(header[column])]
    named.sort(key=lambda column: header[column].lower()[-1])
    untagged = [column for column in words if not _holds_tags(rows, column)]
    first, second = next(columns for columns in (named, untagged, words) if len(columns) >= 2)[:2]
    scores = _score_columns(header, [column for column in numbers if column > max(first, second)] or numbers)
    pairs, ratings = [], []
    for row in rows:
        given = list(filter(None, row.cells[scores]))
        if row.cells == header.cells or not (row[first] or row[second] or given):
            continue
        if not (row[first] and row[second] and given and all(map(is_number, given))):
            raise row.error(_PAIR)
        if scores.stop == len(header.cells) < len(row.cells) and row.cells[-1].isdecimal():
            raise row.error(
                f"the header's {len(header.cells)} columns (write a rating's decimals after a point)"
            )
        pairs.append((row[first], row[second]))
        ratings.append(fmean(float(cell.replace(",", ".")) for cell in given))
    if not pairs:
        raise ValueError("there is a header, but no pair below it")
    if all(_TAGGED.fullmatch(word.lower()) for pair in pairs for word in pair):
        pairs = [(a[:-2], b[:-2]) for a, b in pairs]
    return PairSet(name, pairs, ratings)


def _split_header(rows: list[Row], column: int) -> tuple[Row, list[Row]]:
    """The header, if any, and the data, which begins where `column` holds a rating, even a bad one."""
    start = next(
        i for i, row in enumerate(rows) if is_number(row[column]) or _BAD_RATING.fullmatch(row[column])
    )
    if named := next((i + 1 for i, row in enumerate(rows[: start + 1]) if _names_words(row)), 0):
        start = named
    elif start and (not (above := rows[start - 1])[column] or any(map(_DECIMAL.fullmatch, above.cells))):
        _refuse_if_data(above, 2, _PAIR)
    return rows[start - 1] if start else Row(0, "", []), rows[start:]


def _refuse_if_data(row: Row, cells: int, expected: str) -> None:
    """A line just above the data, with so many cells, may be data with one too few, or part of a row."""
    has_open_quote = row[0].startswith('"') and "".join(row.cells).count('"') % 2
    if has_open_quote or (row.has_separator and sum(map(bool, row.cells)) >= cells):
        raise row.error(f"{expected} (if this is a title, start it with #)")


def _score_columns(header: Row, numbers: list[int]) -> slice:
    """The column of the mean rating, or every rater's where the file gives no mean."""
    means = [column for column in numbers if _MEAN_HEADING.search(header[column])]
    if not means and len(numbers) > 1 and all(_RATER_HEADING.fullmatch(header[column]) for column in numbers):
        return slice(numbers[0], None)
    scores = [column for column in numbers if _SCORE_HEADING.search(header[column])]
    column = (means or scores or numbers)[0]
    return slice(column, column + 1)


def _headed_analogies(name: str, rows: list[Row], words: list[int], numbers: list[int]) -> AnalogySet | None:
    """The questions below a header that names their four words, in whatever order. None if there is none."""
    for (place, header), expected in itertools.product(enumerate(rows[:10]), _QUESTION_HEADINGS):
        headings = [re.sub(r"[ _-]", "", cell.lower()) for cell in header.cells]
        if header.section or not set(expected) <= set(headings):
            continue
        columns = list(map(headings.index, expected))
        # Letters may also head the columns of four raters, or be the words of a question.
        has_letters = all(_LETTER.fullmatch(rows[-1][column]) for column in columns)
        if expected[0] != "a" or (set(columns) <= set(words) and not has_letters):
            others = [column for column in words + numbers if column not in columns]
            labels = [column for column in others if _SECTION_HEADING.search(header[column])]
            labels = labels or [column for column in others if column in words]
            widths = range(max(columns + labels) + 1, len(headings) + 1)
            return _questions(name, rows[place + 1 :], columns, labels, numbers, widths)
    return None


def _analogies(name: str, rows: list[Row], words: list[int], numbers: list[int]) -> AnalogySet:
    """The questions in four columns of `words`. Of five, the one with the fewest values is the section."""
    if len(words) > 5:
        raise ValueError(
            f"nothing shows which of {len(words)} columns of text hold the words; "
            "add a header that calls them word1 to word4, or word1, word2 and score"
        )
    width = max(words + numbers) + 1
    if headers := [i for i, row in enumerate(rows[:10]) if _names_words(row)]:
        start = headers[0] + 1
    elif numbers and (header := _header(rows, numbers[-1]))[numbers[-1]]:
        start = rows.index(header) + 1
    else:
        start = next(i for i, row in enumerate(rows) if row.section or row[width - 1])
        if start and not rows[start].section:
            _refuse_if_data(rows[start - 1], width - 1, _QUESTION)
    labels = [_fewest_values(rows[start:], words)] if len(words) == 5 else []
    columns = [column for column in words if column not in labels]
    return _questions(name, rows[start:], columns, labels, numbers, range(width, width + 1))


def _questions(
    name: str, rows: list[Row], columns: list[int], labels: list[int], numbers: list[int], widths: range
) -> AnalogySet:
    """The words in `columns`, with sections from one of the columns `labels`, or else of `numbers`."""
    if not rows:
        raise ValueError("there is a header, but no question below it")
    for row in rows:
        if len(row.cells) not in widths or not all(row[column] for column in columns):
            raise row.error(_QUESTION)
    sections = [row.section for row in rows]
    if not labels and not any(sections):
        labels = [column for column in numbers if column not in columns and _numbers_sections(rows, column)]
    if labels:
        label = _fewest_values(rows, labels)
        sections = [_section_name(row[label]) for row in rows]
    return AnalogySet(name, [tuple(row[column] for column in columns) for row in rows], sections)


def _fewest_values(rows: list[Row], columns: list[int]) -> int:
    return min(columns, key=lambda column: len({row[column] for row in rows}))


def _numbers_sections(rows: list[Row], column: int) -> bool:
    """Numbers that never repeat count the rows, and those with decimals are weights."""
    values = {_section_name(row[column]) for row in rows}
    return len(values) < len(rows) and all(map(str.isdecimal, values))


def _section_name(cell: str) -> str:
    """A spreadsheet may have written section 1 as 1.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell)


def _names_third_word(row: Row) -> bool:
    return any(map(_THIRD_WORD_HEADING.fullmatch, row.cells)) and not any(map(is_number, row.cells))


def _names_words(row: Row) -> bool:
    return sum(bool(_WORD_HEADING.fullmatch(cell)) for cell in row.cells) >= 2


def _holds_tags(rows: list[Row], column: int) -> bool:
    return all(_PART_OF_SPEECH.fullmatch(row[column]) for row in rows)
