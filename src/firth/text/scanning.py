"""Reading a source into ids, on all threads.

A piece is a run of text between ASCII white space, such as `(King's)`, or one token of a token list. Threads
reduce each chunk to its distinct pieces and a code for each occurrence. The tokeniser then sees only the
pieces that are new to the corpus, in the corpus's order, so it does little work and the ids do not depend on
the number of threads.
"""

import binascii
import string
import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numba import uint64

from firth.jit import lean_kernel
from firth.text import chunks
from firth.text.boundaries import CLOSING_MARKS, SEPARATORS
from firth.text.chunks import Chunk, Form
from firth.text.corpus import Corpus, Holds
from firth.text.interning import LINE_END, NUL, WHITE_SPACE, Interner
from firth.text.numbering import END, Numbering, sentences_of
from firth.text.parallel import ordered_map, serial_map
from firth.text.phrasebook import Key
from firth.text.ragged import GrowingRagged, Ragged, offsets_of
from firth.text.sources import SourceReader
from firth.text.stream import IdStream
from firth.text.tokenizer import Kind, Tokenizer, Version

# The pieces that are remembered, beyond the number and size of the words.
_CACHED_PIECES = 900_000
_CACHED_BYTES = 32 << 20
_LINE_END_IDS = Ragged(np.array([END], np.int32), np.ones(1, np.int32))


@dataclass(frozen=True)
class _Coded:
    form: Form
    pieces: Any  # the distinct ones
    codes: np.ndarray  # for each occurrence, its place among them counting from 1, or LINE_END
    counts: np.ndarray  # of each code


def scan_tokens(reader: SourceReader, tokenizer: Tokenizer, threads: int) -> Corpus:
    """Every distinct token in order of first appearance, before phrases are joined.

    Args:
        reader: The texts or token lists.
        tokenizer: Splits the texts.
        threads: How many threads to work on.
    """
    decoder = _PieceDecoder(tokenizer)
    coded = ordered_map(partial(_code, tokenizer), _chunks(reader, tokenizer), threads)
    decoded = serial_map(decoder.decode, coded, threads)

    def blocks() -> Iterator[np.ndarray]:
        last = END
        for ids in ordered_map(_expand, decoded, threads):
            ids = ids[1:] if len(ids) and ids[0] == last == END else ids
            last = ids[-1] if len(ids) else last
            reader.report(decoder.tokens, "tokens")
            yield ids

    ids = IdStream(blocks())
    words = decoder.words()
    counts = decoder.counts[: len(words)].copy()
    holds: Holds = "text" if reader.holds_texts and tokenizer.kind != "tokens" else "tokens"
    return Corpus(words, counts, tokenizer, decoder.tokens, len(ids) - decoder.tokens, ids, holds=holds)


def _chunks(reader: SourceReader, tokenizer: Tokenizer) -> Iterator[Chunk]:
    if not reader.holds_texts:
        return map(_pack, chunks.token_chunks(reader.rows()))
    texts = chunks.text_chunks(reader.blocks(), tokenizer)
    if tokenizer.kind == "function":
        return map(_pack, chunks.function_chunks(texts, tokenizer))
    errors = "replace" if tokenizer.kind == "words" else "strict"  # half a surrogate pair is no letter
    return (Chunk("text", text.encode(errors=errors)) for text in texts)


def _pack(chunk: Chunk) -> Chunk:
    """Tokens as bytes if they allow it, so that a thread can work on them without the GIL."""
    with suppress(TypeError):
        data = "\0".join(chunk.pieces).encode()
        cuts = np.frombuffer(b"\0%b\0" % data, np.uint8) == 0
        if np.count_nonzero(cuts) == len(chunk.pieces) + 1 and not (cuts[1:] & cuts[:-1]).any():
            return Chunk("strings", data, chunk.ends)  # no token is empty or holds a NUL
    with suppress(TypeError, struct.error):
        data = struct.Struct(f"{len(chunk.pieces)}q").pack(*chunk.pieces)
        return Chunk("integers", np.frombuffer(data, np.uint64), chunk.ends)
    return chunk


def _in_hexadecimal(numbers: np.ndarray) -> bytes:
    """With no more digits than the largest needs, since short pieces are the quickest to number."""
    size = int(numbers.max(initial=0)).bit_length() // 8 + 1
    lowest = numbers.astype(">u8").view(np.uint8).reshape(-1, 8)[:, -size:]
    return binascii.hexlify(np.ascontiguousarray(lowest).data, b"\0", lowest.shape[1])


def _separator(form: Form) -> int:
    return WHITE_SPACE if form == "text" else NUL


@cache
def _byte_table(kind: Kind, lowercase: bool, version: Version) -> np.ndarray:
    """(2, 256): what the tokeniser makes of each byte, within a piece and at its end."""
    tokenizer = Tokenizer(kind, lowercase, version=version)
    table = np.tile(np.arange(256, dtype=np.uint8), (2, 1))
    for letter in string.ascii_uppercase:
        table[:, ord(letter)] = ord(tokenizer.normalize(letter))
    if kind == "words":
        table[:, list(SEPARATORS.encode("ascii", "ignore"))] = ord(" ")
        table[1, list(CLOSING_MARKS.encode())] = ord(" ")
    return table


