"""NumPy's files: an .npz of `keys`, `vectors` and `counts`, or an .npy matrix with its keys beside it."""

import io
import math
import tokenize
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

from firth import machine
from firth.compression import plain_suffix
from firth.formats.checks import check
from firth.formats.keys import beside, key_array
from firth.formats.records import Embeddings
from firth.formats.streams import Source, Target, converted

_NPY = b"\x93NUMPY"
_KEYS = ".keys.txt"
_MAX_HEADER = 1 << 14


def key_file(path: Path) -> Path | None:
    return beside(path, _KEYS) if plain_suffix(path) == ".npy" else None


def read(source: Source) -> Embeddings:
    with source.parsing("this NumPy file cannot be read"):
        whole = _read_pair(source) if source.head.startswith(_NPY) else _read_archive(source)
        check(whole)
    part = whole.first(source.limit)
    matrix = converted(part.matrix)
    source.require_finite(matrix, part.keys)
    counts = None if part.counts is None else part.counts.astype(np.int64)
    return Embeddings(part.keys, matrix, counts)


def _read_pair(source: Source) -> Embeddings:
    path = beside(source.path, _KEYS)
    if not path.is_file():
        raise ValueError(f"a bare matrix needs its keys, one to a line, in {path}")
    keys = path.read_text(source.encoding).removeprefix("\ufeff").split("\n")
    if source.was_replaced():  # then these may be the keys of the next matrix
        raise ValueError("it was replaced while it was being read; load it again")
    return Embeddings(list(filter(None, keys)), npy_array(source.mapped()))


def _read_archive(source: Source) -> Embeddings:
    with source.seekable() as file:
        arrays = npz_arrays(file, ("keys", "vectors"), ("counts",))
    keys = arrays["keys"]
    if keys.ndim != 1 or keys.dtype.kind not in "Uiu":
        raise ValueError("its keys are not a list of strings or integers")
    if keys.dtype.kind == "U" and keys.view(f"{keys.dtype.byteorder}u4").max(initial=0) > 0x10FFFF:
        raise ValueError("its keys are not Unicode")
    return Embeddings(keys.tolist(), arrays["vectors"], arrays.get("counts"))


def npz_arrays(file: IO[bytes], needed: Sequence[str], optional: Sequence[str] = ()) -> dict[str, np.ndarray]:
    """Some arrays of an .npz file."""
    try:
        with zipfile.ZipFile(file) as archive:
            entries = {entry.filename.removesuffix(".npy"): entry for entry in archive.infolist()}
            if not entries.keys() >= set(needed):
                names = " and ".join(map(repr, needed))
                raise ValueError(f"it needs the arrays {names}, and has {list(entries)[:9]}")
            entries = {name: entries[name] for name in (*needed, *optional) if name in entries}
            # Other methods unpack without bound, whatever size the archive states.
            if {e.compress_type for e in entries.values()} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise ValueError("it is packed by a method that NumPy does not use")
            size = sum(entry.file_size for entry in entries.values())
            machine.require_memory(size, "its arrays", "save them as .npy files, which are mapped")
            contents = {name: archive.open(entry).read(entry.file_size) for name, entry in entries.items()}
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
        raise ValueError(str(error) or "it is cut short") from None
    return {name: npy_array(np.frombuffer(content, np.uint8)) for name, content in contents.items()}


def npy_array(data: np.ndarray) -> np.ndarray:
    """A view of the bytes of an .npy file. `np.load` would allocate whatever the header claims."""
    start = io.BytesIO(data[:_MAX_HEADER].tobytes())
    first = np.lib.format.read_magic(start) == (1, 0)
    read_header = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
    try:
        shape, fortran, dtype = read_header(start)
    except (SyntaxError, tokenize.TokenError, MemoryError):  # the last is the parser's, for deep nesting
        raise ValueError("an array's header is not readable") from None
    if dtype.kind not in "Ufiu" or not dtype.itemsize:
        raise ValueError(f"it holds an array of {dtype}, where numbers or strings are needed")
    body = data[start.tell() :]
    if math.prod(shape) * dtype.itemsize != len(body):
        raise ValueError(f"a header promises {shape} values of {dtype}, but {len(body):,} bytes follow it")
    return body.view(dtype).reshape(shape, order="F" if fortran else "C")


def write(embeddings: Embeddings, target: Target) -> None:
    if key_file(target.path):
        _write_matrix(embeddings, target, target.stream)
        return
    keys = key_array(embeddings.keys, "numpy", "\0")
    if isinstance(keys, list):
        size = 4 * len(keys) * max(map(len, keys), default=0)
        machine.require_memory(size, "the keys, each padded to the longest,", "choose another format")
        keys = np.array(keys, str)
    # A gzip stream claims that it can seek, and then fails to go back, so the archive only gets to write.
    stream: Any = SimpleNamespace(write=target.stream.write, flush=target.stream.flush)
    with zipfile.ZipFile(stream, "w") as archive:
        for name, array in {"keys": keys, "counts": embeddings.counts}.items():
            if array is not None:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                    np.save(entry, array)
        with archive.open("vectors.npy", "w", force_zip64=True) as entry:
            _write_matrix(embeddings, target, entry)


def _write_matrix(embeddings: Embeddings, target: Target, stream: IO[bytes]) -> None:
    header = {"descr": "<f4", "fortran_order": False, "shape": embeddings.matrix.shape}
    np.lib.format.write_array_header_1_0(stream, header)
    for block in target.blocks(embeddings.matrix, embeddings.keys):
        stream.write(block.tobytes())
