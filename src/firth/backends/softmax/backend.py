"""The back end of full softmax. Each chunk of the id stream is one mini-batch."""

import math

import numpy as np
from threadpoolctl import ThreadpoolController

from firth import machine
from firth.backends.job import Job, Loss, Pass
from firth.backends.optimizers import OPTIMIZERS
from firth.backends.softmax.batches import Batch, make_batch
from firth.backends.softmax.defaults import batch_size, default_rate
from firth.backends.softmax.layer import Layer
from firth.text import Corpus
from firth.windows import WindowReader

# The state of a row that gets no gradient decays into denormal numbers, on which many CPUs are very slow.
_NEGLIGIBLE, _STEPS_PER_FLUSH = 1e-30, 128
# A word that fills much of a batch takes much of its mean gradient, and would overshoot at a rate that suits
# rare words. This bounds rate × `Batch.overlap`, and leaves batches of English as they are.
_LONGEST_REPEAT = 0.3


class SoftmaxBackend:
    def __init__(self, job: Job, corpus: Corpus) -> None:
        settings, self._job, self._entries = job.settings, job, len(corpus)
        self.decay = job.decay
        self._reader = WindowReader(corpus, job.keep, settings)
        centres = float(np.sum(corpus.counts * job.keep))
        self._batch = min(batch_size(settings, centres, len(job.counts)), len(corpus))
        self.chunk_size = round(self._batch * len(corpus) / centres)
        self._layer = Layer(job.tables.outputs, self._batch, settings.thread_count)
        self._blas = ThreadpoolController().select(user_api="blas")
        self._optimizer, self._steps = OPTIMIZERS[settings.optimizer], 0
        self._scaled = bool((job.rate_scales != 1).any())
        self._memory: np.ndarray | None = None  # the optimiser's. Measuring a loss needs none

    def train(self, epoch: Pass, start: int, stop: int, loss: Loss) -> Loss:
        settings, learns = self._job.settings, bool(epoch.first_rate or epoch.last_rate)
        if learns and self._memory is None:
            self._memory = self._allocate()
        with self._blas.limit(limits=1), np.errstate(all="ignore"):
            for chunk in epoch.chunks(start, stop, self.chunk_size, self._entries):
                text = self._reader.read(epoch.seed, chunk.start, chunk.stop)
                batch = make_batch(text, settings.kind.cbow, self._reader.weighting)
                if len(batch.predictions):
                    loss += self._step(batch, chunk.first_rate if learns else None)
        return loss

    def _step(self, batch: Batch, rate: float | None) -> Loss:
        tables, predictions = self._job.tables, float(batch.predictions.sum(dtype=np.float64))
        shape = len(batch.predictions), tables.dim
        hidden = batch.bags.gather(tables.rows, np.zeros(shape, np.float32))
        targets = batch.targets.gather(tables.rows[tables.first_output :], np.zeros(shape, np.float32))
        forward = self._layer.forward(hidden)
        log_totals = np.log(forward.totals, dtype=np.float64) + forward.shifts
        total = batch.predictions @ log_totals - np.sum(hidden * targets, dtype=np.float64)
        if rate is not None:
            self._steps += 1
            repeats = self._optimizer.gain * min(rate, default_rate(self._job.settings)) * batch.overlap()
            divisor = predictions * max(repeats / _LONGEST_REPEAT, 1)
            weights = batch.predictions / divisor
            of_hidden = weights[:, None] * forward.expected - targets / divisor
            of_targets = hidden / -divisor

            def update(words: slice, of_outputs: np.ndarray) -> None:
                of_inputs = batch.bags.scatter(of_hidden, np.zeros_like(of_outputs), words.start)
                batch.targets.scatter(of_targets, of_outputs, words.start)
                self._update(words.start, of_inputs, rate)
                self._update(tables.first_output + words.start, of_outputs, rate)

            self._layer.backward(hidden, forward, weights, update)
        return Loss(float(total), predictions, predictions * math.log(len(tables.outputs)))

    def _update(self, first: int, gradient: np.ndarray, rate: float) -> None:
        assert self._memory is not None
        block = slice(first, first + len(gradient))
        rows, memory = self._job.tables.rows[block, : gradient.shape[1]], self._memory[:, block]
        if self._scaled:
            rate_scales = self._job.rate_scales[block, None]
            change = rate * rate_scales * self._optimizer.direction(gradient, memory, self._steps)
            np.subtract(rows, change, out=rows, where=rate_scales != 0)
        else:
            self._optimizer.update(rows, gradient, memory, rate, self._steps)
        if self._steps % _STEPS_PER_FLUSH == 0:
            memory[np.abs(memory) < _NEGLIGIBLE] = 0

    def _allocate(self) -> np.ndarray:
        tables, name = self._job.tables, self._job.settings.optimizer
        parameters, words = tables.rows[:, : tables.dim], len(tables.outputs)
        per_centre = 4 * (8 * tables.dim + 8 * self._reader.reach)  # its vectors and its links
        machine.require_memory(
            len(self._optimizer.memory) * parameters.nbytes
            + Layer.memory(words, self._batch, tables.dim)
            + per_centre * self._batch,
            f"full softmax over {words:,} words, with {name} and batches of {self._batch:,},",
            "lower dim, batch_size or max_vocabulary, or use the optimizer sgd, which keeps no state",
        )
        return self._optimizer.start(parameters)

    def state(self) -> dict[str, np.ndarray]:
        state = {"steps": np.array([self._steps], np.int64)}
        if self._memory is not None and self._memory.size:
            state["optimizer"] = self._memory
        return state

    def restore(self, state: dict[str, np.ndarray]) -> None:
        tables, steps = self._job.tables, state.get("steps", np.zeros(1))
        memory, shape = state.get("optimizer"), (len(self._optimizer.memory), len(tables.rows), tables.dim)
        if steps.shape != (1,) or steps[0] < 0 or (memory is not None and memory.shape != shape):
            raise ValueError("the checkpoint is damaged: its optimiser's state does not fit the model")
        self._steps = int(steps[0])
        self._memory = None if memory is None else np.array(memory, np.float32)

    def close(self) -> None:
        self._layer.close()
        self._memory = None
