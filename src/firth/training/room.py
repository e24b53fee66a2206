"""Whether a disk can take a file, asked before the work that makes it."""

import errno
import shutil
import tempfile
from pathlib import Path

from firth.files import StrPath
from firth.training.learner import Learner

_BYTES_PER_WORD = 32  # beside its rows: its key, its count and its place in a tree


def model_bytes(learner: Learner) -> int:
    """About the size of the model's file. With subwords, it holds the composed vectors too."""
    tables, words = learner.job.tables, len(learner.words)
    rows = len(tables.rows) + (words if learner.job.subwords else 0)
    return 4 * rows * tables.dim + _BYTES_PER_WORD * words


def require_room(path: StrPath, size: int, spare: int = 0) -> None:
    """Refuse a file of `size` bytes that would not fit, or would leave fewer than `spare` free."""
    folder = Path(path).resolve().parent
    try:
        if (free := shutil.disk_usage(folder).free) < size + spare:
            raise OSError(errno.ENOSPC, f"the disk has only {free / 1e6:,.1f} MB free")
        with tempfile.TemporaryFile(dir=folder) as trial:
            trial.truncate(size)  # a file system, or ulimit, may limit the size of one file
    except OSError as error:
        message = f"no room for {(size + spare) / 1e6:,.1f} MB: {error.strerror}"
        raise OSError(error.errno, message, str(path)) from None
