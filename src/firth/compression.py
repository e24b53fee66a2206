"""Compressed streams and zip archives: told by their content when read, and by their suffix when written."""

import bz2
import errno
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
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
ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")  # the second starts an empty archive


def plain_suffix(path: StrPath) -> str:
    """The lower-case suffix of `path` under any compression: `.txt` for `a.TXT.gz`."""
    name = Path(Path(path).name.lower())
    return (Path(name.stem) if name.suffix in SUFFIXES else name).suffix


@contextmanager
def decompressing(stream: io.BufferedReader, name: StrPath) -> Iterator[BinaryIO]:
    """What `stream` holds, which is `stream` itself unless it is compressed. Damage is a FormatError.

    Args:
        stream: The bytes of a file, from its start.
        name: What messages call the file.
    """
    start = stream.peek(10)
    kind = next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, start)), None)
    if kind is None:
        yield stream
        return
    with _naming_damage(name), _open(kind, stream, "rb") as plain:
        yield plain


@dataclass(frozen=True)
class ZipMember:
    """A file in an open zip archive."""

    archive: zipfile.ZipFile
    info: zipfile.ZipInfo  # with its `filename`, `file_size` and `compress_size`
    name: str  # for messages, such as `books.zip/emma.txt`

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The file's bytes. Damage, a password or an unknown method of compression is a FormatError."""
        with _naming_zip_faults(self.name):
            stream: Any = self.archive.open(self.info.filename)
        with _naming_damage(self.name), io.BufferedReader(stream) as buffered:
            yield buffered


@contextmanager
def unzipping(stream: BinaryIO, name: StrPath) -> Iterator[list[ZipMember]]:
    """The files in the zip archive `stream`, in order of name and without hidden ones.

    Args:
        stream: The archive. It stays open.
        name: What messages call it.
    """
    if not stream.seekable():
        raise FormatError(f"{name} is a zip archive, which cannot be read from a pipe; give its path")
    with _naming_zip_faults(name):
        archive = zipfile.ZipFile(stream)
    with archive:
        files = {PurePosixPath(info.filename).parts: info for info in archive.infolist()}
        yield [
            ZipMember(archive, files[parts], f"{name}/{files[parts].filename}")
            for parts in sorted(files)
            if parts
            and not files[parts].is_dir()
            and not any(part.startswith((".", "__MACOSX")) for part in parts)
        ]


@contextmanager
def _naming_zip_faults(name: StrPath) -> Iterator[None]:
    try:
        with _naming_damage(name):
            yield
    except RuntimeError as error:  # a password, or a method or version that Python lacks
        raise FormatError(f"{name}: {error}; unpack the archive first") from None
    except FormatError:
        raise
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


@contextmanager
def compressing(stream: BinaryIO, name: StrPath) -> Iterator[BinaryIO]:
    """A writer onto `stream` that compresses if the suffix of `name` says so. `stream` stays open."""
    kind = Path(name).suffix.lower()
    if kind not in SUFFIXES:
        yield stream
        return
    with _open(kind, stream, "wb") as compressed:
        yield compressed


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
