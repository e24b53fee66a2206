"""Compressed streams and zip archives: told by their content when read, and by their suffix when written."""

import bz2
import errno
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from firth.errors import FormatError
from firth.files import StrPath

_SIGNATURES = {
    ".gz": re.compile(rb"\x1f\x8b\x08"),
    ".bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    ".xz": re.compile(rb"\xfd7zXZ\x00"),
    ".zst": re.compile(rb"\x28\xb5\x2f\xfd"),
}
SUFFIXES = tuple(_SIGNATURES)
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")  # the second starts an empty archive
_HIDDEN_OR_FOLDER = re.compile(r"(^|/)(\.[^/]|__MACOSX|$)")

ZipMember = Callable[[], AbstractContextManager[BinaryIO]]  # opens a file in an archive


def plain_suffix(path: StrPath) -> str:
    """The lower-case suffix of `path` under any compression: `.txt` for `a.TXT.gz`."""
    name = Path(os.fspath(path).lower())
    return (Path(name.stem) if name.suffix in SUFFIXES else name).suffix


def compression_of(head: bytes) -> str | None:
    """The suffix of the compression that a file's first bytes show, if any."""
    return next((kind for kind, signature in _SIGNATURES.items() if signature.match(head)), None)


@contextmanager
def decompressing(stream: io.BufferedReader, name: StrPath) -> Iterator[BinaryIO]:
    """What `stream` holds, which is `stream` itself unless it is compressed. Damage is a FormatError.

    Args:
        stream: The bytes of a file, from its start.
        name: What messages call the file.
    """
    if (kind := compression_of(stream.peek(10))) is None:
        yield stream
        return
    with _naming_damage(name), _open(kind, stream, "rb") as plain:
        yield plain


@contextmanager
def unzipping(stream: BinaryIO, name: StrPath) -> Iterator[dict[str, ZipMember]]:
    """The files in the zip archive `stream` by name, in that order and without hidden ones.

    Args:
        stream: The archive. It stays open.
        name: What messages call it.
    """
    if not stream.seekable():
        raise FormatError(f"{name} is a zip archive, which cannot be read from a pipe; give its path")
    with _naming_damage(name), _naming_zip_faults(name):
        archive = zipfile.ZipFile(stream)
    with archive:
        names = sorted(archive.namelist(), key=lambda inner: inner.split("/"))
        yield {
            inner: partial(_open_member, archive, inner, f"{name}/{inner}")
            for inner in names
            if not _HIDDEN_OR_FOLDER.search(inner)
        }


@contextmanager
def _open_member(archive: zipfile.ZipFile, inner: str, name: str) -> Iterator[BinaryIO]:
    """Its bytes, decompressed. Damage, a password or an unknown method of packing is a FormatError."""
    with _naming_damage(name):
        with _naming_zip_faults(name):
            stream: Any = archive.open(inner)
        with io.BufferedReader(stream) as packed, decompressing(packed, name) as plain:
            yield plain


@contextmanager
def _naming_zip_faults(name: StrPath) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:  # a password, or a method or version that Python lacks
        raise FormatError(f"{name}: {error}; unpack the archive first") from None
    except (ValueError, OverflowError) as error:  # a name that does not decode, or an impossible offset
        raise FormatError(f"{name}: the archive is damaged ({error})") from None


@contextmanager
def _naming_damage(name: StrPath) -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError, lzma.LZMAError, zlib.error, zipfile.BadZipFile) as error:
        # The disk's errors and the reader's pass. A damaged offset makes a seek fail with EINVAL.
        if getattr(error, "errno", None) not in (None, errno.EINVAL) or isinstance(error, FormatError):
            raise
        raise FormatError(f"{name}: the compressed data is damaged or cut short ({error})") from None


def compressing(stream: BinaryIO, name: StrPath) -> AbstractContextManager[BinaryIO]:
    """A writer onto `stream` that compresses if the suffix of `name` says so. `stream` stays open."""
    kind = Path(name).suffix.lower()
    return _open(kind, stream, "wb") if kind in SUFFIXES else nullcontext(stream)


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