def _merge_variants(data: bytes, tokenizer: Tokenizer) -> bytes:
    """Text with the same tokens in half as many distinct pieces: `King`, `king,` and `king.` become one."""
    merged = np.empty(len(data), np.uint8)
    table = _byte_table(tokenizer.kind, tokenizer.lowercase, tokenizer.version)
    _translate(np.frombuffer(data + b" ", np.uint8), table.ravel(), merged)
    return merged.tobytes()


@lean_kernel
def _translate(data: np.ndarray, table: np.ndarray, result: np.ndarray) -> None:
    for at in range(len(result)):
        ends_piece = data[at + 1] <= WHITE_SPACE
        result[at] = table[uint64(256 * ends_piece + data[at])]


def _code(tokenizer: Tokenizer, chunk: Chunk) -> _Coded:
    pieces: Any
    if chunk.form == "objects":
        numbering = Numbering()
        codes, pieces = numbering.number(chunk.pieces) + 1, numbering.words()
    else:
        data = chunk.pieces
        if chunk.form != "strings":
            data = _merge_variants(data, tokenizer) if chunk.form == "text" else _in_hexadecimal(data)
        interner = Interner(_separator(chunk.form), capacity=min(len(data) // 12 + 1, 120_000))
        codes, pieces = interner.intern(data), interner.pieces()
    counts = np.bincount(codes, minlength=1)
    return _Coded(chunk.form, pieces, np.insert(codes, chunk.ends, LINE_END) if chunk.ends else codes, counts)


class _PieceDecoder:
    """Turns each chunk's distinct pieces into word ids, and keeps the counts."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._words = Interner(WHITE_SPACE)  # numbers the words of texts
        self._numbering = Numbering()  # numbers the tokens of token lists
        self._seen: dict[Form, tuple[Interner, GrowingRagged]] = {}  # the pieces so far, and their ids
        self.counts = np.zeros(0, np.int64)
        self.tokens = 0

    def words(self) -> list[Key]:
        return [*self._words.pieces().decode().split("\n")[:-1], *self._numbering.words()]

    def decode(self, chunk: _Coded) -> tuple[Ragged, np.ndarray, int]:
        """The ids behind each of the chunk's codes, those codes, and how many tokens they stand for."""
        piece_ids = self._one_id_each(chunk.pieces) if chunk.form == "objects" else self._look_up(chunk)
        if len(self.counts) < (words := self._words.count + len(self._numbering)):
            self.counts = np.pad(self.counts, (0, words))
        counts = np.repeat(chunk.counts[1:], piece_ids.lengths)
        np.add.at(self.counts, piece_ids.values, counts)
        self.tokens += (tokens := int(counts.sum()))
        return _LINE_END_IDS + piece_ids, chunk.codes, tokens

    def _look_up(self, chunk: _Coded) -> Ragged:
        if chunk.form not in self._seen:
            self._seen[chunk.form] = Interner(_separator(chunk.form)), GrowingRagged(_LINE_END_IDS)
        seen, piece_ids = self._seen.pop(chunk.form)
        before = seen.size
        codes = seen.intern(chunk.pieces)
        if seen.size > before:
            piece_ids.extend(self._ids_of_new(chunk.form, seen.pieces(before).decode()))
        # Text without spaces hardly repeats a piece, so pieces that far outgrow the vocabulary are forgotten.
        if chunk.form != "text" or (
            seen.count < _CACHED_PIECES + self._words.count and seen.size < _CACHED_BYTES + self._words.size
        ):
            self._seen[chunk.form] = seen, piece_ids
        return piece_ids.take(codes[codes != LINE_END])

    def _ids_of_new(self, form: Form, pieces: str) -> Ragged:
        if form == "text":
            return sentences_of(self._words.intern(self._tokenizer.spaced(pieces).encode()) - 1)
        if form == "strings":
            return self._one_id_each(pieces.split("\0")[:-1])
        numbers = np.array([int(piece, 16) for piece in pieces.split("\0")[:-1]], np.uint64)
        return self._one_id_each(numbers.view(np.int64).tolist())

    def _one_id_each(self, tokens: list[Any]) -> Ragged:
        return Ragged(self._numbering.number(tokens), np.ones(len(tokens), np.int32))


def _expand(decoded: tuple[Ragged, np.ndarray, int]) -> np.ndarray:
    """A chunk's ids, without its empty sentences."""
    piece_ids, codes, tokens = decoded
    ids = np.empty(tokens + len(codes), np.int32)  # each code may be a line's end
    return ids[: _write_ids(piece_ids.values, offsets_of(piece_ids.lengths), codes, ids)]


@lean_kernel
def _write_ids(values: np.ndarray, offsets: np.ndarray, codes: np.ndarray, ids: np.ndarray) -> int:
    size = last = 0
    for code in codes:
        for place in range(uint64(offsets[uint64(code)]), uint64(offsets[uint64(code + 1)])):
            ids[uint64(size)] = word = values[place]
            size += (word != END) | (last != END)
            last = word
    return size
