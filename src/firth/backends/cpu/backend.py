"""The CPU back end: it cuts a stretch into chunks, and has threads plan and train them."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from firth import machine
from firth.backends.cpu import lockstep
from firth.backends.cpu.contention import batch_size, hot_rows
from firth.backends.cpu.hogwild import train_chunk
from firth.backends.cpu.plan import Plan, Planner
from firth.backends.cpu.private import Private
from firth.backends.cpu.products import LANES
from firth.backends.cpu.rows import Layout, Rows, mean_inputs, most_inputs, most_outputs
from firth.backends.cpu.step import make_steps, step_bytes
from firth.backends.job import Chunk, Job, Loss, Pass
from firth.text import Corpus
from firth.text.parallel import ordered_map

# Each chunk holds the GIL for about as long as 2,000 ids take to train, so many threads need large chunks.
# A pass needs many of them too, to be shuffled and shared out. Sizes are in ids.
_SMALL_CHUNK, _LARGEST_CHUNK = 2**15, 2**17
_LEAST_CHUNKS = 128
_CHUNK_FLOATS = 2**28  # the most that a chunk may touch: about 50 ms of work
_USUAL_ROWS = 32  # that few words exceed, with n-grams or a path through the tree
# Where very long tokens bunch up, a chunk is halved until its n-grams' list is no longer than this.
_MOST_INPUTS, _LEAST_HALF = 2**21, 128
_STEPS_PER_MERGE = 8192  # of a thread's private rows. Three times as many cost 0.007 in analogies


class CpuBackend:
    def __init__(self, job: Job, corpus: Corpus) -> None:
        settings, self._table, width = job.settings, job.tables.rows, job.tables.rows.shape[1]
        self._job, self._entries = job, len(corpus)
        batch = _lockstep_batch(job, corpus)
        self._planner = Planner(job, corpus, batch)
        self._recipe = recipe = self._planner.recipe
        inputs, targets = recipe.words
        longest = inputs * most_inputs(job), targets * most_outputs(job) + recipe.shared  # lists of rows
        usual = max(mean_inputs(job), _USUAL_ROWS) * (inputs + targets) + recipe.shared
        self.chunk_size = _chunk_size(len(corpus), min(sum(longest), usual) * self._planner.pieces, width)

        threads = min(settings.thread_count, -(-len(corpus) // self.chunk_size))
        if settings.deterministic:
            threads = min(threads, machine.cpus()) if batch else 1
        self._threads, self._tuner = threads, lockstep.ThreadTuner(threads) if batch else None
        tokens = len(corpus) * job.epochs
        hot = hot_rows(job, 1 if batch else threads, tokens, inputs, targets, recipe.shared)
        self._layout = Layout(job, hot)
        at_once = [batch] if batch else [2] * threads  # steps: one batch for all, or two for each thread
        machine.require_memory(
            sum(at_once) * step_bytes(*longest) + threads * 2 * len(hot) * 4 * width,
            "the threads' lists of rows",
            "lower window or threads, or leave out very long tokens",
        )
        self._steps = [make_steps(count, *longest, width) for count in at_once]
        self._private = [Private(self._table, hot) for _ in at_once]
        self._pool, self._stopped = ThreadPoolExecutor(threads, "firth"), threading.Event()

    def train(self, epoch: Pass, start: int, stop: int, loss: Loss) -> Loss:
        chunks = list(epoch.chunks(start, stop, self.chunk_size, self._entries))
        losses = (
            self._in_lockstep(self._tuner, epoch, chunks) if self._tuner else self._hogwild(epoch, chunks)
        )
        return sum((Loss(*fields) for fields in losses.tolist()), loss)

    def _hogwild(self, epoch: Pass, chunks: list[Chunk]) -> np.ndarray:
        # The last chunks are cut small, so that the threads finish together. That changes their negatives,
        # so a pass that only measures is left whole.
        if self._threads > 1 and (epoch.first_rate or epoch.last_rate):
            last = chunks[-self._threads :]
            chunks = chunks[: -self._threads] + [part for chunk in last for part in chunk.cut(_SMALL_CHUNK)]
        queue, threads = iter(range(len(chunks))), min(self._threads, len(chunks))
        losses = np.zeros((len(chunks), 3))

        def work(thread: int) -> None:
            self._private[thread].take()
            for index in queue:
                if self._stopped.is_set():
                    return
                losses[index] = self._train_chunk(chunks[index], epoch.seed, thread)

        self._on_threads(work, threads)
        return losses

    def _train_chunk(self, chunk: Chunk, seed: int, thread: int) -> np.ndarray:
        plan = self._planner.plan(chunk, seed)
        half = (chunk.stop - chunk.start) // 2
        if half >= _LEAST_HALF and self._layout.count_inputs(plan) > _MOST_INPUTS:
            return np.sum([self._train_chunk(part, seed, thread) for part in chunk.cut(half)], axis=0)
        private, loss = self._private[thread], np.zeros(3)
        rows = self._layout.locate(plan, private.rows)
        for part in plan.parts(_STEPS_PER_MERGE):
            loss += train_chunk(part, rows, self._recipe, self._steps[thread])
            private.merge()
        return loss

    def _in_lockstep(self, tuner: lockstep.ThreadTuner, epoch: Pass, chunks: list[Chunk]) -> np.ndarray:
        def planned(chunk: Chunk) -> tuple[Plan, Rows]:
            plan = self._planner.plan(chunk, epoch.seed)
            return plan, self._layout.locate(plan, self._private[0].rows)

        def work(plan: Plan, rows: Rows, shared: lockstep.Shared, threads: int, _: int) -> None:
            while not self._stopped.is_set():
                if lockstep.join_chunk(plan, rows, self._recipe, self._steps[0], shared, threads):
                    return
                time.sleep(1e-4)

        losses = np.zeros((len(chunks), 3))
        plans = ordered_map(planned, chunks, self._threads)
        for (plan, rows), loss in zip(plans, losses):
            shared = lockstep.Shared.start(self._table, loss)
            with tuner.timed(len(plan.steps)) as threads:
                self._on_threads(partial(work, plan, rows, shared, threads), threads)
        return losses

    def decay(self, amount: float) -> None:
        self._job.decay(amount, self._threads)

    def _on_threads(self, work: Callable[[int], None], threads: int) -> None:
        if threads == 1:
            work(0)
        else:
            list(self._pool.map(work, range(threads)))

    def state(self) -> dict[str, np.ndarray]:
        return {}

    def restore(self, state: dict[str, np.ndarray]) -> None:
        """Threads work on the job's own tables, and keep nothing between stretches."""

    def close(self) -> None:
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)


def _chunk_size(entries: int, rows: int, width: int) -> int:
    """For a corpus of so many `entries`, where LANES centres list so many `rows` of that `width`."""
    floats = rows * max(width, 64)  # a narrower row takes as long, and as much room in the lists
    largest = min(max(entries // _LEAST_CHUNKS, _SMALL_CHUNK), _LARGEST_CHUNK)
    return int(np.clip(_CHUNK_FLOATS // floats, 1, largest // LANES)) * LANES


def _lockstep_batch(job: Job, corpus: Corpus) -> int:
    """The steps that threads work out together, or 0 where each takes its own in turn."""
    settings = job.settings
    if settings.deterministic and not settings.kind.tree and not job.subwords:
        batch = batch_size(job, LANES)
        return batch if batch >= lockstep.LEAST_RUN and len(corpus) > _SMALL_CHUNK else 0
    return 0
