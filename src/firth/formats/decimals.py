"""Rows of floats to and from decimal text. Arrow does the work, and lets other threads run meanwhile."""

import bisect
from collections.abc import Sequence
from typing import Any

import numpy as np

from firth.text.ragged import offsets_of


def split(texts: Sequence[bytes]) -> tuple[Any, np.ndarray]:
    """The fields of all the texts as one Arrow array, and how many each text has. A blank text has one."""
    import pyarrow as pa
    import pyarrow.compute as pc

    strings = _strings(texts)
    fields = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(strings.view(pa.string())))
    return fields.values, np.diff(np.frombuffer(fields.buffers()[1], np.int32, len(texts) + 1))


def parse(fields: Any, dtype: type = np.float32) -> np.ndarray | None:
    """The fields as floats, or None if one is not a number."""
    import pyarrow as pa

    try:
        numbers = fields.cast(pa.from_numpy_dtype(dtype))
    except pa.ArrowInvalid:
        return None
    return np.frombuffer(numbers.buffers()[1], dtype, len(numbers))


def first_unreadable(fields: Any) -> int:
    return bisect.bisect(range(len(fields)), False, key=lambda last: parse(fields[: last + 1]) is None)


def format_rows(block: np.ndarray, separator: bytes) -> list[bytes]:
    """Each row of floats in the fewest digits that read back to the same bits."""
    import pyarrow as pa
    import pyarrow.compute as pc

    numbers = pa.Array.from_buffers(pa.from_numpy_dtype(block.dtype), block.size, [None, pa.py_buffer(block)])
    offsets = pa.py_buffer(np.arange(0, block.size + 1, block.shape[1], dtype=np.int32))
    fields = numbers.cast(pa.string()).view(pa.binary())
    rows = pa.Array.from_buffers(pa.list_(pa.binary()), len(block), [None, offsets], children=[fields])
    return pc.binary_join(rows, _strings([separator])[0]).to_pylist()


def _strings(texts: Sequence[bytes]) -> Any:
    """Built from buffers, since `pyarrow.array` would first import pandas."""
    import pyarrow as pa

    offsets = offsets_of(np.fromiter(map(len, texts), np.int64, len(texts))).astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(texts))]
    return pa.Array.from_buffers(pa.binary(), len(texts), buffers)
