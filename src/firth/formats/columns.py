"""Keys and vectors as Arrow's columns, in a Parquet file or in memory."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from firth.formats.keys import key_array
from firth.formats.records import Embeddings
from firth.formats.rows import Rows
from firth.formats.streams import converted
from firth.settings import MAX_DIM

Fault = Callable[[str, str], ValueError]  # the error for a problem at a place


def _fault(problem: str, place: str) -> ValueError:
    return ValueError(f"{place}: {problem}")


def read(
    schema: Any, batches: Callable[[list[str]], Iterable[Any]], wanted: int, fault: Fault = _fault
) -> Embeddings:
    """The first `wanted` rows of a table, of which `batches` gives the columns that are named."""
    has_ids = "id" in schema.names and "key" not in schema.names and not any(map(_is_text, schema.types))
    key = _column(schema, "id" if has_ids else "key", "strings", _is_text)
    vector = _value_columns(schema)
    counted = schema.names.count("count") == 1 and types.is_integer(schema.field("count").type)
    dim = getattr(schema.field(vector[0]).type, "list_size", None)
    keys: list[Any] = []
    counts: list[int] = []
    rows = None
    for batch in filter(len, batches([key, *vector, *["count"] * counted])):
        batch = batch.slice(0, max(wanted - len(keys), 0))
        if not len(batch):
            break
        block = _vectors(batch, vector, dim, len(keys), fault)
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
    strings = pa.string(), pa.large_string(), pa.string_view()
    return (type.value_type if types.is_dictionary(type) else type) in strings


def _is_vector(type: Any) -> bool:
    listed = types.is_list(type) or types.is_large_list(type) or types.is_fixed_size_list(type)
    return listed and (types.is_floating(type.value_type) or types.is_integer(type.value_type))


def _vectors(batch: Any, names: list[str], dim: int | None, before: int, fault: Fault) -> np.ndarray:
    for column, title in zip(batch.columns, batch.schema.names):
        if column.null_count:
            raise fault(f"{title!r} is missing", f"row {before + column.to_pylist().index(None) + 1:,}")
    if len(names) > 1:
        return converted(np.column_stack([batch[name].to_numpy() for name in names]))
    lists = batch[names[0]]
    lengths = pc.list_value_length(lists).to_numpy()
    dim = dim or min(max(int(lengths[0]), 1), MAX_DIM)
    if (wrong := np.flatnonzero(lengths != dim)).size:
        problem = f"the row has {lengths[wrong[0]]:,} values, where {dim:,} are expected"
        raise fault(problem, f"row {before + wrong[0] + 1:,}")
    return converted(lists.flatten().to_numpy(zero_copy_only=False)).reshape(-1, dim)


def key_columns(embeddings: Embeddings) -> Any:
    """A table of the keys, and of the counts if they are known."""
    keys = key_array(embeddings.keys, "parquet")
    columns = {"key": pa.array(keys, pa.string() if isinstance(keys, list) else pa.int64())}
    if embeddings.counts is not None:
        columns["count"] = pa.array(embeddings.counts, pa.int64())
    return pa.table(columns)


def with_vectors(table: Any, rows: np.ndarray) -> Any:
    """That `table` with the column `vector`, of float32 `rows`."""
    return table.add_column(1, "vector", pa.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1]))
