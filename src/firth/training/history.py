"""What a run records: each epoch, and how far it has come."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from firth.backends import Loss


@dataclass(frozen=True)
class Epoch:
    """The record of one pass over the corpus.

    Attributes:
        epoch: Its number, from 1, over all of the model's training.
        loss: The mean loss per prediction, negatives included.
        learning_rate: The rate at the start of the pass.
        tokens: The tokens of the corpus.
        validation_loss: The mean loss on the held-out text, if there is one.
        scores: The score on each evaluation set, by name.
        seconds: How long the pass took. This is not saved, so that equal runs give equal files.
    """

    epoch: int
    loss: float
    learning_rate: float
    tokens: int
    validation_loss: float | None = None
    scores: dict[str, float] = field(default_factory=dict)
    seconds: float | None = field(default=None, compare=False)

    def to_json(self) -> dict[str, Any]:
        """The record as a model file keeps it."""
        return {name: value for name, value in dataclasses.asdict(self).items() if name != "seconds"}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        """The epoch that `to_json` gave `record` for."""
        try:
            validation = record["validation_loss"]
            return cls(
                int(record["epoch"]),
                float(record["loss"]),
                float(record["learning_rate"]),
                int(record["tokens"]),
                None if validation is None else float(validation),
                {name: float(score) for name, score in record["scores"].items()},
            )
        except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
            raise ValueError(f"the model's history is damaged, at {record!r:.100}") from None


@dataclass
class RunState:
    """How far a run has come. With the tables, this is all that a checkpoint keeps."""

    history: list[Epoch]  # earlier runs included
    epoch: int = 0  # passes that this run has finished
    position: int = 0  # in the id stream
    loss: Loss = field(default_factory=Loss)  # of this pass so far
    best: np.ndarray | None = None  # the rows after the best pass, when stopping early

    @property
    def own_history(self) -> list[Epoch]:
        """The epochs of this run alone."""
        return self.history[len(self.history) - self.epoch :]
