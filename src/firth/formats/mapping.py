"""Tables that are mapped from files, and going through them in little memory."""

import mmap
import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import numpy as np

from firth.formats.quantized import Quantized

RESIDENT = 1 << 28  # bytes of one table that a pass over it keeps in memory


class _Map(mmap.mmap):
    """A whole file, read-only. Unlike a caller's own map, it holds no change that dropping pages loses."""

    descriptor: int  # kept open, since the path may come to name another file


def map_file(file: BinaryIO) -> np.ndarray:
    """The content as read-only bytes, which stay valid after the file is closed."""
    memory = _Map(file.fileno(), 0, access=mmap.ACCESS_READ)
    memory.descriptor = os.dup(file.fileno())
    weakref.finalize(memory, os.close, memory.descriptor)
    return np.ndarray(len(memory), np.uint8, memory)


def private_copy(table: np.ndarray) -> np.ndarray:
    """A copy. That of a mapped table takes memory only for the pages that are written to."""
    if (memory := _map_of(table)) is None:
        return table.copy()
    offset = table.ctypes.data - np.frombuffer(memory, np.uint8).ctypes.data
    try:
        twin = mmap.mmap(memory.descriptor, len(memory), access=mmap.ACCESS_COPY)
    except OSError:  # the file is larger than the memory, so it can only be read
        return table
    return np.ndarray(table.shape, table.dtype, twin, offset, table.strides)


def sections(table: np.ndarray) -> Iterator[slice]:
    """Runs of rows that cover `table`. Each run of a large mapped table leaves memory after its turn."""
    memory = _map_of(table) if table.nbytes > RESIDENT else None
    if memory is None or not hasattr(memory, "madvise"):  # which Windows lacks
        yield slice(0, len(table))
        return
    step = max(len(table) * RESIDENT // table.nbytes, 1)
    for start in range(0, len(table), step):
        yield slice(start, min(start + step, len(table)))
        memory.madvise(mmap.MADV_DONTNEED)


def stacked(blocks: Iterable[np.ndarray], shape: tuple[int, int], spill: bool = True) -> np.ndarray:
    """Blocks of rows as one float32 table. With `spill`, a large one is mapped from a temporary file."""
    if spill and 4 * shape[0] * shape[1] > RESIDENT:
        with tempfile.TemporaryFile() as file:
            file.writelines(np.ascontiguousarray(block, np.float32).data for block in blocks)
            file.flush()
            return map_file(file).view(np.float32).reshape(shape)
    table, start = np.empty(shape, np.float32), 0
    for block in blocks:
        table[start : start + len(block)] = block
        start += len(block)
    return table


def _map_of(table: Any) -> _Map | None:
    owner: Any = table.codes if isinstance(table, Quantized) else table
    while isinstance(owner, np.ndarray):
        owner = owner.base
    return owner if isinstance(owner, _Map) else None
