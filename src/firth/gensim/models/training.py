"""One call of `train`: firth's loop, with Gensim's callbacks between its epochs."""

import logging
from collections.abc import Iterable
from contextlib import closing
from typing import Any

from firth.backends import Loss, open_backend
from firth.settings import Settings
from firth.text import Corpus
from firth.training.history import Epoch, RunState
from firth.training.learner import Learner
from firth.training.loop import DivergenceError, Loop

_log = logging.getLogger(__name__)


class _Run:
    """Trains a copy of the model's rows, some epochs at a time."""

    def __init__(self, model: Any, corpus: Corpus, settings: Settings) -> None:
        self._model, self._corpus, self._settings = model, corpus, settings
        self._state = RunState(list(map(Epoch.from_json, model._history)))
        self._learner: Learner | None = None
        self._until = 0

    def advance(self, until: int) -> None:
        """Copy the model's rows in, train up to the end of that epoch, and copy them out."""
        model, corpus, self._until = self._model, self._corpus, until
        if self._learner:
            self._learner.load(model._starting_point(self._settings, len(self._learner.words)))
        self._learner = self._learner or model._learner(self._settings, len(model.wv))
        now = model._settings()  # a callback may have changed alpha
        settings = self._settings.changed(
            learning_rate=now.learning_rate, final_learning_rate=now.final_learning_rate
        )
        learner = model._with_locks(self._learner).with_job(settings=settings)
        try:
            with closing(open_backend(learner.job, corpus)) as backend:
                Loop(learner, backend, corpus, self._state, self._after_epoch).run()
        except DivergenceError:
            raise DivergenceError(
                f"training diverged: alpha={model.alpha:g} is too high for this corpus"
            ) from None
        except KeyboardInterrupt:
            self._copy_out(learner)
            raise
        self._copy_out(learner)

    def _after_epoch(self, state: RunState, loss: Loss) -> bool:
        assert self._learner
        model, epochs = self._model, self._learner.job.epochs
        _log.info("epoch %d of %d: loss %.4f per prediction", state.epoch, epochs, loss.mean)
        model.running_training_loss += loss.total if model.compute_loss else 0
        left = 1 - state.epoch / epochs
        model.min_alpha_yet_reached = model.min_alpha + (model.alpha - model.min_alpha) * left
        return state.epoch == self._until

    def _copy_out(self, learner: Learner) -> None:
        self._model._copy_from(learner)
        self._model._history = [record.to_json() for record in self._state.history]


def run(model: Any, corpus: Corpus, settings: Settings, callbacks: Iterable[Any]) -> None:
    """Train the model's arrays in place. Rows that have diverged never reach them."""
    assert settings.epochs
    callbacks, training = list(callbacks), _Run(model, corpus, settings)

    def call(event: str) -> None:
        for callback in callbacks:
            if method := getattr(callback, event, None):
                method(model)

    call("on_train_begin")
    for epoch in range(1, settings.epochs + 1) if callbacks else [settings.epochs]:
        call("on_epoch_begin")
        training.advance(epoch)
        call("on_epoch_end")
    call("on_train_end")
