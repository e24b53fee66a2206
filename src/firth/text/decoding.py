"""Bytes as text, a block at a time."""

import codecs
import io
import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from firth.compression import decompressing

BLOCK_BYTES = 1 << 21

# What `auto` chooses among. With the rare ones too, chardet misreads more of the common ones.
_GUESSED = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *(f"cp{page}" for page in (866, 874, 932, 949, *range(1250, 1259))),
    *("latin-1", "iso8859-2", "iso8859-5", "iso8859-7", "koi8-r", "koi8-u"),
    *("big5", "euc-jp", "gb18030"),
)


class EncodingError(ValueError):
    """A file is not in the encoding that it is read with. The message says where that shows."""


def read_bytes(stream: BinaryIO) -> Iterator[bytes]:
    """The rest of `stream`, in blocks."""
    return iter(lambda: stream.read(BLOCK_BYTES), b"")


def guess_encoding(data: bytes) -> str | None:
    """The likeliest encoding of `data`, or None if it is not text."""
    import chardet

    if b"\0" not in data:  # a few accents would be lost among the lines of plain ASCII
        data = b"".join(line for line in data.splitlines(keepends=True) if not line.isascii())
    found = chardet.detect(data, include_encodings=_GUESSED, prefer_superset=True)
    return found["encoding"] and codecs.lookup(found["encoding"]).name


def decode(
    blocks: Iterable[bytes], encoding: str, on_guess: Callable[[str], None] = lambda _: None
) -> Iterator[str]:
    """The text, without its byte-order mark and with a line feed for every kind of line end.

    Args:
        blocks: The bytes, cut anywhere.
        encoding: A codec's name, or `auto`.
        on_guess: Is told the encoding that `auto` chooses.
    """
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    blocks, offset, line = iter(blocks), 0, 1
    decoder = codecs.getincrementaldecoder("ascii" if encoding == "auto" else encoding)()
    try:
        for data in blocks:
            # ASCII reads alike in every encoding, so the guess waits for bytes that tell them apart.
            if encoding == "auto" and (not data.isascii() or b"\0" in data):
                data += next(blocks, b"")
                on_guess(encoding := guess_encoding(data) or "utf-8")
                decoder = codecs.getincrementaldecoder(encoding)()
            is_first, offset = offset == 0, offset + len(data)
            text = line_ends.decode(decoder.decode(data))
            if is_first and text.count("\0", 0, 1000) > max(len(text[:1000]) // 10, 1):
                raise EncodingError("it is full of zero bytes")
            line += text.count("\n")
            yield text.removeprefix("\ufeff") if is_first else text
        yield line_ends.decode(decoder.decode(b"", final=True), final=True)
    except UnicodeDecodeError as error:
        line += line_ends.decode(error.object[: error.start].decode(encoding, "replace"), True).count("\n")
        offset -= len(error.object) - error.start
        byte = error.object[error.start]
        raise EncodingError(f"byte 0x{byte:02x} at line {line:,} (offset {offset:,})") from None
    except UnicodeError as error:
        raise EncodingError(str(error)) from None


def split_lines(blocks: Iterable[str]) -> Iterator[str]:
    """Each line of the text in `blocks`, without its end."""
    unfinished: list[str] = []
    for block in blocks:
        *lines, rest = block.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished.clear()
            yield from lines
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield last


def peek_text(blocks: Iterator[str], size: int) -> tuple[str, Iterator[str]]:
    """The start of the text in `blocks`, of at least `size` characters if it has them, and all the text."""
    start = ""
    for block in blocks:
        if len(start := start + block) >= size:
            break
    return start, itertools.chain([start], blocks)


def read_blocks(path: Path, encoding: str) -> Iterator[str]:
    """The text of the file at `path`, which may be compressed, as `decode` gives it for `encoding`."""
    with path.open("rb") as raw, decompressing(raw, path) as stream:
        try:
            yield from decode(read_bytes(stream), encoding)
        except EncodingError as error:
            raise ValueError(f"{path} is not {encoding} text: {error}") from None
