"""One pass over the files of a corpus: unpacking them, skipping what is not text, and decoding the rest."""

import io
import itertools
import os
import re
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO

from firth import filetypes
from firth.compression import ZIP_SIGNATURES, compression_of, decompressing, plain_suffix, unzipping
from firth.progress import Report, silent
from firth.settings import TextSettings
from firth.text import tables
from firth.text.decoding import EncodingError, decode, guess_encoding, peek_text, read_bytes, split_lines
from firth.text.folders import STDIN, ListedFile
from firth.text.wrapping import SAMPLE, Wrapping, find_wrapping, unwrap

_VECTORS = re.compile(rb"(\d+ \d+\s+)?\S+( -?\d+\.\d+(e[-+]?\d+)?){8}")  # as word2vec and GloVe write them
_NAMES_IN_A_NOTE = 5


@dataclass(frozen=True)
class OpenFile:
    """One file of a corpus, or of an archive, ready to be read."""

    name: str
    stream: BinaryIO  # decompressed
    head: bytes  # already taken from the stream
    is_part: bool = False

    def blocks(self) -> Iterator[bytes]:
        rest = read_bytes(self.stream)
        return itertools.chain([self.head + next(rest, b"")], rest)

    @cached_property
    def suffix(self) -> str:
        return "" if self.is_part else plain_suffix(self.name)

    @property
    def is_parquet(self) -> bool:
        is_signed = not self.is_part and self.head.startswith(tables.PARQUET_SIGNATURE)
        return is_signed or self.suffix in tables.PARQUET_SUFFIXES

    @property
    def is_table(self) -> bool:
        return self.is_parquet or self.suffix in tables.SUFFIXES


_Read = Callable[[OpenFile], Iterator[Any]]


class FileReader:
    """Reads files once, in order. What it skipped, guessed or joined is told in notes at the end.

    Args:
        files: The files. A zip archive counts as a folder.
        settings: Their encoding, column and quoting, and whether to unwrap them.
        report: Is told how far a download has come.
    """

    def __init__(self, files: list[ListedFile], settings: TextSettings, report: Report = silent) -> None:
        self._files, self._settings, self._report = files, settings, report
        self._sizes = [_size(file) for file in files]
        self.total = None if None in self._sizes else sum(filter(None, self._sizes))  # bytes
        self._finished = 0
        self._raw: BinaryIO | None = None
        self._skipped: list[str] = []
        self._guessed: list[str] = []
        self._unwrapped: list[str] = []
        self._undecodable: dict[str, EncodingError] = {}

    @property
    def done(self) -> int:
        """How many of the `total` bytes have been read."""
        return self._finished + (self._raw.tell() if self._raw and self.total else 0)

    def blocks(self) -> Iterator[str]:
        """The text of plain files, unwrapped, in blocks that are cut anywhere. A line feed ends a file."""
        return self.read_all(self._blocks)

    def rows(self) -> Iterator[Any]:
        """Each line as it stands, or each cell of the column."""
        return self.read_all(self._rows)

    def parsed(self, parse: Callable[[str, Iterator[str]], Iterator[Any]]) -> Iterator[Any]:
        """What `parse` makes of each file, from its name and its text in blocks."""
        return self.read_all(lambda file: parse(file.name, self.text(file)))

    def _blocks(self, file: OpenFile) -> Iterator[str]:
        if file.is_table:
            yield from self._rows(file)  # which asks for a column, unless the table is empty
            return
        blocks = self.text(file)
        if self._settings.unwrap is not False and not file.is_part:
            start, blocks = peek_text(blocks, SAMPLE)
            wrapping = find_wrapping(start)
            if wrapping or self._settings.unwrap:
                blocks = unwrap(blocks, wrapping or Wrapping())
                self._unwrapped.append(file.name)
        yield from blocks
        yield "\n"

    def _rows(self, file: OpenFile) -> Iterator[Any]:
        column = self._settings.column
        if file.is_parquet:
            return tables.read_parquet(file.name, file.stream, column)
        if file.is_table or column is not None:
            return tables.read_text_table(file.name, self.text(file), column, self._settings.quoting)
        return split_lines(self.text(file))

    def text(self, file: OpenFile) -> Iterator[str]:
        """The text of one file, in blocks that are cut anywhere."""

        def on_guess(encoding: str) -> None:
            if not encoding.startswith("utf-8"):
                self._guessed.append(f"{file.name} as {encoding}")

        return decode(file.blocks(), self._settings.encoding, on_guess)

    def read_all(self, read: _Read) -> Iterator[Any]:
        """All that `read` makes of each file in turn."""
        for file, size in zip(self._files, self._sizes):
            is_stdin = file.path is STDIN
            name = "standard input" if is_stdin else os.fspath(file)
            opened: Any = nullcontext(sys.stdin.buffer) if is_stdin else file.open(self._report)
            with opened as raw, nullcontext(raw) if file.is_part else decompressing(raw, name) as stream:
                self._raw = raw
                yield from self._unpack(name, stream, file, read)
            self._raw, self._finished = None, self._finished + (size or 0)
        if self._undecodable:
            raise _encoding_error(self._undecodable, self._settings.encoding)
        self._give_notes()

    def _unpack(
        self, name: str, stream: BinaryIO, listed: ListedFile, read: _Read, in_archive: bool = False
    ) -> Iterator[Any]:
        file = OpenFile(name, stream, stream.read(filetypes.HEAD_BYTES), listed.is_part)
        in_folder = listed.in_folder or in_archive
        kind = _non_text_kind(file, self._settings.encoding, in_folder)
        is_archive = file.head.startswith(ZIP_SIGNATURES)
        if in_archive and is_archive:
            kind = kind or "an archive inside an archive"
        if kind and not in_folder:
            raise ValueError(f"{name} is {kind}, not text")
        if kind:
            self._skipped.append(f"{name} ({kind})")
        elif is_archive:
            with unzipping(stream, name) as members:
                for inner, member in members.items():
                    with member() as content:
                        yield from self._unpack(f"{name}/{inner}", content, listed, read, in_archive=True)
        else:
            yield from self._read_or_check(file, read)

    def _read_or_check(self, file: OpenFile, read: _Read) -> Iterator[Any]:
        """After one file fails to decode, the rest are only decoded, so that one error can name them all."""
        try:
            if not self._undecodable:
                yield from read(file)
            elif not file.is_parquet:
                deque(self.text(file), maxlen=0)
        except EncodingError as error:
            self._undecodable[file.name] = error

    def _give_notes(self) -> None:
        if self._skipped:
            warnings.warn(f"skipped what is not text: {_name_a_few(self._skipped)}", stacklevel=1)
        if self._guessed:
            warnings.warn(f"by a guess of the encoding, read {_name_a_few(self._guessed)}", stacklevel=1)
        if self._unwrapped and self._settings.unwrap is None:
            names = _name_a_few(self._unwrapped)
            warnings.warn(
                f"joined the lines of prose that is wrapped at a fixed width, in {names}; "
                "--no-unwrap (unwrap=False) keeps each line a sentence",
                stacklevel=1,
            )


