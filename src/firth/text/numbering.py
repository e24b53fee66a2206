"""Numbering tokens in order of first appearance."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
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
            raise _not_a_token(next(token for token in tokens if not _is_key(token))) from None

    def words(self) -> list[Key]:
        """The tokens by id, as plain strings and integers."""
        words = list(self)
        return words if set(map(type, words)) <= {str, int} else list(map(_as_key, words))


def sentences_of(ids: np.ndarray) -> Ragged:
    """A stream of `ids` as rows: one for each END."""
    ends = ids == END
    return Ragged(ids[~ends], (np.diff(np.flatnonzero(ends), prepend=-1) - 1).astype(np.int32))


def _is_key(token: Any) -> bool:
    return isinstance(token, str | int | np.integer) and not isinstance(token, bool)


def _as_key(token: Any) -> Key:
    if not _is_key(token):
        raise _not_a_token(token)
    return str.__str__(token) if isinstance(token, str) else int(token)


def _not_a_token(token: Any) -> ValueError:
    return TokenError(f"a token must be a string or an integer, not {type(token).__name__}: {token!r:.60}")
