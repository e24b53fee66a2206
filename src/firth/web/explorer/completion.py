"""Search as you type."""

import itertools
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from firth.vectors import Vectors
from firth.web.explorer.keys import entry, meant, unmarked

_SHOWN = 8


class Completer:
    """All keys in one string, in the order of their rows: the first matches are the most frequent."""

    def __init__(self, vectors: Vectors) -> None:
        self.vectors = vectors

    def complete(self, text: str) -> list[dict[str, Any]]:
        """The word itself, then words that start with `text`, then words that hold it."""
        lexicon = self.vectors.lexicon
        key = meant(self.vectors, text)
        # Spaces alone ask for the keys that hold them.
        typed = str(lexicon.normalize(unmarked(text) if key == "" else key)).lower()
        exact = [row] if (row := lexicon.row(key)) >= 0 else []
        rows = dict.fromkeys([*exact, *self._rows_with("\0" + typed), *self._rows_with(typed)])
        words = [self.vectors.words[row] for row in itertools.islice(rows, _SHOWN)]
        if self.vectors.ngrams and key and not exact:  # it has a vector too, so the list must not hide it
            words.append(key)
        return [entry(self.vectors, word) for word in words]

    @cached_property
    def _index(self) -> tuple[str, np.ndarray]:
        """The string, and where each key ends in it."""
        keys = [str(key).lower() for key in self.vectors.words]
        return "\0" + "\0".join(keys), np.cumsum(np.fromiter(map(len, keys), np.int64, len(keys)) + 1)

    def _rows_with(self, piece: str) -> Iterator[int]:
        keys, ends = self._index
        start = 0
        for _ in range(_SHOWN):
            if not 0 <= (place := keys.find(piece, start)) < len(keys):
                return
            yield (row := int(ends.searchsorted(place, side="right")))
            start = ends[row]
