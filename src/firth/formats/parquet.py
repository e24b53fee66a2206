"""Parquet: a row for each key, with the columns `key`, `vector` and perhaps `count`."""

import os
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from firth.formats import columns
from firth.formats.checks import check
from firth.formats.records import Embeddings
from firth.formats.streams import Source, Target

_BATCH = 4096  # rows


def read(source: Source) -> Embeddings:
    with (
        source.seekable() as file,
        source.parsing("this Parquet file cannot be read", pa.ArrowException, OSError),
    ):
        table = pq.ParquetFile(file, page_checksum_verification=True)
        source.limit_expansion(_count_values(table.metadata), os.fstat(file.fileno()).st_size)
        wanted = min(table.metadata.num_rows, source.limit or table.metadata.num_rows)
        batches = partial(table.iter_batches, _BATCH, None)
        embeddings = columns.read(table.schema_arrow, batches, wanted, source.error)
        check(embeddings)
    source.require_finite(embeddings.matrix, embeddings.keys)
    return embeddings


def _count_values(metadata: Any) -> int:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return sum(group.column(index).num_values for group in groups for index in range(group.num_columns))


def write(embeddings: Embeddings, target: Target) -> None:
    table = columns.key_columns(embeddings)
    schema = columns.with_vectors(table[:0], np.empty((0, embeddings.matrix.shape[1]), np.float32)).schema
    # Dictionaries, compression and statistics cost time, and gain nothing on such floats.
    options = {"use_dictionary": False, "compression": "none", "write_statistics": ["key"]}
    with pq.ParquetWriter(target.stream, schema, write_page_checksum=True, **options) as writer:
        for rows, block in target.placed_blocks(embeddings.matrix, embeddings.keys):
            writer.write_table(columns.with_vectors(table[rows], block))
