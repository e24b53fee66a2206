"""What is measured after each epoch: held-out text, evaluation sets, and the user's callback."""

import dataclasses
import math
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from firth.backends import Loss, Pass, open_backend
from firth.text import Corpus
from firth.training.history import Epoch, RunState
from firth.training.learner import Learner
from firth.vectors import Vectors, evaluate

Callback = Callable[[Epoch, Vectors], bool | None]

_SAME_DRAWS = Pass(seed=0, first_rate=0, last_rate=0)


@dataclass(frozen=True)
class Monitor:
    """The `EpochHook` of `firth.train`."""

    learner: Learner
    validation: Corpus | None = None  # in the learner's ids
    patience: int | None = None  # stop after this many epochs without a lower validation loss
    sets: Sequence[Any] = ()
    callback: Callback | None = None

    @property
    def is_needed(self) -> bool:
        return self.validation is not None or bool(self.sets) or self.callback is not None

    def __call__(self, state: RunState, _: Loss) -> bool:
        """Complete the last record of the history, and say whether to stop."""
        learner, record = self.learner, state.history[-1]
        vectors = learner.vectors() if self.sets or self.callback else None
        if self.validation is not None:
            record = dataclasses.replace(record, validation_loss=held_out_loss(learner, self.validation))
        if self.sets and vectors is not None:
            scores = {score.name: score.score for score in evaluate(vectors, self.sets)}
            record = dataclasses.replace(record, scores=scores)
        state.history[-1] = record
        stop = False
        if self.patience:
            since_best = record.epoch - best_epoch(state).epoch
            if since_best == 0:
                state.best = learner.job.tables.rows.copy()
            stop = since_best >= self.patience
        if self.callback and vectors is not None:
            answer = self.callback(record, vectors)
            stop |= isinstance(answer, bool | np.bool_) and bool(answer)
        return stop


def best_epoch(state: RunState) -> Epoch:
    """The epoch with the lowest validation loss, or the last if subsampling left no held-out pair."""
    measured = [record for record in state.own_history if not math.isnan(record.validation_loss or 0)]
    return min(measured, key=lambda record: record.validation_loss or 0, default=state.history[-1])


def held_out_loss(learner: Learner, corpus: Corpus) -> float:
    """The mean loss per prediction. The windows and negatives are the same each time, so epochs compare."""
    job = learner.with_job(settings=learner.job.settings.changed(device="cpu", deterministic=False)).job
    with closing(open_backend(job, corpus)) as backend:
        return backend.train(_SAME_DRAWS, 0, len(corpus), Loss()).mean
