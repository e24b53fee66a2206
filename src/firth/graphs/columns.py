"""Which columns of a table hold an edge, and what a weight may be."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

MAX_WEIGHT = 1e100
# An edge without a weight has this one. Any sum that holds it is still NaN, so repeats count once.
NO_WEIGHT = math.nan

_SOURCE = re.compile(r"(source|src|from|start|head|origin)(node)?(id|name)?|u")
_TARGET = re.compile(r"(target|tgt|dst|dest|destination|to|end|tail)(node)?(id|name)?|v")
_NOT_A_WEIGHT = re.compile(r".*(time|timestamp|date|year|type|label|relation|id)|ts|")
_DECIMAL_COMMA = re.compile(r"(?![1-9]\d{0,2},\d{3}$)\d+,\d+([eE][-+]?\d+)?")  # but 1,234 may be thousands
_NETWORKX_WEIGHT = re.compile(r"'weight': (?:np\.\w+\()?([^,)}]*)")


class Columns(NamedTuple):
    source: int = 0
    target: int = 1
    weight: int | None = None

    @classmethod
    def named(cls, header: Sequence[str]) -> "Columns":
        """The columns whose names say what they hold, or else the first ones that have a name."""
        names = list(map(_plain, header))
        places = [place for place, name in enumerate(names) if name]  # row numbers have no name
        source, target = named_ends(header) or (places[:2] if len(places) > 1 else (0, 1))
        weight = names.index("weight") if "weight" in names else max(source, target) + 1
        has_weight = weight < len(names) and not _NOT_A_WEIGHT.fullmatch(names[weight])
        return cls(source, target, weight if has_weight else None)


def named_ends(header: Sequence[str]) -> tuple[int, int] | None:
    """The places of two names such as `source` and `target`, if there are both."""
    sources, targets = (
        [place for place, name in enumerate(header) if pattern.fullmatch(_plain(name))]
        for pattern in (_SOURCE, _TARGET)
    )
    return (sources[0], targets[0]) if sources and targets else None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def read_weight(cell: Any) -> float:
    """The weight in a cell: a number, or the attributes that NetworkX writes, such as `{'weight': 2}`."""
    value = cell
    if isinstance(cell, str) and cell.startswith("{"):
        value = found[1] if (found := _NETWORKX_WEIGHT.search(cell)) else 1
    elif isinstance(cell, str) and "," in cell and _DECIMAL_COMMA.fullmatch(cell):
        value = cell.replace(",", ".")
    with suppress(TypeError, ValueError, OverflowError):
        if 0 <= (weight := float(value)) <= MAX_WEIGHT:
            return weight
    raise bad_weight(cell)


def bad_weight(value: Any) -> ValueError:
    return ValueError(
        f"a weight must be a number from 0 to {MAX_WEIGHT}, not {value!r:.60}; "
        "--no-weighted (weighted=False) leaves the weights out"
    )
