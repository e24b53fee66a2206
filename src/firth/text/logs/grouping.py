"""Sorting a log's rows into groups. DuckDB does it, and moves to disk what does not fit its share of memory.

It sees only arrays under fixed names: no path, column name or id of the user's is ever part of a query.
"""

import errno
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from pyarrow import compute

from firth import termination
from firth.settings import TextSettings
from firth.text.logs import cells
from firth.text.logs.batches import ROWS, Batch
from firth.text.numbering import Numbering
from firth.text.phrasebook import Key
from firth.text.sources import MISSING

MEMORY = "1GB"
_MOST_THREADS = 8  # each needs a part of that memory

_CREATE = (
    "CREATE TABLE log (item INTEGER, group_number BIGINT, group_text VARCHAR, whole BIGINT, fraction DOUBLE)"
)
_ADD_NUMBERED = "INSERT INTO log BY NAME SELECT * EXCLUDE (name), name AS group_number FROM batch"
# The text `7` or `7.0` is the same group as the number 7 in another file, but `007` is not.
_ADD_NAMED = """
    INSERT INTO log BY NAME
    SELECT * EXCLUDE (name, number),
        CASE WHEN name IN (number::VARCHAR, number::VARCHAR || '.0') THEN number END AS group_number,
        CASE WHEN group_number IS NULL THEN name END AS group_text
    FROM (SELECT *, TRY_CAST(name AS BIGINT) AS number FROM batch)
"""
_HAS_NAMES = "SELECT count(group_number) = 0 OR bool_or(group_text NOT IN (SELECT unnest(?))) FROM log"


@contextmanager
def open_sorter(settings: TextSettings) -> Iterator["Sorter"]:
    """An empty `Sorter`, whose files are deleted afterwards."""
    with termination.as_exception(), tempfile.TemporaryDirectory(prefix="firth-") as folder:
        config: dict[str, Any] = {
            "memory_limit": MEMORY,
            "temp_directory": folder,
            "threads": min(settings.thread_count, _MOST_THREADS),
            "autoinstall_known_extensions": False,
        }
        try:
            with duckdb.connect(config=config) as database:
                yield Sorter(database, settings)
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            problem = (
                f"cannot sort the log ({str(error).splitlines()[0]}); set TMPDIR to a folder with more room"
            )
            raise OSError(errno.ENOSPC, problem, tempfile.gettempdir()) from None
        except (RuntimeError, OSError) as error:
            if str(error) == "Query interrupted":  # what DuckDB makes of any signal
                raise KeyboardInterrupt from None
            raise


class Sorter:
    """Takes a log's rows in any order, and gives them back group by group."""

    def __init__(self, database: Any, settings: TextSettings) -> None:
        self._database, self._settings = database, settings
        self._items = Numbering()  # by spelling
        self._are_dates: set[bool] = set()
        self._has_fractions = False
        self.rows = 0
        database.execute("SET enable_progress_bar = false")
        database.execute(_CREATE)

    def add(self, batch: Batch) -> None:
        """Take in a batch. Rows with a missing value drop out later."""
        groups = self._convert(batch, "group", cells.as_ids)
        columns = {"name": groups, "item": self._convert(batch, "column", self._number_items)}
        if self._settings.order is not None:
            columns |= self._convert(batch, "order", self._split_times)
        self._database.register("batch", pa.table(columns))
        self._database.execute(_ADD_NUMBERED if groups.type == pa.int64() else _ADD_NAMED)
        self._database.unregister("batch")
        self.rows += len(groups)

    def grouped(self) -> tuple[list[Key], Iterator[tuple[np.ndarray, np.ndarray]]]:
        """The items' keys, and blocks of rows: places among those keys, and where a later group starts."""
        run = self._database.execute
        # A row that is skipped, such as one of totals, has no say in whether ids are numbers.
        complete = "item IS NOT NULL" + ("" if self._settings.order is None else " AND whole IS NOT NULL")
        [(has_names,)] = run(f"{_HAS_NAMES} WHERE {complete}", [list(MISSING)]).fetchall()
        name = "coalesce(group_text, group_number::VARCHAR)" if has_names else "group_number"
        complete += f" AND {name} IS NOT NULL"
        items = self._database.sql(f"SELECT DISTINCT item FROM log WHERE {complete}").fetchnumpy()["item"]
        spellings = list(self._items)
        spelt = cells.item_keys([spellings[item] for item in items.tolist()])
        keys: list[Any] = sorted(set(spelt) - {None})  # type: ignore[type-var]
        places = pa.array(map(Numbering(keys).get, spelt), pa.int32())
        self._database.register("places", pa.table({"item": items, "place": places}).drop_null())
        query = f"""
            SELECT {name} AS name, place FROM log JOIN places USING (item)
            WHERE {complete} ORDER BY name, {self._order_within_groups()}
        """
        return keys, _with_starts(self._database.sql(query).to_arrow_reader(ROWS))

    def _order_within_groups(self) -> str:
        """Ties stay as they came. A set is sorted by key, so that the order of its rows changes nothing."""
        if self._settings.order is None:
            return "log.rowid" if self._settings.keeps_order else "place"
        return "whole, coalesce(fraction, 0), log.rowid" if self._has_fractions else "whole, log.rowid"

    def _convert(self, batch: Batch, setting: str, convert: Callable[[Any], Any]) -> Any:
        try:
            return convert(batch.columns[setting])
        except (ValueError, pa.ArrowException) as error:
            raise ValueError(f"{batch.name}, column {getattr(self._settings, setting)!r}: {error}") from None

    def _number_items(self, values: Any) -> Any:
        coded = cells.as_ids(values).dictionary_encode()
        numbers = self._items.number(coded.dictionary.cast(pa.large_string()).to_pylist())
        return pa.array(numbers).take(coded.indices)

    def _split_times(self, values: Any) -> dict[str, Any]:
        whole, fraction, are_dates = cells.as_times(values)
        if whole.null_count < len(whole):
            self._are_dates.add(are_dates)
        if len(self._are_dates) > 1:
            raise ValueError("some rows of the log hold numbers, and others dates")
        self._has_fractions |= fraction is not None
        return {"whole": whole} if fraction is None else {"whole": whole, "fraction": fraction}


def _with_starts(blocks: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    last = None
    for block in filter(len, blocks):
        names, places = block.columns
        before = pa.concat_arrays([names[:1] if last is None else last, names[:-1]])
        yield places.to_numpy(), np.flatnonzero(compute.not_equal(names, before))
        last = names[-1:]
