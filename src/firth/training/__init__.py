"""From a corpus to a model: the tables, the schedule, the loop, and checkpoints."""

from firth.training.checkpoint import CheckpointWarning
from firth.training.history import Epoch
from firth.training.loop import DivergenceError
from firth.training.model import Model, SaveError, train
from firth.training.options import Options
from firth.training.signals import Interrupted

__all__ = [
    "CheckpointWarning",
    "DivergenceError",
    "Epoch",
    "Interrupted",
    "Model",
    "Options",
    "SaveError",
    "train",
]
