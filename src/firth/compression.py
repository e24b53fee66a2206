"""Compressed streams: told by their content when read, and by their suffix when written."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from firth.errors import FormatError
from firth.files import StrPath

_SIGNATURES = {
    ".gz": rb"\x1f\x8b\x08",
    ".bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    ".xz": rb"\xfd7zXZ\x00",
    ".zst": rb"\x28\xb5\x2f\xfd",
}
SUFFIXES = tuple(_SIGNATURES)


def plain_suffix(path: StrPath) -> str:
    """The lower-case suffix under any compression: `.txt` for `a.TXT.gz`."""
    name = Path(Path(path).name.lower())
    return (Path(name.stem) if name.suffix in SUFFIXES else name).suffix


@contextmanager
def decompressing(stream: io.BufferedReader, name: StrPath) -> Iterator[BinaryIO]:
    """What `stream` holds, which is `stream` itself unless it is compressed. Damage is a FormatError."""
    start = stream.peek(10)
    kind = next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, start)), None)
    if kind is None:
        yield stream
        return
    try:
        with _open(kind, stream, "rb") as plain:
            yield plain
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        if getattr(error, "errno", None) or isinstance(error, FormatError):  # the disk's, or the reader's
            raise
        raise FormatError(f"{name}: the compressed data is damaged or cut short ({error})") from None


@contextmanager
def compressing(stream: BinaryIO, name: StrPath) -> Iterator[BinaryIO]:
    """A writer onto `stream` that compresses if the suffix of `name` says so. `stream` stays open."""
    kind = Path(name).suffix.lower()
    if kind not in SUFFIXES:
        yield stream
        return
    with _open(kind, stream, "wb") as packed:
        yield packed


def _open(kind: str, stream: BinaryIO, mode: Any) -> Any:
    # The fastest levels: numbers pack only a tenth tighter at the slowest, in ten times as long.
    if kind == ".gz":
        return gzip.GzipFile("", mode, compresslevel=1, fileobj=stream, mtime=0)
    if kind == ".bz2":
        return bz2.BZ2File(stream, mode)
    if kind == ".xz":
        return lzma.LZMAFile(stream, mode, preset=0 if mode == "wb" else None)

    import pyarrow as pa

    if mode == "rb":
        return io.BufferedReader(pa.CompressedInputStream(stream, "zstd"))
    stream.flush()
    # Arrow closes what it wraps, so it gets a second handle on the file.
    return pa.CompressedOutputStream(open(stream.fileno(), "wb", closefd=False), "zstd")
