"""A corpus that stays with the workers. The driver learns only its words and their counts."""

import hashlib
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import ray

from firth.progress import Progress, Report
from firth.remote import Address
from firth.settings import Settings
from firth.text import Corpus, Key, Tokenizer, choose_words
from firth.text.reading import spelt_as
from firth.text.stream import IdStream
from firth.training.cluster.pool import WorkerPool, as_finished, gather
from firth.training.cluster.worker import Assignment, Summary


@dataclass(frozen=True, eq=False, repr=False)
class ShardedCorpus(Corpus):
    """The driver's view of the corpus. Its length counts all the workers' ids, but it holds none."""

    pool: WorkerPool
    assignments: list[Assignment]
    summaries: list[Summary]

    def __len__(self) -> int:
        return sum(summary.entries for summary in self.summaries)

    def require_pairs(self) -> None:
        if not any(summary.has_pairs for summary in self.summaries):
            Corpus(
                self.words, self.counts, self.tokenizer, self.tokens, self.sentences, self.ids
            ).require_pairs()

    def fingerprint(self) -> str:
        return hashlib.sha256(" ".join(part.fingerprint for part in self.summaries).encode()).hexdigest()[:32]

    def read_again(self) -> None:
        """Have replaced workers read their shards."""
        summaries = _select(self.pool, self.assignments, self.words)
        for assignment, now, before in zip(self.assignments, summaries, self.summaries):
            if now != before:
                raise ValueError(f"a shard changed during training: {assignment.share[0]}, or one after it")


def read_shards(
    pool: WorkerPool,
    names: list[Path | Address],
    settings: Settings,
    tokenizer: Tokenizer | None,
    known: Sequence[Key],
    report: Report,
) -> ShardedCorpus:
    """Have each worker read a share of the files, and choose the vocabulary as one machine would."""
    assignments = _assign(pool, names, settings.changed(threads=pool.threads), tokenizer, known)
    parts = pool.retrying(lambda: _count(pool, assignments, report))
    if settings.group is not None:
        if not parts[-1].sentences:
            raise ValueError(f"the log has fewer groups than the {len(parts)} workers; lower --workers")
        parts = [spelt_as(part, known) for part in parts]
    filled = [part for part in parts if part.tokens] or parts[:1]
    if len({part.tokenizer.kind for part in filled}) > 1:
        raise ValueError("a corpus holds texts or token lists, but some shards hold one and some the other")
    totals: Counter[Key] = Counter()
    for part in parts:  # in order, so that ties go by first appearance
        totals.update(dict(zip(part.words, part.counts.tolist())))
    words = choose_words(list(totals), np.fromiter(totals.values(), np.int64), settings, known)
    return ShardedCorpus(
        words,
        np.fromiter(map(totals.__getitem__, words), np.int64),
        filled[0].tokenizer,
        sum(part.tokens for part in parts),
        sum(part.sentences for part in parts),
        IdStream([]),
        pool,
        assignments,
        pool.retrying(lambda: _select(pool, assignments, words)),
        holds=filled[0].holds,
        ordered=filled[0].ordered,
    )


def _assign(
    pool: WorkerPool,
    names: list[Path | Address],
    settings: Settings,
    tokenizer: Tokenizer | None,
    known: Sequence[Key],
) -> list[Assignment]:
    workers = len(pool.workers)
    wanted = workers if settings.group is None else 1
    (shares,) = pool.retrying(lambda: gather([pool.workers[0].divide.remote(names, wanted, settings)]))
    if settings.group is not None:  # a group's rows may lie in any file, so each worker reads them all
        return [Assignment(shares[0], settings, tokenizer, False, (n, workers)) for n in range(workers)]
    if len(shares) < wanted:
        message = (
            f"only {len(shares)} of {wanted} workers have a shard: compressed files, archives, tables, "
            "wrapped prose and files whose encoding is guessed stay whole"
        )
        warnings.warn(message, stacklevel=1)
        pool.shrink(len(shares))
    integer_keys = len(known) > 0 and not any(isinstance(word, str) for word in known)
    return [Assignment(share, settings, tokenizer, integer_keys) for share in shares]


def _count(pool: WorkerPool, assignments: list[Assignment], report: Report) -> list[Corpus]:
    calls = [worker.count.remote(assignment) for worker, assignment in zip(pool.workers, assignments)]
    for done, _ in enumerate(chain([None], as_finished(calls))):
        report(Progress("reading", done, len(calls), f"{done} of {len(calls)} workers"))
    parts, notes = zip(*gather(calls))
    for note in dict.fromkeys(chain(*notes)):
        warnings.warn(note, stacklevel=1)
    return list(parts)


def _select(pool: WorkerPool, assignments: list[Assignment], words: list[Key]) -> list[Summary]:
    shared: Any = ray.put(words)
    return gather([worker.select.remote(own, shared) for worker, own in zip(pool.workers, assignments)])
