"""The edges in a text file. Its first rows show the separator, the header and the columns."""

import csv
import itertools
import re
from collections.abc import Iterator

from firth.compression import plain_suffix
from firth.graphs.columns import NO_WEIGHT, Columns, named_ends, read_weight
from firth.graphs.graph import Edge
from firth.graphs.settings import WalkSettings
from firth.text.decoding import split_lines
from firth.text.tables import PARQUET_SUFFIXES

LONGEST_LINE = 100_000  # characters

_MOST_UNNAMED = 4  # columns: two nodes, a weight and a time. More would be a list of neighbours
_FIRST_ROWS, _TITLE_ROWS = 1000, 30
_OTHER_FORMATS = (".adjlist", ".dot", ".gexf", ".gml", ".graphml", ".gv", ".json", ".jsonl", ".mtx", ".net")
_REMARK = re.compile(r'\s#(\s[^"]*)?$')
_HASHTAG = re.compile(r"[#%]\w")
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_ATTRIBUTES = re.compile(r"\s(\{('.*)?\})$")  # as NetworkX writes them
_SPACED_WITH_COMMA = re.compile(r"[^\s,]+\s+[^\s,]+\s+(\d+,\d+|\{.*)")
_ANY_SEPARATOR = re.compile(r"[\s,;|]")
_PAIRED_NAMES = re.compile(
    r"([a-z_ ]{3,})[1a] \1[2b]|\D*[_ ]id \D*[_ ]id"
)  # gene_a and gene_b, or user_id and friend_id


def read_edge_list(name: str, blocks: Iterator[str], settings: WalkSettings) -> Iterator[Edge]:
    """The edges of one file, with nodes as they are spelt.

    Args:
        name: What messages call the file.
        blocks: Its text, cut anywhere.
        settings: `header` and `weighted` apply.
    """
    if plain_suffix(name) in _OTHER_FORMATS + PARQUET_SUFFIXES:
        raise ValueError(
            f"{name} is not an edge list in plain text. Read it with NetworkX, SciPy or pandas, "
            "and give the result to firth.walks"
        )
    lines = _lines(name, blocks)
    head = list(itertools.islice(lines, _FIRST_ROWS))
    separator = _find_separator([line for _, line in head])
    rows = [_split(line, separator) for _, line in head]
    above = _rows_above_edges(rows) if settings.header is None else int(settings.header)
    if above and rows and len(rows[above - 1]) > 1:
        width, columns = len(rows[above - 1]), Columns.named(rows[above - 1])
    else:
        width = next((len(row) for row in rows[above:] if len(row) > 1), 2)
        width, columns = min(width, _MOST_UNNAMED), Columns(weight=2 if width > 2 else None)
    if not settings.weighted:
        columns = columns._replace(weight=None)
    for number, line in itertools.chain(head[above:], lines):
        try:
            if len(row := _split(line, separator)) == 1 and _ANY_SEPARATOR.search(row[0]) and '"' not in line:
                _require_one_node(line, separator)
            yield _edge(row, width, columns)
        except ValueError as error:
            raise ValueError(f"{name}, line {number:,}: {error}") from None


def _lines(name: str, blocks: Iterator[str]) -> Iterator[tuple[int, str]]:
    """The lines that are neither empty nor comments, with their numbers."""
    doubtful, has_hashtags = 0, False
    for number, line in enumerate(split_lines(_with_short_lines(name, blocks)), 1):
        start = line.lstrip(" \t,;")
        if start.startswith(("#", "%")):
            doubtful = doubtful or (number if _HASHTAG.match(start) else 0)
        elif start.strip():
            if "#" in line:
                line = _REMARK.sub("", line)
                has_hashtags = has_hashtags or bool(re.search(r"[\s,;]#\w", line))
            yield number, line.strip(" ")
    if doubtful and has_hashtags:
        raise ValueError(
            f"{name}, line {doubtful:,} may be a comment or an edge, since some nodes start with #. "
            "Put a space after the # of a comment, and quotation marks around such a node"
        )


def _with_short_lines(name: str, blocks: Iterator[str]) -> Iterator[str]:
    unfinished = 0
    for block in blocks:
        lengths = list(map(len, block.split("\n")))
        lengths[0] += unfinished
        if max(lengths) > LONGEST_LINE:
            raise ValueError(f"{name} has a line of over {LONGEST_LINE:,} characters; put one edge on each")
        unfinished = lengths[-1]
        yield block


