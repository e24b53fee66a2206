"""docs/performance.md is the list of benchmarks: each is a command and its tables, between two comments."""

import re
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"
IMAGES = PAGE.with_name("images")

_SECTION = re.compile(
    r"(<!-- (?P<name>[\w-]+) -->\n`python (?P<command>[^`]+)`\n\n)(?P<tables>.*?)(?=<!-- end -->)", re.DOTALL
)
_TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)

Row = dict[str, str]


def commands() -> dict[str, str]:
    return {found["name"]: found["command"] for found in _SECTION.finditer(PAGE.read_text("utf-8"))}


def rows() -> dict[str, list[Row]]:
    """The rows of all the tables of each benchmark."""
    return {
        found["name"]: [row for table in _TABLE.findall(found["tables"]) for row in _parse(table)]
        for found in _SECTION.finditer(PAGE.read_text("utf-8"))
    }


def rewrite(name: str, tables: str) -> None:
    def section(found: re.Match) -> str:
        return f"{found[1]}{tables.strip()}\n" if found["name"] == name else found[0]

    PAGE.write_text(_SECTION.sub(section, PAGE.read_text("utf-8")), "utf-8")


def _parse(table: str) -> list[Row]:
    header, _, *body = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
    return [dict(zip(header, cells, strict=True)) for cells in body]
