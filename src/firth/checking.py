"""Holding values to their annotations, with errors that name the setting at fault."""

import dataclasses
import difflib
import math
import numbers
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args, get_origin

import numpy as np


@dataclass(frozen=True)
class Range:
    """The values that a numeric setting takes. `open_below` leaves out `low` itself."""

    low: float
    high: float = math.inf
    open_below: bool = False

    def __contains__(self, value: float) -> bool:
        above = value > self.low if self.open_below else value >= self.low
        return above and value <= self.high and value != math.inf

    def __str__(self) -> str:
        start = f"above {self.low:,}" if self.open_below else f"at least {self.low:,}"
        return start if self.high == math.inf else f"{start} and at most {self.high:,}"


@dataclass(frozen=True, kw_only=True)
class Checked:
    """Settings that hold their values to their annotations, and name the one at fault."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            object.__setattr__(self, field.name, checked(field.name, getattr(self, field.name), field.type))

    def changed(self, **changes: Any) -> Self:
        """A copy with some values replaced. A misspelt name is an error that suggests the right one."""
        names = [field.name for field in dataclasses.fields(self)]
        for name in changes.keys() - names:
            raise unknown_name(name, names)
        return dataclasses.replace(self, **changes)


def unknown_name(name: str, names: list[str]) -> ValueError:
    close = difflib.get_close_matches(name, names, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"the settings are {', '.join(names)}"
    return ValueError(f"there is no setting {name!r}; {hint}")


def checked(name: str, value: Any, kind: Any) -> Any:
    """`value` as a plain Python value, if it suits the annotation `kind`."""
    if isinstance(value, np.generic):
        value = value.item()
    limits = None
    if get_origin(kind) is Annotated:
        kind, limits = get_args(kind)[:2]
    if get_origin(kind) is Literal:
        if value not in get_args(kind):
            raise ValueError(f"{name} must be one of {', '.join(map(repr, get_args(kind)))}, not {value!r}")
    elif kind is bool or (kind == bool | None and value is not None):
        if value not in (True, False):
            raise ValueError(f"{name} must be True or False, not {value!r}")
        return bool(value)
    elif isinstance(limits, Range):
        options = get_args(kind) or (kind,)
        if value is None and type(None) in options:
            return None
        whole = int in options
        numeric = isinstance(value, numbers.Integral if whole else numbers.Real) and not isinstance(
            value, bool
        )
        if not numeric or value not in limits:
            raise ValueError(
                f"{name} must be {'a whole number' if whole else 'a number'}, {limits}, not {value!r}"
            )
        return value if whole else float(value)
    return value
