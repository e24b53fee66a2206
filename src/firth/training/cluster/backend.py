"""The cluster as one more back end. Rows go from worker to worker; the driver fetches them only to save."""

import dataclasses
from functools import partial
from typing import Any

import numpy as np
import ray

from firth.backends import Job, Loss, Pass
from firth.text import Corpus
from firth.training.cluster.corpus import ShardedCorpus
from firth.training.cluster.pool import gather
from firth.training.cluster.rounds import LONGEST_PERIOD, Round, nth_round, rounds_in_epoch

_EXCHANGE_ALL = Round(Pass(0, 0, 0), start=0, stop=0, period=LONGEST_PERIOD)


class ClusterBackend:
    """A chunk is one round, in which every worker gets through the same share of its own shards."""

    def __init__(self, job: Job, corpus: Corpus) -> None:
        assert isinstance(corpus, ShardedCorpus)
        self._job, self._corpus, self._pool = job, corpus, corpus.pool
        self._longest = max(summary.entries for summary in corpus.summaries)
        self.chunk_size = -(-len(corpus) // rounds_in_epoch(job.epochs, self._longest, len(job.rate_scales)))
        self._number = 0  # of rounds so far
        self._started = False  # whether the workers have tables
        self._unfetched: list[Round] = []  # trained since the job's own tables were up to date
        self._pending: list[Any] = []  # calls that end the last round, and that nobody has waited for

    def train(self, epoch: Pass, start: int, stop: int, loss: Loss) -> Loss:
        entries = len(self._corpus)
        for at in range(start, stop, self.chunk_size):
            self._number += 1
            shares = at / entries, min(at + self.chunk_size, stop) / entries
            for round in nth_round(self._number, epoch, *shares, self._longest):
                loss += self._run_surely(round)
        return loss

    def decay(self, amount: float) -> None:
        self._run_surely(Round(Pass(0, 0, 0), start=0, stop=0, period=0, decay=amount))

    def state(self) -> dict[str, np.ndarray]:
        if self._unfetched:
            self._job.tables.rows[:] = self._pool.retrying(self._fetch, self._recover)
            self._unfetched = []
        return {"rounds": np.array([self._number])}

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self._number, self._started, self._unfetched = int(state["rounds"][0]), False, []

    def close(self) -> None:
        """The workers keep running, since they hold the corpus."""

    def _run_surely(self, round: Round) -> Loss:
        """Run a round, whatever workers are lost on the way."""
        loss = self._pool.retrying(partial(self._run_round, round), self._recover)
        self._unfetched.append(round)
        return loss

    def _run_round(self, round: Round) -> Loss:
        """Each worker trains and sends each other one a part of its changes; all apply the merged parts."""
        if not self._started:
            self._start(ray.put(self._job.tables.rows))
        workers = self._pool.workers
        losses, *parts = zip(*(w.train.options(num_returns=1 + len(workers)).remote(round) for w in workers))
        merged = [worker.merge.remote(*part) for worker, part in zip(workers, parts)]
        earlier, self._pending = self._pending, [worker.apply_changes.remote(*merged) for worker in workers]
        return sum(gather([*losses, *earlier])[: len(workers)], Loss())

    def _fetch(self) -> np.ndarray:
        self._run_round(_EXCHANGE_ALL)
        return gather([self._pool.workers[0].synced_rows.remote(), *self._pending])[0]

    def _start(self, rows: Any) -> None:
        job, workers = self._job, self._pool.workers
        settings = job.settings.changed(threads=self._pool.threads)
        no_rows = dataclasses.replace(job.tables, rows=job.tables.rows[:0])
        shared = ray.put(dataclasses.replace(job, settings=settings, tables=no_rows))
        gather(
            [
                w.start.remote(shared, rows, index, len(workers), self.chunk_size)
                for index, w in enumerate(workers)
            ]
        )
        self._started, self._pending = True, []

    def _recover(self, survivors: list[bool]) -> None:
        """Start all workers from one survivor's synced rows, and repeat the rounds that those may lack."""
        self._corpus.read_again()
        rounds = self._unfetched
        if self._started and any(survivors):
            self._start(self._pool.workers[survivors.index(True)].synced_rows.remote())
            # The last round does not count: its exchange may be what failed.
            whole = [n for n, round in enumerate(rounds[:-1], 1) if round.period == LONGEST_PERIOD]
            rounds = rounds[max(whole, default=0) :]
        else:
            self._start(ray.put(self._job.tables.rows))
        for round in rounds:
            self._run_round(round)
