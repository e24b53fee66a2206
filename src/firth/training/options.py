"""The arguments of `train` that shape one run, and are not stored in the model."""

import dataclasses
import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Self

from firth.checking import Checked, Range, unknown_name
from firth.files import StrPath
from firth.progress import Report
from firth.settings import Settings
from firth.text import Corpus, Key, Source
from firth.training.monitor import Callback


@dataclass(frozen=True, kw_only=True)
class Options(Checked):
    """Where a run saves, what it measures, and where it works."""

    output: StrPath | None = None
    """Where to save the model. Checkpoints go beside it."""
    force: bool = False
    """Replace the output even if it is another kind of file."""
    resume: bool = False
    """Go on from the last checkpoint beside the output."""
    checkpoint_every: Annotated[float | None, Range(0)] = None
    """Seconds between checkpoints. The default is a minute, or more where saving would take over 2%."""
    freeze: bool | Iterable[Key] = False
    """Keep the exact vectors of all the words of `start`, or of these."""
    validation: Source | Corpus | None = None
    """Held-out text or a held-out log, whose loss is recorded after each epoch."""
    patience: Annotated[int | None, Range(1)] = None
    """Stop after this many epochs without a lower validation loss, and keep the best epoch."""
    evaluate: StrPath | Iterable[StrPath] = ()
    """Word-pair or analogy files, or folders of them, to score after each epoch."""
    callback: Callback | None = None
    """Called after each epoch with its record and the vectors. Returning True stops the run."""
    cluster: str | None = None
    """Train on Ray: `local` starts it here, `auto` finds a running one, or give its head's HOST:PORT."""
    workers: Annotated[int | None, Range(1, 1024)] = None
    """Workers of the cluster. The default is one for each machine or GPU, or two on a local one."""
    progress: bool | Report = False
    """True shows progress on standard error; a function receives it."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.output, str | os.PathLike | None):
            raise ValueError(f"output must be a path, not {self.output!r}")
        if self.output is None and (self.resume or self.checkpoint_every is not None):
            raise ValueError("checkpoints are kept beside the model's file, so give its path as output=")
        if self.patience and self.validation is None:
            raise ValueError("patience watches the loss on held-out text, so give validation (--validation)")
        if not isinstance(self.cluster, str | None):
            raise ValueError(f"cluster must be local, auto, or a Ray head's HOST:PORT, not {self.cluster!r}")
        if self.workers and self.cluster is None:
            raise ValueError(
                "workers belong to a cluster (--cluster); on one machine, set threads (--threads)"
            )
        if self.callback is not None and not callable(self.callback):
            raise ValueError(f"callback must be a function, not {self.callback!r}")

    @classmethod
    def split(cls, arguments: dict[str, Any]) -> tuple[Self, dict[str, Any]]:
        """The options among `arguments`, and the rest, which are settings."""
        own, settings = ([field.name for field in dataclasses.fields(kind)] for kind in (cls, Settings))
        for name in arguments.keys() - own - set(settings):
            raise unknown_name(name, settings + own)
        options = cls(**{name: value for name, value in arguments.items() if name in own})
        return options, {name: value for name, value in arguments.items() if name in settings}
