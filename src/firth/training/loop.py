"""The training loop that every back end shares: epochs, progress, divergence, checkpoints and stopping."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from firth.backends import Backend, Loss
from firth.backends.tables import blocks
from firth.progress import Progress, Report, silent
from firth.text import Corpus
from firth.training.checkpoint import Checkpoints
from firth.training.history import Epoch, RunState
from firth.training.learner import Learner
from firth.training.schedule import Decay, nth_pass
from firth.training.signals import Interrupted, Signals

EpochHook = Callable[[RunState, Loss], bool]
"""Called after each epoch with its summed loss. The tables are up to date, and True stops the run."""

_STRETCH_SECONDS = 0.25  # how long the back end works between two looks at signals, progress and the loss
_DIVERGED = 10  # times the loss of guessing, in any one stretch


class DivergenceError(ValueError):
    """The loss exploded, so the tables are worthless."""


@dataclass
class Loop:
    """Hands the back end one stretch of the corpus at a time."""

    learner: Learner
    backend: Backend
    corpus: Corpus
    state: RunState
    after_epoch: EpochHook | None = None
    checkpoints: Checkpoints | None = None
    report: Report = silent
    stage: str = "training"
    signals: Signals = field(default_factory=Signals)  # deferred where there are checkpoints
    _chunks: int = 1  # in the next stretch

    def run(self) -> None:
        """Train until the last epoch, or until the hook says to stop. The job's tables hold the result."""
        stretches = self._stretches()
        next(stretches, None)  # the first may have to compile, and a signal should not wait for that
        if self.checkpoints:
            self.signals.defer()
        for _ in stretches:
            if self.signals.pending:
                raise self._interrupted(self.state, self.signals.pending)
            if self.checkpoints and self.checkpoints.due:
                self.checkpoints.save(self.state, self.backend)
        self.backend.state()
        rows = self.learner.job.tables.rows
        if self.state.best is not None:
            rows[:] = self.state.best
        if not all(np.isfinite(rows[block]).all() for block in blocks(rows)):
            raise self._diverged("the vectors are no longer finite")

    def _stretches(self) -> Iterator[None]:
        """Train, and pause wherever the run could be taken up again."""
        state, job, entries = self.state, self.learner.job, len(self.corpus)
        while state.epoch < job.epochs:
            began, first = time.perf_counter(), state.position
            epoch = nth_pass(job, state.epoch, len(state.history))
            decay = Decay.of(job, epoch, entries, self.backend.chunk_size)
            while state.position < entries:
                start, before, due = state.position, state.loss, decay.next_stop(state.position)
                stop = min(self._stretch_end(), due)
                clock = time.perf_counter()
                state.loss, state.position = self.backend.train(epoch, start, stop, before), stop
                self._resize_stretch((stop - start) / self.backend.chunk_size, time.perf_counter() - clock)
                if stop == due and decay.strength:
                    self.backend.decay(decay.amount(stop))
                self._require_loss_below(state.loss - before, _DIVERGED)
                self._show((stop - first) / entries, time.perf_counter() - began)
                if stop < entries:
                    yield
            if self._end_epoch(epoch.first_rate, time.perf_counter() - began):
                return
            yield

    def _stretch_end(self) -> int:
        chunk_size = self.backend.chunk_size
        return (self.state.position // chunk_size + self._chunks) * chunk_size

    def _resize_stretch(self, chunks: float, seconds: float) -> None:
        """Aim the next stretch at `_STRETCH_SECONDS`, but grow it at most eightfold."""
        if chunks >= self._chunks:  # a stretch that was cut short says little
            self._chunks = max(round(chunks * min(_STRETCH_SECONDS / max(seconds, 1e-6), 8)), 1)

    def _end_epoch(self, rate: float, seconds: float) -> bool:
        """Record the pass, and say whether to stop."""
        state, epochs = self.state, self.learner.job.epochs
        if state.epoch + 1 == epochs and self.learner.base is None:
            self._require_loss_below(state.loss, 1.5)  # a fresh model starts level with guessing
        before = replace(state, history=state.history.copy())
        number = len(state.history) + 1
        state.history.append(Epoch(number, state.loss.mean, rate, self.corpus.tokens, seconds=seconds))
        state.epoch, state.position, state.loss = state.epoch + 1, 0, Loss()
        if self.after_epoch is None:
            return False
        self.backend.state()
        try:
            with self.signals.at_once():  # the hook may be slow, and a resumed run calls it again
                return self.after_epoch(state, before.loss)
        except Interrupted as stop:
            raise self._interrupted(before, stop.signal) from None

    def _interrupted(self, state: RunState, number: int) -> Interrupted:
        """Write a checkpoint, and say how to go on from it."""
        if self.checkpoints and self.checkpoints.save(state, self.backend, stopping=True):
            advice = f"--resume (resume=True) goes on from {self.checkpoints.path}"
            return Interrupted(f"interrupted; {advice}", number)
        return Interrupted("interrupted", number)

    def _require_loss_below(self, loss: Loss, limit: float) -> None:
        """`limit` is a multiple of the loss of guessing."""
        if not loss.total <= limit * loss.chance + 1e-3:
            guessing = loss.chance / loss.predictions
            raise self._diverged(f"the loss reached {loss.mean:.3g}, where guessing gives {guessing:.3g}")

    def _diverged(self, symptom: str) -> DivergenceError:
        rate = nth_pass(self.learner.job, 0, 0).first_rate
        return DivergenceError(
            f"training diverged: {symptom}. The learning rate {rate:g} is too high for this corpus; "
            "lower learning_rate (--learning-rate)"
        )

    def _show(self, share: float, seconds: float) -> None:
        """Report progress, given that this share of an epoch took so long."""
        state, epochs = self.state, self.learner.job.epochs
        speed = self.corpus.tokens * share / seconds
        words = f"{speed / 1e6:.2f}M" if speed >= 1e5 else f"{speed:,.0f}"
        detail = f"epoch {state.epoch + 1}/{epochs}, {words} words/s, loss {state.loss.mean:.3f}"
        self.report(Progress(self.stage, state.epoch + state.position / len(self.corpus), epochs, detail))
