"""From the keys that users type to rows: the exact key first, then the model's own normalisation."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeGuard

import numpy as np

from firth.text import Key
from firth.text.tokenizer import Tokenizer, all_lower_case

KEY_TYPES: tuple[Any, ...] = (str, int, np.integer)

_LOWER_CASE = Tokenizer("spaces")
_LONGEST_TYPO = 64  # a longer key gets no suggestions


class UnknownWordError(KeyError):
    """A word has no vector. Close spellings are sought only when asked for, so catching this is cheap."""

    def __init__(self, message: str, word: Key | None = None, lexicon: Lexicon | None = None) -> None:
        self._message, self.word, self._lexicon = message, word, lexicon

    @cached_property
    def suggestions(self) -> list[Key]:
        """The known words that are spelt most like it."""
        return [] if self._lexicon is None or self.word is None else self._lexicon.suggestions(self.word)

    @cached_property
    def args(self) -> tuple[str]:  # type: ignore[override]
        """The message, with the suggestions."""
        close = " or ".join(map(repr, self.suggestions))
        return (f"{self._message}; did you mean {close}?" if close else self._message,)

    def __str__(self) -> str:
        return str(self.args[0])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets the suggestions, and not the whole vocabulary."""
        return type(self), (self._message, self.word), {"suggestions": self.suggestions}


def is_key(word: object) -> TypeGuard[Key]:
    """Whether `word` is a string or an integer."""
    return isinstance(word, KEY_TYPES)


class Lexicon:
    """The keys of a table.

    Args:
        words: The keys, in the order of the rows.
        tokenizer: How the corpus was split, if that is known.
    """

    def __init__(self, words: Sequence[Key], tokenizer: Tokenizer | None = None) -> None:
        self.words, self.tokenizer = words, tokenizer

    @cached_property
    def index(self) -> dict[Key, int]:
        """The row of each key."""
        return dict(zip(self.words, range(len(self.words))))

    def require_distinct(self) -> None:
        """Refuse a key that occurs twice."""
        if len(self.index) < len(self.words):
            word, count = Counter(self.words).most_common(1)[0]
            raise ValueError(f"each word must have one row, but {word!r} has {count}")

    def normalize(self, word: Key) -> Key:
        """`word` as the tokeniser reads it or, with no tokeniser, in lower case if all the keys are."""
        if not isinstance(word, str):
            return word
        if self.tokenizer:
            return self.tokenizer.normalize(word)
        lowered = _LOWER_CASE.normalize(word)
        return lowered if lowered != word and self._is_lower_case else word

    @cached_property
    def _is_lower_case(self) -> bool:
        return all_lower_case(self.words)

    def row(self, word: Any) -> int:
        """The word's row, or −1."""
        if not isinstance(word, KEY_TYPES):
            raise ValueError(
                f"a word is a string or an integer, not {type(word).__name__}; "
                "give a vector as a NumPy array of floats"
            )
        row = self.index.get(word)
        return self.index.get(self.normalize(word), -1) if row is None else row

    def rows(self, words: Sequence[Key]) -> np.ndarray:
        """The row of each of `words`, or −1."""
        return np.fromiter(map(self.row, words), np.int64, len(words))

    def typed(self, text: str) -> Key:
        """The key that someone means by `text`, where only text can be given: `7` may be an integer."""
        if re.fullmatch(r"-?[0-9]{1,30}", text) and self.row(text) < 0 <= self.row(int(text)):
            return int(text)
        return text

    def unknown(self, word: Key) -> UnknownWordError:
        """The error for a word that has no vector."""
        word = word.item() if isinstance(word, np.generic) else word
        return UnknownWordError(f"{word!r:.200} is not in the vocabulary", word, self)

    def suggestions(self, word: Key, k: int = 3) -> list[Key]:
        """Up to `k` known words spelt nearly as `word` is: the closest first, then the most frequent."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        typed = str(word).casefold()
        if len(typed) > _LONGEST_TYPO:
            return []
        edits = min(len(typed) // 3, 3) if isinstance(word, str) else 0
        found = process.extract(typed, self._folded_keys, scorer=OSA.distance, score_cutoff=edits, limit=k)
        return [self.words[row] for *_, row in found]

    @cached_property
    def _folded_keys(self) -> list[str]:
        """The keys in one letter case. Most are so already, and take no more memory."""
        return [key if (folded := key.casefold()) == key else folded for key in map(str, self.words)]
