"""Every word's neighbours, found a block of words at a time and written as a table."""

import codecs
import csv
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from firth import machine
from firth.compression import compressing, plain_suffix
from firth.files import replacing
from firth.formats.keys import key_array
from firth.progress import Progress, Report
from firth.text import Key
from firth.text.parallel import ordered_map
from firth.vectors import search
from firth.vectors.index import IndexedStorage
from firth.vectors.ranking import Candidates, Leaders, Ranking
from firth.vectors.storage import Storage

COLUMNS = ("query", "rank", "word", "cosine")

Block = tuple[np.ndarray, ...]  # the columns, with rows in place of words

_TILE = 1024  # words on each side of one product
_MOST_LEADERS = 1 << 23  # neighbours that may be held for words whose turn has not come, 40 bytes each
_BATCH = 1 << 16  # neighbours that other searches find at a time
_SEPARATORS = {".tsv": "\t", ".csv": ","}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def all_neighbours(storage: Storage, k: int, count: int, report: Report) -> Iterator[Block]:
    """The `k` nearest others of each of the first `count` rows, among those. A row of zeros has none."""
    k, start = min(k + 1, count), 0
    indexed = isinstance(storage, IndexedStorage) and storage.index.effort(k, count)
    symmetric = not indexed and k <= _TILE and k * count <= _MOST_LEADERS
    for rows, scores in (_by_symmetry if symmetric else _by_batches)(storage, k, count, report):
        queries = np.arange(start, start := start + len(rows))
        others = rows != queries[:, None]
        ranks = others.cumsum(axis=1)
        kept = others & (ranks < k) & (storage.norms[queries, None] > 0)
        yield queries.repeat(kept.sum(axis=1)), ranks[kept], rows[kept], scores[kept].clip(-1, 1)


def _by_batches(storage: Storage, k: int, count: int, report: Report) -> Iterator[Ranking]:
    for part in search.spans(count, _BATCH // k):
        yield storage.nearest(storage[part], k, count)
        report(Progress("searching", part.stop, count))


def _by_symmetry(storage: Storage, k: int, count: int, report: Report) -> Iterator[Ranking]:
    """Only the upper triangle of cosines is computed: each tile serves its rows, and its columns too."""
    from threadpoolctl import ThreadpoolController

    lengths, blas = search.divisors_of(storage.norms)[:, None], ThreadpoolController()
    parts = list(search.spans(count, _TILE))
    waiting = [(part, Leaders(part.stop - part.start, k)) for part in parts]

    def sift(pair: tuple[slice, Leaders]) -> list[tuple[Leaders, Candidates]]:
        columns, theirs = pair
        tile = directions @ (storage[columns] / lengths[columns]).T
        found = [(ours, ours.sift(tile, columns.start))]
        return found if theirs is ours else [*found, (theirs, theirs.sift(tile.T, rows.start))]

    while waiting:
        rows, ours = waiting[0]
        directions = storage[rows] / lengths[rows]
        with blas.limit(limits=1, user_api="blas"):  # a thread for each tile sifts in parallel too
            for found in ordered_map(sift, waiting, machine.cpus()):
                for leaders, candidates in found:
                    leaders.add(candidates)
        del waiting[0]
        yield ours.ranking()
        report(Progress("searching", count**2 - (count - rows.stop) ** 2, count**2))


def table_suffix(path: Path) -> str:
    """The kind of table that a name asks for."""
    if plain_suffix(path) not in _SEPARATORS and path.suffix.lower() != ".parquet":
        raise ValueError(f"{path}: the name must end in .tsv, .csv or .parquet")
    return plain_suffix(path)


def write_neighbours(blocks: Iterable[Block], words: Sequence[Key], path: Path) -> None:
    suffix = table_suffix(path)
    keys = key_array(words, suffix)
    write = _write_parquet if suffix == ".parquet" else partial(_write_text, separator=_SEPARATORS[suffix])
    with replacing(path) as file, compressing(file, path) as stream:
        write(blocks, keys, stream)


def _write_parquet(blocks: Iterable[Block], keys: list[str] | np.ndarray, stream: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow import parquet

    words = pa.array(keys)
    schema = pa.schema(zip(COLUMNS, (words.type, pa.int64(), words.type, pa.float32())))
    with parquet.ParquetWriter(stream, schema) as writer:
        for queries, ranks, rows, scores in blocks:
            writer.write(pa.table([words.take(queries), ranks, words.take(rows), scores], schema=schema))


def _write_text(
    blocks: Iterable[Block], keys: list[str] | np.ndarray, stream: BinaryIO, separator: str
) -> None:
    words = np.array(_without_formulas(keys) if isinstance(keys, list) else keys, object)
    ending = "\r\n" if "\r" in "".join(map(str, keys)) else "\n"  # csv quotes only the line end that it uses
    writer = csv.writer(codecs.getwriter("utf-8")(stream), delimiter=separator, lineterminator=ending)
    writer.writerow(COLUMNS)
    for queries, ranks, rows, scores in blocks:
        cosines = map("{:.6f}".format, scores.tolist())
        writer.writerows(zip(words[queries], ranks.tolist(), words[rows], cosines))


def _without_formulas(keys: list[str]) -> list[str]:
    """Keys that a spreadsheet would compute get the apostrophe by which it knows text."""
    if example := next((key for key in keys if key.startswith(_FORMULA_STARTS)), None):
        warnings.warn(
            f"words such as {example!r:.40} are written after an apostrophe, "
            "so that no spreadsheet runs them; a .parquet file keeps them as they are",
            stacklevel=2,
        )
    return [f"'{key}" if key.startswith(_FORMULA_STARTS) else key for key in keys]
