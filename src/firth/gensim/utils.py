"""The helpers from `gensim.utils` that word-vector programs use."""

import builtins
import bz2
import gzip
import html
import itertools
import lzma
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import IO, Any

from firth.compression import compressing
from firth.files import StrPath, replacing

RULE_DEFAULT, RULE_DISCARD, RULE_KEEP = range(3)  # the answers of a `trim_rule`

_OPENERS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ASCII_WORD = re.compile("[A-Za-z_]+")


def to_unicode(text: str | bytes, encoding: str = "utf8", errors: str = "strict") -> str:
    return text if isinstance(text, str) else str(text, encoding, errors)


def to_utf8(text: str | bytes, errors: str = "strict", encoding: str = "utf8") -> bytes:
    return to_unicode(text, encoding, errors).encode()


any2unicode, any2utf8 = to_unicode, to_utf8


def decode_htmlentities(text: str) -> str:
    """The `text` with `&` for `&amp;`, and so on."""
    return html.unescape(text)


def chunkize_serial(iterable: Iterable[Any], chunksize: int) -> Iterator[list[Any]]:
    """The members of `iterable`, in lists of `chunksize`. The last may be shorter."""
    members = iter(iterable)
    return iter(lambda: list(itertools.islice(members, int(chunksize))), [])


grouper = chunkize = chunkize_serial


def open(uri: StrPath, mode: str = "r", **options: Any) -> IO[Any]:
    """The local file `uri`, through any .gz, .bz2 or .xz, with the `mode` and `options` of `open`."""
    opener: Any = _OPENERS.get(Path(uri).suffix, builtins.open)
    return opener(Path(uri).expanduser(), mode if {"b", "t"} & set(mode) else f"{mode}t", **options)


class RepeatCorpus:
    """The sentences of `corpus` over and over, `reps` of them in all."""

    def __init__(self, corpus: Any, reps: int) -> None:
        self.corpus, self.reps = corpus, reps

    def __iter__(self) -> Iterator[Any]:
        return itertools.islice(itertools.cycle(self.corpus), self.reps)


def deaccent(text: str | bytes) -> str:
    """The text without its accents."""
    apart = unicodedata.normalize("NFD", to_unicode(text))
    return unicodedata.normalize("NFC", apart if apart.isascii() else _pattern(r"\p{Mn}").sub("", apart))


def tokenize(
    text: str | bytes,
    lowercase: bool = False,
    deacc: bool = False,
    encoding: str = "utf8",
    errors: str = "strict",
    to_lower: bool = False,
    lower: bool = False,
) -> Iterator[str]:
    """The runs of letters, each with its combining marks, in their composed spelling."""
    text = to_unicode(text, encoding, errors)
    return iter(_words(text.lower() if lowercase or to_lower or lower else text, deacc))


def simple_preprocess(
    doc: str | bytes, deacc: bool = False, min_len: int = 2, max_len: int = 15
) -> list[str]:
    """The lower-case tokens of `min_len` to `max_len` letters."""
    words = _words(to_unicode(doc, errors="ignore").lower(), deacc)
    return [word for word in words if min_len <= len(word) <= max_len and word[0] != "_"]


def _words(text: str, deacc: bool) -> list[str]:
    if text.isascii():
        return _ASCII_WORD.findall(text)
    text = deaccent(text) if deacc else unicodedata.normalize("NFC", text)
    return _pattern(r"[\p{L}\p{Nl}\p{No}_][\p{L}\p{Nl}\p{No}_\p{M}]*").findall(text)


@cache
def _pattern(source: str) -> Any:
    import regex

    return regex.compile(source)


def save_as_line_sentence(corpus: Iterable[Iterable[str]], filename: StrPath) -> None:
    """Write token lists as a `corpus_file`."""
    with replacing(filename) as file, compressing(file, filename) as stream:
        for sentence in corpus:
            stream.write(f"{' '.join(sentence)}\n".encode())
