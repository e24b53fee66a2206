"""Patterns of the `regex` package in the dialect of Oniguruma, which Hugging Face's tokenisers run.

Oniguruma lacks the properties of word boundaries, and has another version of Unicode, so each class of
characters is spelt out. It also reads `x{1,9}+` as a repeat of a repeat, so that becomes an atomic group.
"""

from functools import cache

import numpy as np
import regex

_PIECE = regex.compile(
    r"(?P<set>\[(?:\\.|[^\[\]\\]|(?&set))*+\]|\\p\{[^}]*\}|\\[dsS])"
    r"|(?P<open>\((?:\?<?[:=!])?)"
    r"|(?P<possessive>\{\d+,\d+\})\+"
    r"|\\u[0-9a-f]{4}|\\.|.",
    regex.DOTALL,
)


def translate(pattern: str) -> str:
    """A pattern that matches as `pattern` does under `regex.V1`. It may hold no flags or named groups."""
    groups: list[list[str]] = [[]]  # the pieces so far of each group that is open
    for piece in _PIECE.finditer(pattern):
        if piece["open"]:
            groups.append([piece[0]])
        elif piece[0] == ")":
            closed = "".join(groups.pop())
            groups[-1].append(closed + ")")
        elif piece["possessive"]:
            groups[-1][-1] = f"(?>{groups[-1][-1]}{piece['possessive']})"
        else:
            groups[-1].append(_spelt_out(piece[0]) if piece["set"] else piece[0])
    return "".join(groups[0])


@cache
def _spelt_out(characters: str) -> str:
    runs = regex.finditer(f"{characters}++", _all_characters(), flags=regex.V1)
    return "[" + "".join(rf"\x{{{ord(run[0][0]):x}}}-\x{{{ord(run[0][-1]):x}}}" for run in runs) + "]"


@cache
def _all_characters() -> str:
    return np.r_[:0xD800, 0xE000:0x110000].astype("<u4").tobytes().decode("utf-32-le")