def can_cut(name: str, stream: BinaryIO, settings: TextSettings) -> bool:
    """Whether a file gives the same sentences when it is cut at line ends, and each part is read alone.

    Args:
        name: The file's name.
        stream: Its bytes, from the start.
        settings: How it is to be read.
    """
    encoding = settings.encoding
    if settings.column is not None or settings.unwrap or encoding == "auto" or "\n".encode(encoding) != b"\n":
        return False
    data = stream.read(4 * SAMPLE)  # a character takes up to four bytes
    if compression_of(data) or data.startswith(ZIP_SIGNATURES):
        return False
    file = OpenFile(name, stream, data[: filetypes.HEAD_BYTES])
    if file.is_table or _non_text_kind(file, encoding, in_folder=True):
        return False
    text = io.TextIOWrapper(io.BytesIO(data), encoding, "replace").read().removeprefix("\ufeff")
    return settings.unwrap is False or find_wrapping(text) is None


def _non_text_kind(file: OpenFile, encoding: str, in_folder: bool) -> str | None:
    """What a file is, if it is not text, a table or an archive."""
    head = file.head
    if file.is_part or head.startswith(tables.PARQUET_SIGNATURE):
        return None
    if (kind := filetypes.not_text(head)) or head.startswith(ZIP_SIGNATURES):
        return kind
    # These two are text in a way, so they are read if they are named.
    if in_folder and _VECTORS.match(head):
        return "a file of vectors"
    if in_folder and file.suffix == ".svg":
        return "an SVG picture"
    if not filetypes.is_binary(head) or (encoding != "auto" and b"\0" in "\n".encode(encoding)):
        return None
    # Neither a stray control character nor the zeros of UTF-16 make a file binary.
    text = head.decode(errors="replace")
    is_garbled = text.count("\0") + text.count("\ufffd") > max(len(text) // 10, 1)
    return "a binary file" if is_garbled and guess_encoding(head) is None else None


def _size(file: ListedFile) -> int | None:
    if file.remote:
        return file.remote.size
    return file.path.stat().st_size if file.path is not STDIN and file.path.is_file() else None


def _name_a_few(names: list[str]) -> str:
    more = len(names) - _NAMES_IN_A_NOTE
    return ", ".join(names[:_NAMES_IN_A_NOTE]) + (f" and {more:,} more" if more > 0 else "")


def _encoding_error(faults: dict[str, EncodingError], encoding: str) -> ValueError:
    (first, fault), *others = faults.items()
    nor = f". Nor {'are' if len(others) > 1 else 'is'} {', '.join(dict(others))}" if others else ""
    if encoding == "auto":
        return ValueError(
            f"{first} is not all in one encoding: {fault}{nor}. Save it as UTF-8, or name one with --encoding"
        )
    return ValueError(
        f"{first} is not {encoding} text: {fault}{nor}. With --encoding auto (encoding='auto' in Python), "
        "each file's encoding is guessed; if all files share one, you can name it instead"
    )
