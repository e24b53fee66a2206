"""Fetching an item, checking it, and keeping it in the form that is quickest to use."""

import difflib
import logging
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from firth import formats, termination
from firth.compression import decompressing
from firth.downloads.catalogue import CATALOGUE, Item
from firth.files import StrPath, replacing, require_writable
from firth.machine import show_size
from firth.progress import Progress, Report, reporter

_RETRIES = 3  # Pooch waits 1, 2 and 3 seconds before them
_SECONDS_OF_SILENCE = 30  # after which a connection counts as cut


def download(name: str, folder: StrPath | None = None, *, progress: bool | Report = False) -> Path:
    """The path of a public file, fetched and checked if the cache lacks it. Vectors become a firth file.

    The cache is `folder`, else $FIRTH_DATA, else the system's cache folder. $FIRTH_MIRROR may give the
    address of a folder that serves the same files.
    """
    target = cached_path(name, folder)
    if target.is_file():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    require_writable(target)
    item = CATALOGUE[name]
    with termination.as_exception(), reporter(progress) as report:
        # Kept until it is converted, so that a conversion that fails costs no second transfer.
        original = target.with_suffix(".download")
        try:
            _fetch(item, original, report)
            _convert(item, original, target, report)
        except FileNotFoundError:
            if not target.is_file():  # else another process finished first, and cleared up
                raise
    original.unlink(missing_ok=True)
    return target


def cached_path(name: str, folder: StrPath | None = None) -> Path:
    """Where `download` keeps an item, whether or not it is there yet."""
    from platformdirs import user_cache_path

    if name not in CATALOGUE:
        close = difflib.get_close_matches(str(name).lower(), CATALOGUE, n=3, cutoff=0.4)
        hint = f"did you mean {' or '.join(close)}? " if close else ""
        raise ValueError(f"there is no download {name!r}; {hint}`firth download` lists them all")
    cache = Path(folder or os.environ.get("FIRTH_DATA") or user_cache_path("firth") / "data")
    return cache.expanduser() / f"{name}.{'firth' if CATALOGUE[name].kind == 'vectors' else 'txt'}"


def _fetch(item: Item, path: Path, report: Report) -> None:
    import pooch
    from requests import RequestException

    url = item.url
    if mirror := os.environ.get("FIRTH_MIRROR"):
        url = f"{mirror.rstrip('/')}/{url.rpartition('/')[2]}"

    def attempt(*arguments: object) -> None:
        meter = _Meter(item.size, report)
        pooch.HTTPDownloader(meter, chunk_size=1 << 18, timeout=_SECONDS_OF_SILENCE)(*arguments)

    cache = pooch.Pooch(path.parent, "", {path.name: item.checksum}, {path.name: url}, _RETRIES)
    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        cache.fetch(path.name, downloader=attempt)
    except RequestException as error:
        response = error.response
        reason = type(error).__name__ if response is None else f"{response.status_code} {response.reason}"
        raise OSError(f"cannot download {url} ({reason}); check the connection, and try again") from error
    except ValueError as error:
        raise OSError(f"{url} does not match its published checksum, and was discarded") from error
    finally:
        logger.setLevel(level)


def _convert(item: Item, original: Path, target: Path, report: Report) -> None:
    if item.kind == "vectors":
        return formats.write(formats.read(original, progress=report), target, "firth", progress=report)
    with original.open("rb") as file, decompressing(file, original) as content, replacing(target) as copy:
        return shutil.copyfileobj(content, copy)


@dataclass
class _Meter:
    """What Pooch asks of a progress bar. It counts whole chunks, so `done` may run a little ahead."""

    size: int
    report: Report
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        self.report(Progress("downloading", min(self.done, self.size), self.size, show_size(self.size)))

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
