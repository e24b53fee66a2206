"""Parquet: a row for each key, with the columns `key`, `vector` and perhaps `count`."""

import os
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyarrow import types

from firth.formats.checks import check
from firth.formats.keys import key_array
from firth.formats.records import Embeddings
from firth.formats.rows import Rows
from firth.formats.streams import Source, Target, converted
from firth.settings import MAX_DIM

_BATCH = 4096  # rows


def read(source: Source) -> Embeddings:
    with (
        source.seekable() as file,
        source.parsing("this Parquet file cannot be read", pa.ArrowException, OSError),
    ):
        table = pq.ParquetFile(file, page_checksum_verification=True)
        source.limit_expansion(_count_values(table.metadata), os.fstat(file.fileno()).st_size)
        embeddings = _read_table(table, source)
        check(embeddings)
    source.require_finite(embeddings.matrix, embeddings.keys)
    return embeddings


def _count_values(metadata: Any) -> int:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return sum(group.column(index).num_values for group in groups for index in range(group.num_columns))


def _read_table(table: Any, source: Source) -> Embeddings:
    schema = table.schema_arrow
    has_ids = "id" in schema.names and "key" not in schema.names and not any(map(_is_text, schema.types))
    key = _column(schema, "id" if has_ids else "key", "strings", _is_text)
    vector = _value_columns(schema)
    counted = schema.names.count("count") == 1 and types.is_integer(schema.field("count").type)
    wanted = min(table.metadata.num_rows, source.limit or table.metadata.num_rows)
    dim = getattr(schema.field(vector[0]).type, "list_size", None)
    keys: list[Any] = []
    counts: list[int] = []
    rows = None
    for batch in table.iter_batches(_BATCH, columns=[key, *vector, *["count"] * counted]):
        batch = batch.slice(0, max(wanted - len(keys), 0))
        if not len(batch):
            break
        block = _vectors(batch, vector, dim, len(keys), source)
        dim = block.shape[1]
        rows = rows or Rows(dim, 0, wanted)
        rows.append(block)
        keys += batch[key].to_pylist()
        counts += batch["count"].to_pylist() if counted else []
    if len(keys) < wanted or not set(map(type, keys)) <= {str, int}:
        raise ValueError(f"it does not hold a string or an integer for each of its {wanted:,} keys")
    matrix = rows.finish() if rows else np.empty((0, dim or 1), np.float32)
    return Embeddings(keys, matrix, np.array(counts).astype(np.int64) if counted else None)


def _value_columns(schema: Any) -> list[str]:
    """One column of lists, or else one of floats for each dimension, numbered as by pandas or R."""
    numbered = {
        field.name: int(found[1])
        for field in schema
        if types.is_floating(field.type) and (found := re.fullmatch(r"\D*(\d{1,9})", field.name))
    }
    if len(numbered) > 1 and not any(map(_is_vector, schema.types)):
        return sorted(numbered, key=numbered.__getitem__)
    name = _column(schema, "vector", "lists of numbers", _is_vector)
    if not _is_vector(schema.field(name).type):
        raise ValueError(f"the column {name!r} does not hold lists of numbers")
    return [name]


def _column(schema: Any, name: str, kind: str, suits: Callable[[Any], bool]) -> str:
    """The column `name`, or else the only one of a suitable type."""
    found = [name] if name in schema.names else [field.name for field in schema if suits(field.type)]
    if len(found) != 1 or schema.names.count(found[0]) != 1:
        raise ValueError(
            f"it needs a column {name!r}, or just one column of {kind}; it has {schema.names[:9]}"
        )
    return found[0]


def _is_text(type: Any) -> bool:
    """pandas writes its categories as a dictionary."""
    return (type.value_type if types.is_dictionary(type) else type) in (pa.string(), pa.large_string())


def _is_vector(type: Any) -> bool:
    listed = types.is_list(type) or types.is_large_list(type) or types.is_fixed_size_list(type)
    return listed and (types.is_floating(type.value_type) or types.is_integer(type.value_type))


def _vectors(batch: Any, names: list[str], dim: int | None, before: int, source: Source) -> np.ndarray:
    for column, title in zip(batch.columns, batch.schema.names):
        if column.null_count:
            raise source.error(
                f"{title!r} is missing", f"row {before + column.to_pylist().index(None) + 1:,}"
            )
    if len(names) > 1:
        return converted(np.column_stack([batch[name].to_numpy() for name in names]))
    lists = batch[names[0]]
    lengths = pc.list_value_length(lists).to_numpy()
    dim = dim or min(max(int(lengths[0]), 1), MAX_DIM)
    if (wrong := np.flatnonzero(lengths != dim)).size:
        problem = f"the row has {lengths[wrong[0]]:,} values, where {dim:,} are expected"
        raise source.error(problem, f"row {before + wrong[0] + 1:,}")
    return converted(lists.flatten().to_numpy(zero_copy_only=False)).reshape(-1, dim)


def write(embeddings: Embeddings, target: Target) -> None:
    dim = embeddings.matrix.shape[1]
    keys = key_array(embeddings.keys, "parquet")
    columns = {"key": pa.array(keys, pa.string() if isinstance(keys, list) else pa.int64())}
    if embeddings.counts is not None:
        columns["count"] = pa.array(embeddings.counts, pa.int64())
    table = pa.table(columns)
    schema = table.schema.insert(1, pa.field("vector", pa.list_(pa.float32(), dim)))
    # Dictionaries, compression and statistics cost time, and gain nothing on such floats.
    options = {"use_dictionary": False, "compression": "none", "write_statistics": ["key"]}
    with pq.ParquetWriter(target.stream, schema, write_page_checksum=True, **options) as writer:
        for rows, block in target.placed_blocks(embeddings.matrix, embeddings.keys):
            vectors = pa.FixedSizeListArray.from_arrays(block.ravel(), dim)
            writer.write_table(table[rows].add_column(1, schema.field(1), vectors))
