"""A source in parts that threads can work on, cut where no token is harmed."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from firth.text.tokenizer import Tokenizer

CHARACTERS = 1 << 21
TOKENS = 1 << 18
_LONGEST_RUN = 50_000_000
_UP_TO_LAST_SPACE = re.compile(r".*(?=[\s\0- ])", re.DOTALL)


# Text is UTF-8. So are strings, with a NUL between them. Integers are an array of 64 bits each.
# Objects are tokens of any kind, in a list.
Form = Literal["text", "strings", "integers", "objects"]


@dataclass(frozen=True)
class Chunk:
    """The text or tokens of several sentences, end to end. The last sentence may run on."""

    form: Form
    pieces: Any
    ends: Sequence[int] = ()  # the places among the tokens where a sentence stops. Text has its line feeds


def batched(rows: Iterable[Any], size: int, most_rows: int = sys.maxsize) -> Iterator[list[Any]]:
    """Lists of `rows`. One ends when the lengths of its rows add up to `size`, or at `most_rows`."""
    batch, room = [], size
    for row in rows:
        batch.append(row)
        room -= len(row) + 1
        if room <= 0 or len(batch) == most_rows:
            yield batch
            batch, room = [], size
    if batch:
        yield batch


def text_chunks(blocks: Iterable[str], tokenizer: Tokenizer) -> Iterator[str]:
    """The same text, cut at line ends or, within a huge line, between tokens.

    Args:
        blocks: The text, cut anywhere.
        tokenizer: Decides where a line may be cut.
    """
    held: list[str] = []
    size = 0
    for whole in blocks:
        for start in range(0, len(whole), CHARACTERS):
            block = whole[start : start + CHARACTERS]
            size += len(block)
            if size < CHARACTERS // 2 or (cut := _last_cut(block, size, tokenizer)) is None:
                held.append(block)
            else:
                yield "".join([*held, block[:cut]])
                held, size = [block[cut:]], len(block) - cut
            if size > _LONGEST_RUN:
                raise ValueError(
                    f"the text runs for over {_LONGEST_RUN:,} characters with no place to split it"
                )
    yield "".join(held)


def _last_cut(block: str, size: int, tokenizer: Tokenizer) -> int | None:
    if (line_end := block.rfind("\n")) >= 0:
        return line_end + 1
    if size < CHARACTERS:
        return None
    if tokenizer.kind != "words" and (before := _UP_TO_LAST_SPACE.match(block)):
        return before.end()
    if tokenizer.kind in ("words", "function"):
        from firth.text.boundaries import LAST_BREAK

        if found := LAST_BREAK.search(block):
            return found.start()
    return None


def token_chunks(sentences: Iterable[list[Any]]) -> Iterator[Chunk]:
    """The tokens of `sentences` in chunks. They are copied at once, since a generator may reuse its list."""
    tokens: list[Any] = []
    ends: list[int] = []
    for sentence in sentences:
        if len(sentence) > TOKENS:
            yield Chunk("objects", tokens, ends)
            yield from _parts(sentence)
            tokens, ends = [], [0]
            continue
        tokens += sentence
        ends.append(len(tokens))
        if ends[-1] + len(ends) >= TOKENS:
            yield Chunk("objects", tokens, ends)
            tokens, ends = [], []
    yield Chunk("objects", tokens, ends)


def _parts(tokens: list[Any]) -> Iterator[Chunk]:
    return (Chunk("objects", tokens[start : start + TOKENS]) for start in range(0, len(tokens), TOKENS))


def function_chunks(chunks: Iterable[str], tokenizer: Tokenizer) -> Iterator[Chunk]:
    """The tokens that a user's function finds in each line. It runs on the caller's thread alone.

    Args:
        chunks: Text from `text_chunks`.
        tokenizer: Holds the function.
    """
    for chunk in chunks:
        *lines, unfinished = chunk.split("\n")
        yield from token_chunks(map(tokenizer.split, lines))
        yield from _parts(tokenizer.split(unfinished))
