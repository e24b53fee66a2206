"""How text becomes tokens. A model stores this, so that queries are read as its corpus was."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from firth.settings import TextSettings, checked
from firth.text.phrasebook import Key, Phrasebook

Kind = Literal["words", "spaces", "function", "tokens"]
Version = Literal[1, 2]

_OTHER_SPACE = re.compile(r"[^\S \n]|[\0-\t\v-\x1f]")  # control characters count as white space
# Soft hyphens, direction marks, word joiners and byte-order marks are layout, not spelling.
INVISIBLE = re.compile("[\u00ad\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
DOTTED_I = re.compile("i\u0307+")  # what `str.lower` makes of İ
_SPECIAL_TOKEN = re.compile(r"<.+>|\[.+\]|UNK|UNKNOWN|PAD|PADDING")
BETWEEN_IDS = r",;|，；、()\[\]"  # what parts integer keys in a text, as in a class of characters


@dataclass(frozen=True)
class Tokenizer:
    """Splits texts into tokens, and normalises queries to match.

    Args:
        kind: "words" finds words and drops punctuation, "spaces" splits at white space, and "function" calls
            `function`. "tokens" is for token lists: nothing is normalised, and texts split at white space.
        lowercase: Whether to put tokens in lower case.
        phrases: The phrases to join, with one book for each pass.
        function: From a line to its tokens, for the kind "function".
        version: The rules to follow. Version 1 has Unicode's word boundaries and Python's lower case alone.
        stopwords: Tokens that training and `embed` leave out, once phrases are joined.
    """

    kind: Kind = "words"
    lowercase: bool = True
    phrases: tuple[Phrasebook, ...] = ()
    function: Callable[[str], Iterable[str]] | None = field(default=None, compare=False)
    version: Version = 2
    stopwords: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        checked("the tokeniser's kind", self.kind, Kind)
        checked("the tokeniser's version", self.version, Version)
        if self.kind == "tokens":
            object.__setattr__(self, "lowercase", False)

    @classmethod
    def of(cls, settings: TextSettings) -> Self:
        """The tokeniser that `settings` ask for, before any phrase is learnt."""
        if callable(settings.tokenizer):
            return cls("function", settings.lowercase, function=settings.tokenizer)
        if settings.tokenizer == "uax29":
            return cls("words", settings.lowercase, version=1)
        return cls("words" if settings.tokenizer == "words" else "spaces", settings.lowercase)

    def stopping(self, words: Iterable[str] | None) -> Self:
        """A copy with these stopwords too, spelt as its tokens are."""
        return replace(self, stopwords=self.stopwords.union(map(self.normalize, words))) if words else self

    def stops(self, token: Key) -> bool:
        """Whether `token` is a stopword."""
        return str(token) in self.stopwords

    def __call__(self, text: str) -> list[str]:
        """The tokens of `text`. No phrase crosses the end of a line."""
        return [token for line in lines_of(text) for token in self.join(self.split(line))]

    def normalize(self, word: str) -> str:
        """The key that training makes of `word`: `U.S.` gives `u.s`, and `New York` may give `new_york`.

        A word that does not come out as one token only has its letters normalised.
        """
        trims = self.kind == "words" and self.version > 1 and not (word.isascii() and word.isalnum())
        if trims or (self.phrases and (self.kind != "function" or self.function)):
            parts = self.split(word)
            if len(joined := self.join(parts)) == 1 and (trims or len(parts) > 1):
                return joined[0]
        return self._fold(word)

    def split(self, line: str) -> list[str]:
        """The tokens of one `line`, before phrases are joined."""
        if self.kind == "function":
            return self._split_by_function(line)
        return list(filter(None, self.spaced(line).replace("\n", " ").split(" ")))  # a word may hold U+202F

    def spaced(self, text: str) -> str:
        """The tokens of `text`, with only ASCII spaces and its line feeds between them. Not for a function.

        Files, lists of texts and queries all get their tokens here.
        """
        if self.kind != "words":
            return _OTHER_SPACE.sub(" ", self._fold(text))
        from firth.text.boundaries import keep_words

        # Words are folded after they are found, since the lower case of Σ depends on what follows it.
        return self._fold(keep_words(text, self.version))

    def join(self, tokens: list[Any]) -> list[Any]:
        """A sentence's `tokens`, with each phrase as one token."""
        for book in self.phrases:
            tokens = book.join(tokens)
        return tokens

    def _split_by_function(self, text: str) -> list[str]:
        if self.function is None:
            raise ValueError(
                "this model was trained with a tokeniser function, which a file cannot hold; "
                "give the function again as tokenizer=, or pass lists of tokens in place of texts"
            )
        tokens = self.function(text) if text.strip() else []
        if isinstance(tokens, str) or not isinstance(tokens, Iterable):
            raise ValueError(f"the tokeniser must return a list of strings, not {type(tokens).__name__}")
        tokens = list(tokens)
        try:
            return list(map(self._fold, filter(str.strip, tokens)))
        except TypeError:
            odd = next(token for token in tokens if not isinstance(token, str))
            raise ValueError(f"the tokeniser must return strings, not {type(odd).__name__}") from None

    def _fold(self, text: str) -> str:
        """One form for all the ways to write a word."""
        if self.lowercase:
            text = text.lower()
        if text.isascii():
            return text
        if self.kind == "words":
            text = INVISIBLE.sub("", text)
        if self.version > 1 and self.lowercase:
            text = DOTTED_I.sub("i", text)
        if self.version > 1 and self.kind == "words":
            from firth.text.boundaries import qualify_emoji

            text = qualify_emoji(text)
        return unicodedata.normalize("NFC", text) if self.kind == "words" else text

    def to_json(self) -> dict[str, Any]:
        """The record that a model's file keeps. It cannot hold the function."""
        phrases = [book.to_json() for book in self.phrases]
        record = {"kind": self.kind, "lowercase": self.lowercase, "phrases": phrases, "version": self.version}
        return record | {"stopwords": sorted(self.stopwords)} if self.stopwords else record

    @classmethod
    def from_json(cls, record: Any) -> Self:
        """The tokeniser of a `record` from `to_json`. One that names no version follows version 1."""
        match record:
            case {"stopwords": words} if not isinstance(words, list):
                raise ValueError("the tokeniser's record is damaged: its stopwords are no list")
            case {"kind": kind, "lowercase": bool(lowercase), "phrases": list(phrases)}:
                stopwords = frozenset(map(str, record.get("stopwords", ())))
                books = tuple(map(Phrasebook.from_json, phrases))
                return cls(kind, lowercase, books, version=record.get("version", 1), stopwords=stopwords)
        raise ValueError("the tokeniser's record is damaged: it needs kind, lowercase and phrases")


def lines_of(text: str) -> list[str]:
    """`text`, split at each line feed and carriage return."""
    return text.replace("\r", "\n").split("\n")


def all_lower_case(keys: Iterable[Key]) -> bool:
    """Whether none of the `keys` holds a capital, special tokens such as `<UNK>` aside."""
    return all(key == key.lower() or _SPECIAL_TOKEN.fullmatch(key) for key in map(str, keys))
