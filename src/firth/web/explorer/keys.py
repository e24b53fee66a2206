"""Keys as the page spells them: every character can be seen, and typed or pasted back."""

from typing import Any

import regex

from firth.text import Key
from firth.vectors import Vectors
from firth.vectors.lexicon import UnknownWordError

_SPACE, _EMPTY = "␣", "⟨empty⟩"
_BLANK = r"[\s\u200c-\u200f]"  # within a word, joiners and marks of direction show in its letters
_HIDDEN = regex.compile(
    rf"^{_BLANK}+|{_BLANK}+\Z| {{2,}}|[^\S ]"  # white space that a page would drop or fold
    r"|[\p{Cc}\p{Cs}\u00ad\u200b\u2060\ufeff]"  # characters with no shape
    rf"|{_SPACE}|⟨(?=U\+|empty)"  # what would be taken for a mark
)
_MARKED = regex.compile(rf"{_SPACE}|⟨U\+([0-9A-F]{{4}})⟩")


class MisspeltError(ValueError):
    """A typed word has no vector. The page puts a suggestion in the place of `typed`."""

    def __init__(self, typed: str, cause: UnknownWordError) -> None:
        super().__init__(str(cause))
        self.details = {"typed": typed, "suggestions": [*map(shown, cause.suggestions)]}


def shown(key: Key) -> str:
    """`new york` as it is, but `york ` as `york␣`, and a tab as `⟨U+0009⟩`."""

    def marks(match: regex.Match) -> str:
        return "".join(_SPACE if letter == " " else f"⟨U+{ord(letter):04X}⟩" for letter in match[0])

    return _HIDDEN.sub(marks, str(key)) or _EMPTY


def unmarked(text: str) -> str:
    """The reverse of `shown`."""
    return "" if text == _EMPTY else _MARKED.sub(lambda match: chr(int(match[1] or "20", 16)), text)


def meant(vectors: Vectors, text: str) -> Key:
    """The key for what was typed. Spaces around it count only where the model has such a key."""
    key = vectors.lexicon.typed(unmarked(text))
    return key if key in vectors else vectors.lexicon.typed(unmarked(text.strip()))


def known(vectors: Vectors, text: str) -> Key:
    """`meant`, for a word that must have a vector."""
    key = meant(vectors, text)
    try:
        vectors[key]
    except UnknownWordError as error:
        raise MisspeltError(text, error) from None
    return key


def entry(vectors: Vectors, word: Key, **more: Any) -> dict[str, Any]:
    """A word with its rank and count. One whose vector is guessed from n-grams has neither."""
    row = vectors.lexicon.row(word)
    if row < 0:
        return {"word": shown(word), "guessed": True, "rank": None, "count": None, **more}
    count = None if vectors.counts is None else vectors.counts.item(row)
    return {"word": shown(vectors.words[row]), "rank": row + 1, "count": count, **more}
