"""The training loop that every back end shares: epochs, progress, divergence, checkpoints and stopping."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from firth.backends import Backend, Loss
from firth.backends.tables import blocks
from firth.progress import Progress, Report, silent
from firth.training.checkpoint import Checkpoints
from firth.training.history import Epoch, Standing
from firth.training.learner import Learner
from firth.training.schedule import nth_pass
from firth.training.signals import Interrupted, Signals
from firth.training.watch import Watch

_STRETCH_SECONDS = 0.25  # how long the back end works between two looks at signals, progress and the loss
_DIVERGED = 10  # times the loss of guessing, in any one stretch


class DivergenceError(ValueError):
    """The loss exploded, so the tables are worthless."""


@dataclass
class Loop:
    learner: Learner
    backend: Backend
    entries: int  # of the corpus's id stream
    tokens: int  # of the corpus as it was read
    standing: Standing
    watch: Watch = field(default_factory=Watch)
    checkpoints: Checkpoints | None = None
    report: Report = silent
    stage: str = "training"
    signals: Signals = field(default_factory=Signals)  # deferred where there are checkpoints
    _grains: int = 1  # in the next stretch

    def run(self) -> None:
        """Train until the last epoch, or until the watch says to stop. The job's tables hold the result."""
        stretches = self._stretches()
        next(stretches, None)  # the first may have to compile, and a signal should not wait for that
        if self.checkpoints:
            self.signals.defer()
        for _ in stretches:
            if self.signals.pending:
                raise self._interrupted(self.standing, self.signals.pending)
            if self.checkpoints and self.checkpoints.due:
                self.checkpoints.save(self.standing, self.backend)
        self.backend.state()
        rows = self.learner.job.tables.rows
        if self.standing.best is not None:
            rows[:] = self.standing.best
        if not all(np.isfinite(rows[block]).all() for block in blocks(rows)):
            raise self._diverged("the vectors are no longer finite")

    def _stretches(self) -> Iterator[None]:
        """Train, and pause wherever the run could be taken up again."""
        standing, settings = self.standing, self.learner.job.settings
        while standing.epoch < settings.epochs:
            began, first = time.perf_counter(), standing.position
            epoch = nth_pass(settings, standing.epoch, len(standing.history))
            while standing.position < self.entries:
                start, stop, before = standing.position, self._stretch_end(), standing.loss
                clock = time.perf_counter()
                standing.loss, standing.position = self.backend.train(epoch, start, stop, before), stop
                self._pace((stop - start) / self.backend.grain, time.perf_counter() - clock)
                self._require_sane(standing.loss - before, _DIVERGED)
                self._show(self.tokens * (stop - first) / self.entries / (time.perf_counter() - began))
                if stop < self.entries:
                    yield
            if self._close_epoch(epoch.first_rate, time.perf_counter() - began):
                return
            yield

    def _stretch_end(self) -> int:
        grain = self.backend.grain
        return min((self.standing.position // grain + self._grains) * grain, self.entries)

    def _pace(self, grains: float, seconds: float) -> None:
        if grains >= self._grains:  # the short stretch at the end of a pass says little
            self._grains = max(round(grains * min(_STRETCH_SECONDS / max(seconds, 1e-6), 8)), 1)

    def _close_epoch(self, rate: float, seconds: float) -> bool:
        """Record the pass, and say whether to stop."""
        standing, epochs = self.standing, self.learner.job.settings.epochs
        if standing.epoch + 1 == epochs and self.learner.base is None:
            self._require_sane(standing.loss, 1.5)  # a fresh model starts level with guessing
        number, unclosed = len(standing.history) + 1, replace(standing, history=standing.history.copy())
        standing.history.append(Epoch(number, standing.loss.mean, rate, self.tokens, seconds=seconds))
        standing.epoch, standing.position, standing.loss = standing.epoch + 1, 0, Loss()
        if not self.watch:
            return False
        self.backend.state()
        try:
            with self.signals.at_once():  # a review may be long, and a resumed run can do it again
                return self.watch.review(self.learner, standing)
        except Interrupted as stop:
            raise self._interrupted(unclosed, stop.signal) from None

    def _interrupted(self, standing: Standing, number: int) -> Interrupted:
        """Write a checkpoint, and say how to go on from it."""
        if self.checkpoints and self.checkpoints.save(standing, self.backend, stopping=True):
            advice = f"--resume (resume=True) goes on from {self.checkpoints.path}"
            return Interrupted(f"interrupted; {advice}", number)
        return Interrupted("interrupted", number)

    def _require_sane(self, loss: Loss, limit: float) -> None:
        if not loss.total <= limit * loss.chance + 1e-3:
            guessing = loss.chance / loss.predictions
            raise self._diverged(f"the loss reached {loss.mean:.3g}, where guessing gives {guessing:.3g}")

    def _diverged(self, symptom: str) -> DivergenceError:
        rate = nth_pass(self.learner.job.settings, 0, 0).first_rate
        return DivergenceError(
            f"training diverged: {symptom}. The learning rate {rate:g} is too high for this corpus; "
            "lower learning_rate (--learning-rate)"
        )

    def _show(self, speed: float) -> None:
        standing, epochs = self.standing, self.learner.job.settings.epochs
        words = f"{speed / 1e6:.2f}M" if speed >= 1e5 else f"{speed:,.0f}"
        detail = f"epoch {standing.epoch + 1}/{epochs}, {words} words/s, loss {standing.loss.mean:.3f}"
        self.report(Progress(self.stage, standing.epoch + standing.position / self.entries, epochs, detail))
