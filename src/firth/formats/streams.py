"""The two ends that every format works on: a file being read and a file being written."""

import io
import os
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from firth.compression import ZipMember, decompressing
from firth.errors import FormatError
from firth.files import StrPath
from firth.formats.mapping import map_file, sections
from firth.progress import Progress, Report, silent

CHUNK = 1 << 21  # bytes handled at once: few enough to stay in the cache
HEAD = 1 << 18  # bytes by which formats are told apart: room for a few of the longest rows
_MAX_RATIO, _ALWAYS_ALLOWED = 1100, 1 << 24  # gzip cannot pack tighter than 1,032 to 1
# What looking into data of the wrong structure raises.
_DAMAGE = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RuntimeError)


@dataclass(frozen=True)
class Source:
    """An open file, decompressed, and what is wanted of it. It can be read once."""

    path: Path
    head: bytes  # the first bytes, by which formats are told apart
    size: int | None  # None where only reading will tell: a compressed file or a pipe
    _stream: BinaryIO
    _file: io.BufferedReader
    limit: int | None = None
    network: bool = False
    encoding: str = "utf-8"
    report: Report = silent
    dtype: type = np.float32  # that rows of text are parsed to
    spill: bool = False  # whether a large table that must be computed goes to a temporary file

    def error(self, problem: str, place: str = "", kind: type[FormatError] = FormatError) -> FormatError:
        return kind(f"{self.path}{', ' if place else ''}{place}: {problem}")

    @contextmanager
    def parsing(self, prefix: str, *also: type[Exception]) -> Iterator[None]:
        """Whatever damage raises becomes a `FormatError` that starts with `prefix`."""
        damage: tuple[type[Exception], ...] = (*_DAMAGE, *also)
        try:
            yield
        except FormatError:
            raise
        except damage as error:
            detail = f"{error!s:.60} is missing or unknown" if isinstance(error, KeyError) else error
            raise self.error(f"{prefix}: {detail!s:.300}") from None

    def was_replaced(self) -> bool:
        """Whether `path` names another file than the one that was opened."""
        return not os.path.samestat(os.fstat(self._file.fileno()), self.path.stat())

    def limit_expansion(self, unpacked: int, packed: int) -> None:
        """Refuse a small file that would fill the memory or the disk."""
        if unpacked > _ALWAYS_ALLOWED + _MAX_RATIO * packed:
            problem = f"it unpacks to over {_MAX_RATIO:,} times its size"
            raise self.error(f"{problem}; if that is as it should be, store it without compression")

    def not_finite(self, key: Any, place: str) -> FormatError:
        name = key[:40].decode(errors="replace") if isinstance(key, bytes) else key
        owner = "it" if key is None else f"the vector of {name!r}"
        return self.error(f"{owner} holds NaN, infinity or a value too large for float32", place)

    def require_finite(self, table: np.ndarray, keys: Sequence[Any] | None = None, what: str = "row") -> None:
        if (bad := first_not_finite(table)) is not None:
            raise self.not_finite(keys[bad] if keys else None, f"{what} {bad + 1:,}")

    def chunks(self, skip: int = 0, zeros: int = 0) -> Iterator[bytes]:
        """The content in pieces, after `skip` bytes of the head. So many `zeros` may pack to nothing."""
        yield self.head[skip:]
        total, unpacked = os.fstat(self._file.fileno()).st_size, len(self.head)
        while chunk := self._stream.read(CHUNK):
            unpacked += len(chunk)
            if total and self._file.seekable():
                self.limit_expansion(unpacked - zeros, total)
                self.report(Progress("reading", self._file.tell(), total))
            yield chunk

    @contextmanager
    def seekable(self, zeros: int = 0) -> Iterator[BinaryIO]:
        """The content as a real file, at its start: the file itself, or an unpacked temporary copy."""
        if self.size is not None:
            self._file.seek(0)
            yield self._file
            return
        with tempfile.TemporaryFile() as copy:
            for chunk in self.chunks(zeros=zeros):
                try:
                    copy.write(chunk)
                    copy.flush()
                except OSError as error:
                    with suppress(OSError):  # closing tries the write again, and would hide this error
                        copy.close()
                    problem = f"cannot unpack it into {tempfile.gettempdir()}: {error.strerror}"
                    raise OSError(error.errno, problem, str(self.path)) from None
            copy.seek(0)
            yield copy

    @contextmanager
    def member(self, name: str, member: ZipMember) -> Iterator["Source"]:
        """A file in this zip archive."""
        with member() as stream:
            yield replace(
                self, path=Path(f"{self.path}/{name}"), head=stream.read(HEAD), size=None, _stream=stream
            )

    def mapped(self, zeros: int = 0) -> np.ndarray:
        """The content as read-only bytes, which stay valid after the file is closed."""
        with self.seekable(zeros) as file:
            if self.network and sys.platform == "win32":  # which could not save over a mapped model
                return np.frombuffer(file.read(), np.uint8)
            return map_file(file)


