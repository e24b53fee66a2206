"""The text of an evaluation set as rows of cells, whatever separates them."""

import csv
import io
import re
from dataclasses import dataclass

SAMPLE = 200  # lines that decide the layout

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?")


@dataclass(frozen=True)
class Row:
    """One line. A cell past its end is empty."""

    line: int
    section: str
    cells: list[str]
    has_separator: bool = True  # a title seldom has

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def error(self, expected: str) -> ValueError:
        return ValueError(f"line {self.line}: expected {expected}, but found {self.cells!r:.120}")


def split_rows(text: str) -> list[Row]:
    """The lines as cells, without comments and empty rows. A line such as `: family` opens a section."""
    lines, section = [], ""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if re.match(r'\s*"?:\s*\w', line):
            section = line.strip().strip(':,;"').strip()
        elif not re.match(r'\s*"?#', line) and line.strip(' \t\n,;|"'):
            lines.append((number, section, line.rstrip()))
    sample = [line for *_, line in lines[:SAMPLE]]
    separators = (
        mark for mark in "\t;|," if 2 * sum(line.count(mark) >= 2 for line in sample) >= len(sample)
    )
    separator = next(separators, None)
    return [
        Row(number, section, _cells(line, separator), not separator or separator in line)
        for number, section, line in lines
    ]


def _cells(line: str, separator: str | None) -> list[str]:
    if separator is None or (separator == "\t" and "\t" not in line):
        return line.split()
    if separator == "\t":  # a quotation mark among tabs is text, unless a pair of them wraps the cell
        return [re.sub(r'^"(.*)"$', r"\1", cell.strip()) for cell in line.split("\t")]
    cells = next(csv.reader([line.rstrip(separator)], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))