def _find_separator(lines: list[str]) -> str | None:
    """The first that parts most of the lines. None stands for any white space."""
    lines = [line for line in lines if _ANY_SEPARATOR.search(line)]
    for separator in "\t;, |":
        parted = [line for line in lines if separator in line]
        if separator == ",":
            parted = [line for line in parted if not _SPACED_WITH_COMMA.fullmatch(line)]
        if 2 * len(parted) > len(lines):
            is_space = separator == " " or (separator == "\t" and _tabs_are_padding(parted))
            return None if is_space else separator
    return None


def _tabs_are_padding(lines: list[str]) -> bool:
    """Tabs and spaces may be mixed or repeated, unless a name holds a space or a cell is empty."""
    has_spaces = any(" " in cell for line in lines for cell in _split(line, "\t"))
    return not has_spaces and len({len(line.split()) for line in lines}) == 1


def _split(line: str, separator: str | None) -> list[str]:
    """The cells, without padding and without the empty ones at the end."""
    if line.endswith("}") and (attributes := _ATTRIBUTES.search(line, max(line.rfind("{") - 1, 0))):
        return [*_split(line[: attributes.start()], separator), attributes[1]]
    if '"' in line:
        line = line if separator else line.replace("\t", " ")
        cells = next(csv.reader([line + "\n"], delimiter=separator or " ", skipinitialspace=True))
        if cells[-1].endswith("\n"):
            raise ValueError(f"a quotation mark is not closed in {line!r:.60}")
    else:
        cells = line.split(separator)
    cells = list(map(str.strip, cells))
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells or [""]


def _rows_above_edges(rows: list[list[str]]) -> int:
    """How many rows are titles or the header."""
    for place, row in enumerate(rows[:_TITLE_ROWS]):
        if len(row) > 1 and _is_header(row, rows[place + 1 :]):
            return place + 1
        if len(row) > 1 and any(len(earlier) == len(row) for earlier in rows[:place]):
            break
    # Names above nodes that are all numbers.
    named = [place for place, row in enumerate(rows) if not any(map(_NUMBER.fullmatch, row[:2]))]
    titles, body = len(named), rows[len(named) :]
    is_top = named == list(range(titles)) and titles <= _TITLE_ROWS
    is_numbered = all(_NUMBER.fullmatch(cell) for row in body for cell in row[:2] if cell)
    return titles if is_top and is_numbered and any(len(row) > 1 for row in body) else 0


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    """Whether `row` reads as the names of columns, and they are not also nodes."""
    nodes = {cell.casefold() for other in below for cell in other[:2]}
    names = [cell.casefold() for cell in row[:2]]
    if any(map(_NUMBER.fullmatch, row)):
        return False
    if below and len(below[0]) == len(row) > 2 and _NUMBER.fullmatch(below[0][-1]):  # a word above a weight
        return bool(named_ends(row)) or nodes.isdisjoint(names)
    if paired := _PAIRED_NAMES.fullmatch(" ".join(names)):
        return not any(node.startswith(paired[1] or tuple(names)) for node in nodes)
    return bool(named_ends(row)) and nodes.isdisjoint(names)


def _require_one_node(line: str, separator: str | None) -> None:
    if separator is None or separator not in line:
        parted = "spaces or tabs" if separator is None else repr(separator)
        raise ValueError(
            f"the other rows are parted by {parted}, but {line!r:.60} is not. "
            "If it is one node without an edge, put it in quotation marks"
        )


def _edge(row: list[str], width: int, columns: Columns) -> Edge:
    if len(row) == 1 and row[0]:
        return row[0], None, NO_WEIGHT
    if len(row) > width:
        raise ValueError(
            f"{len(row)} fields, where {width} were expected. Each row must hold one edge: two nodes, "
            "and a weight in all rows or in none. Other columns need a header"
        )
    row += [""] * (width - len(row))
    source, target = row[columns.source], row[columns.target]
    if not source or not target:
        raise ValueError("a node is missing")
    if columns.weight is None:
        return source, target, NO_WEIGHT
    if not row[columns.weight]:
        raise ValueError("the weight is missing; give each edge one, or add --no-weighted (weighted=False)")
    return source, target, read_weight(row[columns.weight])