@contextmanager
def opened(path: StrPath, **wanted: Any) -> Iterator[Source]:
    """The file at `path`. What is `wanted` of it are those fields of `Source` that have a default."""
    with Path(path).open("rb") as file, decompressing(file, path) as stream:
        status = os.fstat(file.fileno())
        size = status.st_size if stream is file and stat.S_ISREG(status.st_mode) else None
        yield Source(Path(path), stream.read(HEAD), size, stream, file, **wanted)


@dataclass(frozen=True)
class Target:
    """A file being written."""

    path: Path
    stream: BinaryIO
    dtype: np.dtype
    report: Report
    spaced_keys: bool = False  # whether keys in text may hold spaces

    def checked(self, rows: np.ndarray, start: int, keys: Sequence[Any] | None = None) -> np.ndarray:
        """A table's rows from `start` on, ready to write. Refuses a value that could not be read back."""
        block = converted(rows, self.dtype)
        if (bad := first_not_finite(block)) is None:
            return block
        name = (
            f"row {start + bad + 1:,} of a table" if keys is None else f"the vector of {keys[start + bad]!r}"
        )
        finite = np.isfinite(rows[bad]).all()
        problem = f"a value too large for {self.dtype.name}" if finite else "NaN or infinity"
        raise ValueError(f"cannot write {self.path}: {name} holds {problem}")

    def blocks(self, table: np.ndarray, keys: Sequence[Any] | None = None) -> Iterator[np.ndarray]:
        """`table` as checked, contiguous blocks of rows."""
        return (block for _, block in self.placed_blocks(table, keys))

    def placed_blocks(self, table: np.ndarray, keys: Sequence[Any] | None) -> Iterator[tuple[slice, Any]]:
        """Those blocks, each with its place in `table`."""
        for start, rows in row_blocks(table):
            self.report(Progress("writing", start, len(table)))
            yield slice(start, start + len(rows)), self.checked(rows, start, keys)


def row_blocks(table: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Views of about one chunk each, with the numbers of their first rows."""
    step = max(CHUNK // 4 // table.shape[1], 1)
    for section in sections(table):
        for start in range(section.start, section.stop, step):
            yield start, table[start : min(start + step, section.stop)]


def converted(values: np.ndarray, dtype: Any = np.float32) -> np.ndarray:
    """`values`, contiguous and aligned. One that is too large becomes infinity, for the caller to report."""
    with np.errstate(over="ignore", invalid="ignore"):
        return np.require(values, dtype, ["C_CONTIGUOUS", "ALIGNED"])


def first_not_finite(rows: np.ndarray) -> int | None:
    """The first row that holds NaN or infinity."""
    for start, block in row_blocks(rows):
        if not (finite := np.isfinite(block)).all():
            return start + int(finite.all(axis=1).argmin())
    return None
