"""Checkpoints: when to write one, what it holds, and whether it belongs to this run."""

import dataclasses
import math
import time
import warnings
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from firth import formats
from firth.backends import Backend, Loss
from firth.files import StrPath, require_space
from firth.formats.checks import require_finite
from firth.settings import TEXTBOOK
from firth.training.history import Epoch, RunState
from firth.training.learner import Learner

_LEAST_SECONDS = 60  # between checkpoints
_WORK_PER_SAVE = 50  # so that saving takes 2% of the time
_GUESSED_BYTES_PER_SECOND = 100e6  # until a save has been timed
_SECONDS_WORTH_KEEPING = 300
_BYTES_PER_WORD = 32  # beside its rows: its key, its count and its place in a tree


class CheckpointWarning(UserWarning):
    """Training goes on, but its checkpoint could not be written or was not there to resume."""


def checkpoint_path(output: StrPath) -> Path:
    if str(output) == "-" or Path(output).is_fifo():
        raise ValueError(
            f"a model and its checkpoints go to files, not to the stream {output}; give a file's name"
        )
    return Path(f"{Path(output)}.checkpoint")


def model_bytes(learner: Learner) -> int:
    """About the size of the model's file. Vectors that are composed or finished take room of their own."""
    tables, settings, words = learner.job.tables, learner.job.settings, len(learner.words)
    rows = len(tables.rows) + (words if settings.subwords or settings.centre or settings.spelling else 0)
    return 4 * rows * tables.dim + _BYTES_PER_WORD * words


def require_no_unfinished_run(output: StrPath) -> None:
    """Refuse to start again where that would throw away more than a few minutes of training."""
    path = checkpoint_path(output)
    if path.exists() and (seconds := _read(path)[1]["seconds"]) > _SECONDS_WORTH_KEEPING:
        raise ValueError(
            f"{path} holds {seconds / 60:.0f} minutes of an unfinished run; "
            "go on with --resume (resume=True), or delete it to start again"
        )


class Checkpoints:
    """The checkpoint of one run. It is an ordinary model file, with the run's state added."""

    def __init__(self, output: StrPath, learner: Learner, facts: dict[str, Any], every: float | None) -> None:
        """`facts` are what must not change between a run and its resumption, besides the settings."""
        self.path, self._learner, self._every = checkpoint_path(output), learner, every
        job = learner.job
        self._facts = {
            **job.settings.to_json(),
            **facts,
            "the starting model": zlib.crc32(job.tables.rows.data),
            "freeze": zlib.crc32(job.rate_scales.data),
        }
        self._began = time.monotonic()
        self._wait(job.tables.rows.nbytes / _GUESSED_BYTES_PER_SECOND)

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._next

    def save(self, state: RunState, backend: Backend, stopping: bool = False) -> bool:
        """A failure is a warning: the disk may have room again by the time that the model is done.

        Unless the run is `stopping`, a checkpoint never takes the room that the finished model needs.
        """
        began = time.monotonic()
        arrays = {f"backend.{name}": array for name, array in backend.state().items()}
        if state.best is not None:
            arrays["best"] = state.best
        record = {
            "facts": self._facts,
            "seconds": began - self._began,
            "epoch": state.epoch,
            "position": state.position,
            "loss": dataclasses.astuple(state.loss),
        }
        history = [epoch.to_json() for epoch in state.history]
        try:
            if not stopping and not self.path.exists():
                extra = sum(array.nbytes for array in arrays.values())
                require_space(self.path, 2 * model_bytes(self._learner) + extra)
            model = self._learner.embeddings(
                False, history=history, state={"checkpoint": record}, arrays=arrays
            )
            formats.write(model, self.path, "firth")
        except OSError as error:
            warnings.warn(f"no checkpoint was saved: {error}", CheckpointWarning, stacklevel=1)
            return False
        finally:
            self._wait(time.monotonic() - began)
        return True

    def resume(self, backend: Backend, entries: int) -> RunState | None:
        """Put the tables and the back end as they were at the last checkpoint, if there is one."""
        if not self.path.exists():
            message = f"there is no {self.path} to resume, so training starts at the beginning"
            warnings.warn(message, CheckpointWarning, stacklevel=1)
            return None
        model, record = _read(self.path)
        self._require_same(TEXTBOOK | record["facts"])
        try:
            state = self._restore(model, record, backend, entries)
        except (ValueError, LookupError, TypeError, OverflowError) as error:
            raise ValueError(f"{self.path} is damaged: {error}; delete it to start again") from None
        self._began -= record["seconds"]
        return state

    def _restore(
        self, model: formats.Embeddings, record: dict[str, Any], backend: Backend, entries: int
    ) -> RunState:
        assert model.network
        arrays = {name: np.array(array) for name, array in model.network.arrays.items()}
        history = list(map(Epoch.from_json, model.network.history))
        state = RunState(
            history, record["epoch"], record["position"], Loss(*record["loss"]), arrays.get("best")
        )
        if not self._fits(model, state, entries):
            raise ValueError("it does not fit the run")
        require_finite(model, "the checkpoint")
        if not all(np.isfinite(values).all() for values in (record["loss"], *arrays.values())):
            raise ValueError("its loss or its further arrays hold NaN or infinity")
        self._learner.load(model)
        backend.restore({name[8:]: array for name, array in arrays.items() if name.startswith("backend.")})
        return state

    def _fits(self, model: formats.Embeddings, state: RunState, entries: int) -> bool:
        job, loss = self._learner.job, state.loss
        return (
            0 <= state.position <= entries
            and 0 <= state.epoch <= min(job.epochs, len(state.history))
            and (loss.predictions > 0 or loss == Loss())
            and all(map(np.array_equal, _structure(model), self._structure()))
            and (state.best is None or (state.history != [] and state.best.shape == job.tables.rows.shape))
        )

    def _structure(self) -> list[Any]:
        job = self._learner.job
        tree = job.tree and (job.tree.parents, job.tree.turns)
        return [job.tables.words.shape, len(job.tables.outputs) > 0, self._learner.buckets, tree]

    def _require_same(self, saved: dict[str, Any]) -> None:
        for name, value in self._facts.items():
            if saved.get(name) != value:
                is_setting = hasattr(self._learner.job.settings, name)
                change = f"{name} was {saved.get(name)!r} and is now {value!r}"
                raise ValueError(
                    f"cannot resume {self.path}: {change if is_setting else f'{name} has changed'}; "
                    "put that back, or delete the checkpoint to start again"
                )

    def _wait(self, seconds_to_save: float) -> None:
        usual = max(_LEAST_SECONDS, _WORK_PER_SAVE * seconds_to_save)
        self._next = time.monotonic() + (usual if self._every is None else self._every)


def _structure(model: formats.Embeddings) -> list[Any]:
    """What gives each row its place and its meaning."""
    network, ngrams = model.network, model.ngrams
    assert network
    tree = network.tree and (network.tree.parents, network.tree.turns)
    return [model.matrix.shape, network.outputs is not None, ngrams and ngrams.ids, tree]


def _read(path: Path) -> tuple[formats.Embeddings, dict[str, Any]]:
    model = formats.read(path, network=True)
    record: Any = model.network.state.get("checkpoint") if model.network else None
    match record:
        case {
            "facts": dict(),
            "seconds": float(seconds),
            "epoch": int(),
            "position": int(),
            "loss": [float(), float(), float()],
        } if math.isfinite(seconds):
            return model, record
    raise ValueError(f"{path} is not the checkpoint of an unfinished run; move it out of the way")
