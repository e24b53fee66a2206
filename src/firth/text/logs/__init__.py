"""Logs: long tables with one row for each event, grouped into sentences.

`batches` reads three columns, `cells` makes ids and times of their values, and `grouping` sorts the rows.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from firth.progress import Progress, Report
from firth.settings import TextSettings
from firth.text.corpus import Corpus
from firth.text.files import FileReader
from firth.text.folders import list_files
from firth.text.logs import batches
from firth.text.logs.grouping import Sorter, open_sorter
from firth.text.numbering import END
from firth.text.phrasebook import Key
from firth.text.stream import IdStream
from firth.text.tokenizer import Tokenizer


def scan_log(source: Any, settings: TextSettings, tokenizer: Tokenizer, report: Report) -> Corpus:
    """A sentence for each group, in the order of the groups' ids.

    Args:
        source: A path, a list of paths, or a data frame.
        settings: They name the columns.
        tokenizer: Is kept for queries. No id goes through it.
        report: Is told the progress.
    """
    files = list_files(source)
    reader = FileReader(files, settings, report)
    parts = reader.read_all(lambda file: batches.of_file(file, reader, settings))
    with open_sorter(settings) as sorter:
        for batch in parts if files else batches.of_frame(source, settings):
            sorter.add(batch)
            done = reader.done if reader.total else sorter.rows
            report(Progress("reading", done, reader.total or None, f"{sorter.rows:,} rows"))
        words, counts, ids = _collect(sorter, report)
    kept = int(counts.sum())
    lacking = " or ".join(map(repr, batches.wanted_columns(settings).values()))
    if not kept:
        raise ValueError(
            f"every row of the log lacks its {lacking}" if sorter.rows else "the log has no rows"
        )
    if kept < sorter.rows:
        message = (
            f"skipped {sorter.rows - kept:,} of the log's {sorter.rows:,} rows, whose {lacking} is missing"
        )
        warnings.warn(message, stacklevel=1)
    return Corpus(
        words, counts, tokenizer, kept, len(ids) - kept, ids, holds="log", ordered=settings.keeps_order
    )


def _collect(sorter: Sorter, report: Report) -> tuple[list[Key], np.ndarray, IdStream]:
    """The items in order of first appearance, their counts, and the stream of their ids."""
    keys, groups = sorter.grouped()
    new_ids, counts = np.full(len(keys), -1, np.int32), np.zeros(len(keys), np.int64)
    seen: list[int] = []

    def blocks() -> Iterator[np.ndarray]:
        for items, starts in groups:
            unseen, places = np.unique(items[new_ids[items] < 0], return_index=True)
            unseen = unseen[places.argsort()]
            new_ids[unseen] = np.arange(len(seen), len(seen) + len(unseen))
            seen.extend(unseen.tolist())
            counts[:] += np.bincount(items, minlength=len(keys))
            report(Progress("grouping", int(counts.sum()), sorter.rows))
            yield np.insert(new_ids[items], starts, END)
        yield np.array([END])

    ids = IdStream(blocks())
    return [keys[item] for item in seen], counts[seen], ids
