"""Numbering tokens in order of first appearance."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from firth.errors import TokenError
from firth.text.phrasebook import Key
from firth.text.ragged import Ragged

END = -1  # follows each sentence in a stream of ids


class Numbering(defaultdict[Any, int]):
    """Gives each distinct token the next id, after those of any first `words`."""

    def __init__(self, words: Sequence[Key] = ()) -> None:
        super().__init__(itertools.count(len(words)).__next__, zip(words, itertools.count()))

    def number(self, tokens: Sequence[Any]) -> np.ndarray:
        """The int32 id of each of `tokens`."""
        try:
            return np.fromiter(map(self.__getitem__, tokens), np.int32, len(tokens))
        except TypeError:
            as_keys(tokens)  # names the one that cannot be hashed
            raise

    def words(self) -> list[Key]:
        """The tokens by id, as plain strings and integers."""
        return as_keys(self)


def sentences_of(ids: np.ndarray) -> Ragged:
    """A stream of `ids` as rows: one for each END."""
    ends = ids == END
    return Ragged(ids[~ends], (np.diff(np.flatnonzero(ends), prepend=-1) - 1).astype(np.int32))


def as_keys(items: Iterable[Any], noun: str = "token") -> list[Key]:
    """The `items` as Python's own strings and integers. `noun` is what an error calls one."""
    keys = list(items)
    return keys if set(map(type, keys)) <= {str, int} else [_as_key(key, noun) for key in keys]


def _as_key(item: Any, noun: str) -> Key:
    if isinstance(item, bool) or not isinstance(item, str | int | np.integer):
        raise TokenError(f"a {noun} must be a string or an integer, not {type(item).__name__}: {item!r:.60}")
    return str.__str__(item) if isinstance(item, str) else int(item)
