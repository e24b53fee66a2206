"""One worker: it reads its shards, trains on them with an ordinary back end, and merges some of the rows."""

import copy
import dataclasses
import warnings
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from firth import machine
from firth.backends import Job, Loss, open_backend, require_device
from firth.backends.cpu.contention import row_visits
from firth.backends.tables import aligned
from firth.remote import Address
from firth.settings import Settings
from firth.text import Corpus, Key, Tokenizer, scan
from firth.text.parallel import ordered_map
from firth.text.reading import spelt_as, with_integers
from firth.text.stream import IdStream
from firth.training.cluster import merging, rounds, shards
from firth.training.cluster.merging import Changes

_BLOCK_ROWS = 64  # rows are dealt out to the workers that merge them in blocks of this size


class RestartedError(Exception):
    """The worker is a replacement, and has no tables yet."""


@dataclass(frozen=True)
class Assignment:
    """What a worker is to read."""

    share: list[shards.Shard]
    settings: Settings
    tokenizer: Tokenizer | None
    integer_keys: bool  # whether the model that training goes on from has those
    part: tuple[int, int] | None = None  # of a log's groups, as `Corpus.part` takes it


@dataclass(frozen=True)
class Summary:
    """A worker's shards in the vocabulary that the driver chose."""

    entries: int
    fingerprint: str
    has_pairs: bool


class Worker:
    """The calls up to `start` may be repeated, so that a replacement is brought up like any other worker."""

    def __init__(self) -> None:
        self._scanned: Corpus | None = None
        self._notes: list[str] = []  # the warnings that reading gave, which only the driver can show
        self._corpus: Corpus | None = None
        self._replica: Replica | None = None

    def has_tables(self) -> bool:
        return self._replica is not None

    def divide(
        self, names: list[Path | Address], workers: int, settings: Settings
    ) -> list[list[shards.Shard]]:
        return shards.divide(names, workers, settings)

    def count(self, assignment: Assignment) -> tuple[Corpus, list[str]]:
        """The words of the shards and their counts, without the text, and any notes for the user."""
        return dataclasses.replace(self._scan(assignment), ids=IdStream([])), self._notes

    def select(self, assignment: Assignment, words: list[Key]) -> Summary:
        if self._corpus is None:
            corpus = self._scan(assignment)
            corpus = spelt_as(corpus, words) if assignment.part else corpus
            self._corpus = corpus.select(words, assignment.settings.thread_count)
            self._scanned = None
        return Summary(len(self._corpus), self._corpus.fingerprint(), _has_pairs(self._corpus))

    def start(self, job: Job, rows: np.ndarray, index: int, workers: int, tokens_in_round: float) -> None:
        """Train `job`, whose tables are `rows`, as one of so many workers."""
        if self._corpus is None:
            raise RestartedError
        if self._replica:
            self._replica.backend.close()
            self._replica = None
        self._replica = Replica(job, rows, self._corpus, index, workers, tokens_in_round)

    def train(self, round: rounds.Round) -> list[Loss | Changes]:
        """The loss, then the changes for each worker to merge."""
        return [self._started().train(round), *self._started().changes(round.period)]

    def merge(self, *parts: Changes) -> Changes:
        return self._started().merge(parts)

    def apply_changes(self, *merged: Changes) -> None:
        self._started().apply_changes(merged)

    def synced_rows(self) -> np.ndarray:
        return self._started().synced.rows

    def _started(self) -> "Replica":
        if self._replica is None:
            raise RestartedError
        return self._replica

    def _scan(self, assignment: Assignment) -> Corpus:
        if self._scanned is None:
            require_device(assignment.settings)
            with shards.local_files(assignment.share) as files, warnings.catch_warnings(record=True) as notes:
                warnings.simplefilter("always", UserWarning)
                corpus = scan(files, assignment.settings, tokenizer=assignment.tokenizer)
            self._notes = [shards.with_shard_names(str(n.message), files, assignment.share) for n in notes]
            corpus = corpus.part(*assignment.part) if assignment.part else corpus
            self._scanned = with_integers(corpus) if assignment.integer_keys else corpus
        return self._scanned


class Replica:
    """Two copies of the model: `synced`, which is the same on all workers, and `local`, which is trained."""

    def __init__(
        self, job: Job, rows: np.ndarray, corpus: Corpus, index: int, workers: int, tokens_in_round: float
    ) -> None:
        machine.require_memory(
            2 * rows.nbytes, "a worker's two copies of the tables", "lower dim or max_vocabulary"
        )
        self.local, self.synced = (
            dataclasses.replace(job.tables, rows=aligned(*rows.shape)) for _ in range(2)
        )
        self.local.rows[:] = self.synced.rows[:] = rows
        job = dataclasses.replace(copy.deepcopy(job), tables=self.local)  # Ray's arrays are read-only
        self._job = job
        self.backend, self._entries, self._index = open_backend(job, corpus), len(corpus), index
        self._threads, self.row_visits = job.settings.thread_count, row_visits(job).astype(np.float32)
        self._periods = rounds.periods(self.row_visits * tokens_in_round)
        mergers = np.arange(len(rows)) // _BLOCK_ROWS % workers
        self._parts = [np.flatnonzero(mergers == worker) for worker in range(workers)]
        self._state: dict[str, np.ndarray] = {}
        self._unit = (
            self.backend.chunk_size if tokens_in_round / workers >= 2 * self.backend.chunk_size else 1
        )

    def train(self, round: rounds.Round) -> Loss:
        seed = np.random.SeedSequence([round.epoch.seed, self._index]).generate_state(1, np.uint64)[0]
        epoch = dataclasses.replace(round.epoch, seed=int(seed) >> 2)
        start, stop = self._position(round.start), self._position(round.stop)
        loss = self.backend.train(epoch, start, stop, Loss()) if start < stop else Loss()
        self._state = self.backend.state()
        if round.decay:
            for tables in self.local, self.synced:
                dataclasses.replace(self._job, tables=tables).decay(round.decay)
        return loss

    def changes(self, period: int) -> list[Changes]:
        due = (part[self._periods[part] <= period] for part in self._parts)
        find = partial(merging.changes, self.local.rows, self.synced.rows, dim=self.local.dim)
        return list(ordered_map(find, due, self._threads))

    def merge(self, parts: tuple[Changes, ...]) -> Changes:
        return merging.merge(
            parts, merging.common_directions(self.synced, self.row_visits), self.local.first_output
        )

    def apply_changes(self, merged: tuple[Changes, ...]) -> None:
        apply = partial(merging.apply_changes, self.local.rows, self.synced.rows)
        list(ordered_map(lambda part: apply(*part), merged, self._threads))
        self.backend.restore(self._state)

    def _position(self, share: float) -> int:
        """In whole chunks, unless a round is shorter than those."""
        return self._entries if share == 1 else int(share * self._entries) // self._unit * self._unit


def _has_pairs(corpus: Corpus) -> bool:
    try:
        corpus.require_pairs()
    except ValueError:
        return False
    return True
