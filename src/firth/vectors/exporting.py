"""Writing a matrix that arrives in blocks, and whose height is known only at its end."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import BinaryIO

import numpy as np

from firth import machine
from firth.formats import decimals
from firth.text.parallel import ordered_map


def _write_npy(blocks: Iterable[np.ndarray], dim: int, stream: BinaryIO) -> None:
    # NumPy pads the header so that the height can grow in place.
    header = {"descr": np.dtype(np.float32).str, "fortran_order": False}
    np.lib.format.write_array_header_1_0(stream, header | {"shape": (0, dim)})
    rows = 0
    for block in blocks:
        stream.write(block.data)
        rows += len(block)
    stream.seek(0)
    np.lib.format.write_array_header_1_0(stream, header | {"shape": (rows, dim)})


def _write_parquet(blocks: Iterable[np.ndarray], dim: int, stream: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    schema = pa.schema({"vector": pa.list_(pa.float32(), dim)})
    with parquet.ParquetWriter(stream, schema, use_dictionary=False, compression="none") as writer:
        for block in blocks:
            writer.write(pa.table([pa.FixedSizeListArray.from_arrays(block.ravel(), dim)], schema=schema))


def _write_lines(
    separator: bytes, line: bytes, blocks: Iterable[np.ndarray], dim: int, stream: BinaryIO
) -> None:
    stream.writelines(b"".join(line % row for row in rows) for rows in _formatted(blocks, separator))


def _write_json(blocks: Iterable[np.ndarray], dim: int, stream: BinaryIO) -> None:
    stream.write(b"[")
    for number, rows in enumerate(_formatted(blocks, b",")):
        stream.write(b"%s\n[%s]" % (b"," if number else b"", b"],\n[".join(rows)))
    stream.write(b"\n]\n")


def _formatted(blocks: Iterable[np.ndarray], separator: bytes) -> Iterator[list[bytes]]:
    return ordered_map(lambda block: decimals.format_rows(block, separator), blocks, machine.cpus())


WRITERS: dict[str, Callable[[Iterable[np.ndarray], int, BinaryIO], None]] = {
    ".npy": _write_npy,
    ".parquet": _write_parquet,
    ".json": _write_json,
    ".jsonl": partial(_write_lines, b",", b"[%s]\n"),
    ".csv": partial(_write_lines, b",", b"%s\n"),
    ".tsv": partial(_write_lines, b"\t", b"%s\n"),
    ".txt": partial(_write_lines, b" ", b"%s\n"),
}
