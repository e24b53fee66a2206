"""Writing a file so that a crash or a full disk never costs the old one."""

import errno
import glob
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

StrPath = str | os.PathLike[str]

_CLOCK_SLACK = 10  # seconds by which the clock of files may lag that of processes


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Open a file that is written beside its target, synced, and only then renamed onto it.

    Args:
        path: The target. A pipe or a device is written directly.
    """
    with replacing_together([path]) as (stream,):
        yield stream


@contextmanager
def replacing_together(paths: Sequence[StrPath]) -> Iterator[list[BinaryIO]]:
    """As `replacing`, for files that belong together, such as a matrix and its keys.

    The others are absent while the first is replaced, so a kill never leaves an old file beside a new one.

    Args:
        paths: The main file, and then those without which it cannot be read.
    """
    with ExitStack() as cleanup:
        renames = []
        with ExitStack() as writing:
            streams: list[BinaryIO] = []
            for target in map(local_output, reversed(paths)):  # so that a failed write names the main file
                if _is_stream(target):
                    streams.append(writing.enter_context(target.open("wb")))
                    continue
                draft = cleanup.enter_context(_draft(target))
                streams.append(writing.enter_context(_synced(draft, target)))
                renames.append((draft, target.resolve()))
            yield streams[::-1]
        renames.reverse()
        old = [target for _, target in renames[1:] if target.exists()]
        _rename_all(renames, {target: cleanup.enter_context(_draft(target)) for target in old})


def require_writable(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse, before the work starts, an output that cannot be written or that is also read.

    Args:
        path: The output.
        inputs: The files that the work reads.
    """
    require_not_read(target := local_output(path), inputs)
    if not _is_stream(target):
        with _draft(target) as draft:
            draft.touch(exist_ok=False)


def require_not_read(path: StrPath, inputs: Iterable[StrPath]) -> None:
    """Refuse the output `path` if it is one of the `inputs`."""
    target = local_output(path)
    if target.exists() and any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise ValueError(f"{target} is also an input; choose another output path")


def require_space(path: StrPath, size: int) -> None:
    """Refuse, with an OSError, an output that is too large for its disk, or for the limit on a file's size.

    Args:
        path: The output. An old file there frees nothing, since it stays until the new one is whole.
        size: The bytes that will be written.
    """
    target = Path(path)
    if _is_stream(target):
        return
    disk = shutil.disk_usage(target.resolve().parent)
    if disk.total and disk.free < size:  # some network file systems report no size at all
        problem = f"it needs {size / 1e6:,.1f} MB, and its disk has {disk.free / 1e6:,.1f} MB free"
        raise OSError(errno.ENOSPC, f"cannot write: {problem}", str(target))
    if sys.platform != "win32":
        import resource

        if 0 <= (most := resource.getrlimit(resource.RLIMIT_FSIZE)[0]) < size:
            problem = f"it needs {size / 1e6:,.1f} MB, and `ulimit -f` allows {most / 1e6:,.1f} MB"
            raise OSError(errno.EFBIG, f"cannot write: {problem}", str(target))


def local_output(path: StrPath) -> Path:
    """`path`, unless it is an address. `Path` leaves an address only one of its two slashes."""
    if scheme := re.match(r"(https?|s3|hf|gs):[/\\]", os.fspath(path)):
        raise ValueError(f"firth does not write to {scheme[1]}:// addresses; save to a file, and upload that")
    return Path(path)


def _is_stream(target: Path) -> bool:
    """Whether it is a pipe or a device."""
    return target.exists() and not target.is_file() and not target.is_dir()


@contextmanager
def _synced(draft: Path, target: Path) -> Iterator[BinaryIO]:
    with draft.open("xb") as stream:
        if target.exists():
            shutil.copymode(target, draft)
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


def _rename_all(renames: list[tuple[Path, Path]], asides: dict[Path, Path]) -> None:
    """Move old files aside, and each draft onto its target. A failure ends with all old or all new."""
    try:
        for target, aside in asides.items():
            target.replace(aside)
        for draft, target in renames:
            draft.replace(target)
    except BaseException:
        main_is_old = renames[0][0].exists()
        remaining = [(aside, target) for target, aside in asides.items()] if main_is_old else renames[1:]
        for file, target in remaining:
            with suppress(OSError):
                file.replace(target)
        raise


@contextmanager
def _draft(target: Path) -> Iterator[Path]:
    """A temporary name beside `target`, gone afterwards. Errors name the target."""
    real = target.resolve()
    if real.is_dir():
        raise IsADirectoryError(errno.EISDIR, "is a folder; give a file's name", str(target))
    if real.exists() and not os.access(real, os.W_OK):  # a rename would not ask
        raise PermissionError(errno.EACCES, "cannot write: it is read-only", str(target))
    prefix = f".{real.name[:48]}."
    _delete_stale_drafts(real.parent, prefix)
    draft = real.with_name(f"{prefix}{os.getpid()}.{secrets.token_hex(4)}.draft")
    try:
        yield draft
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(draft)):
            raise
        raise OSError(error.errno, f"cannot write: {error.strerror}", str(target)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _delete_stale_drafts(folder: Path, prefix: str) -> None:
    """Delete the drafts of writers that were killed."""
    for draft in folder.glob(f"{glob.escape(prefix)}*.*.draft"):
        writer = draft.name.split(".")[-3]
        with suppress(OSError):
            if writer.isdecimal() and not _was_running(int(writer), draft.stat().st_mtime):
                draft.unlink()


def _was_running(pid: int, moment: float) -> bool:
    """Whether that process is alive, and was then. A restarted container hands out the same ids again."""
    import psutil

    try:
        return bool(psutil.Process(pid).create_time() < moment + _CLOCK_SLACK)
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)
