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
from firth.backends.cpu.hogwild import exchange, train_chunk
from firth.backends.cpu.lists import Layout
from firth.backends.cpu.plan import Plan, Planner
from firth.backends.cpu.products import LANES
from firth.backends.cpu.step import make_steps
from firth.backends.job import Chunk, Job, Loss, Pass
from firth.backends.tables import aligned
from firth.text import Corpus
from firth.text.parallel import ordered_map

_LARGEST_CHUNK = 32_768  # ids
_CHUNK_FLOATS = 2**28  # the most that a chunk may touch: about 50 ms of work


class CpuBackend:
    def __init__(self, job: Job, corpus: Corpus) -> None:
        settings, width = job.settings, job.tables.rows.shape[1]
        self.decay, self._entries = job.decay, len(corpus)
        batch = _lockstep_batch(job, corpus)
        self._planner = Planner(job, corpus, batch)
        self._recipe = recipe = self._planner.recipe
        inputs, targets = (
            (LANES * recipe.span, LANES) if recipe.cbow else (LANES, recipe.span)
        )  # words in a step
        longest = inputs * _most_members(job), targets * _most_outputs(job) + recipe.shared  # and their rows
        floats = min(sum(longest), 32 * (inputs + targets) + recipe.shared) * self._planner.pieces * width
        self.chunk_size = int(np.clip(_CHUNK_FLOATS // floats, 1, _LARGEST_CHUNK // LANES)) * LANES

        threads = min(settings.thread_count, -(-len(corpus) // self.chunk_size))
        if settings.deterministic:
            threads = min(threads, machine.cpus()) if batch else 1
        self._threads, self._tuner = threads, lockstep.ThreadTuner(threads) if batch else None
        tokens = len(corpus) * job.epochs
        self._hot = hot_rows(job, 1 if batch else threads, tokens, inputs, targets, recipe.shared)
        self._layout = _layout(job, self._hot)
        slots = [batch] if batch else [2] * threads
        machine.require_memory(
            sum(slots) * (24 * longest[0] + 60 * longest[1]),
            "the threads' lists of rows",
            "lower window or threads, or leave out very long tokens",
        )
        self._steps = [make_steps(count, *longest, width) for count in slots]
        self._pool, self._stopped = ThreadPoolExecutor(threads, "firth"), threading.Event()

    def train(self, epoch: Pass, start: int, stop: int, loss: Loss) -> Loss:
        chunks = list(epoch.chunks(start, stop, self.chunk_size, self._entries))
        losses = np.zeros((len(chunks), 3))
        if self._tuner:
            self._in_lockstep(self._tuner, epoch, chunks, losses)
        else:
            self._hogwild(epoch, chunks, losses)
        return sum((Loss(*fields) for fields in losses.tolist()), loss)

    def _hogwild(self, epoch: Pass, chunks: list[Chunk], losses: np.ndarray) -> None:
        queue, table, threads = iter(range(len(chunks))), self._layout.table, min(self._threads, len(chunks))
        # Each thread's copy of a hot row goes most of the way to its optimum, so their sum would overshoot.
        share = 1 / threads if epoch.first_rate or epoch.last_rate else 0.0

        def work(thread: int) -> None:
            private, taken = aligned(2, len(self._hot), table.shape[1])
            layout = self._layout._replace(private=private)
            exchange(table, self._hot, private, taken, 0.0)
            for index in queue:
                if self._stopped.is_set():
                    return
                plan = self._planner.plan(chunks[index], epoch.seed)
                losses[index] = train_chunk(plan, self._recipe, layout, self._steps[thread])
                exchange(table, self._hot, private, taken, share)

        self._on_threads(work, threads)

    def _in_lockstep(
        self, tuner: lockstep.ThreadTuner, epoch: Pass, chunks: list[Chunk], losses: np.ndarray
    ) -> None:
        common = self._recipe, self._layout, self._steps[0]

        def work(plan: Plan, shared: lockstep.Shared, threads: int, loss: np.ndarray, _: int) -> None:
            while not self._stopped.is_set() and not lockstep.join_chunk(
                plan, *common, shared, threads, loss
            ):
                time.sleep(1e-4)

        plans = ordered_map(lambda chunk: self._planner.plan(chunk, epoch.seed), chunks, self._threads)
        for plan, loss in zip(plans, losses):
            with tuner.timed(len(plan.steps)) as threads:
                self._on_threads(partial(work, plan, lockstep.Shared.zeros(), threads, loss), threads)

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


def _lockstep_batch(job: Job, corpus: Corpus) -> int:
    """The steps that threads work out together, or 0 where each takes its own in turn."""
    settings = job.settings
    if settings.deterministic and not settings.kind.tree and not job.subwords:
        batch = batch_size(job, LANES)
        return batch if batch >= lockstep.LEAST_RUN and len(corpus) > _LARGEST_CHUNK else 0
    return 0


def _layout(job: Job, hot: np.ndarray) -> Layout:
    tables, subwords, tree, nothing = job.tables, job.subwords, job.tree, np.empty(0, np.int32)
    slots = np.full(len(tables.rows) if len(hot) else 0, -1, np.int16)
    slots[hot] = np.arange(len(hot))
    return Layout(
        table=tables.rows,
        rate_scales=job.rate_scales,
        scaled=bool((job.rate_scales != 1).any()),
        context_scale=float(job.context_scale) if job.settings.kind.cbow else 0.0,
        offsets=subwords.offsets if subwords else nothing.astype(np.int64),
        members=subwords.rows if subwords else nothing,
        links=(2 * tree.parents + tree.turns).astype(np.int32) if tree else nothing,
        words=tables.first_ngram,
        first_output=tables.first_output,
        first_node=tables.first_node,
        dim=tables.dim,
        slots=slots,
        private=tables.rows[:0],
    )


def _most_members(job: Job) -> int:
    """The most input rows of one word."""
    return int(np.diff(job.subwords.offsets).max()) if job.subwords else 1


def _most_outputs(job: Job) -> int:
    """The most output rows of one word."""
    return 1 + (sum(1 for _ in job.tree.climb()) if job.tree else 0)
