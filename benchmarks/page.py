"""docs/performance.md holds some benchmarks as a command and its tables, between two comments."""

import re
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs" / "performance.md"

_SECTION = re.compile(
    r"(<!-- (?P<name>[\w-]+) -->\n`python (?P<command>[^`]+)`\n\n)(?P<tables>.*?)(?=<!-- end -->)", re.DOTALL
)


def commands() -> dict[str, str]:
    return {found["name"]: found["command"] for found in _SECTION.finditer(PAGE.read_text("utf-8"))}


def rewrite(name: str, tables: str) -> None:
    def section(found: re.Match) -> str:
        return f"{found[1]}{tables.strip()}\n" if found["name"] == name else found[0]

    PAGE.write_text(_SECTION.sub(section, PAGE.read_text("utf-8")), "utf-8")
