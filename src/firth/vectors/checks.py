"""Errors that name the argument and its range."""

import math
from collections.abc import Sequence

import numpy as np


def require_choice(name: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")


def require_count(name: str, value: object, least: int = 1, most: float = math.inf) -> None:
    if not (isinstance(value, (int, np.integer)) and least <= value <= most):
        ceiling = "" if most == math.inf else f" and at most {most:,}"
        raise ValueError(f"{name} must be a whole number, at least {least}{ceiling}, not {value!r}")


def require_limit(name: str, value: object, least: int = 1) -> None:
    """A count, or None for no limit."""
    if value is not None:
        require_count(name, value, least)
