"""The corpus's files, wherever they are stored, divided into an even share for each worker."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from firth.remote import Address, is_address, path_or_address
from firth.settings import TextSettings
from firth.text.files import can_cut
from firth.text.folders import ListedFile, list_files

_BLOCK = 1 << 22  # bytes


@dataclass(frozen=True)
class Shard:
    """The bytes of a file from `start` up to `stop`."""

    file: ListedFile
    size: int
    start: int
    stop: int

    def __str__(self) -> str:
        name = os.fspath(self.file)
        return f"{name} (counting from byte {self.start:,})" if self.start else name

    def open(self) -> Any:
        return self.file.remote.open() if self.file.remote else self.file.path.open("rb")


def shard_names(source: Any) -> list[Path | Address]:
    """The addresses and absolute paths that `source` holds. They need not exist on this machine."""
    if isinstance(source, str | os.PathLike):
        names = [source]
    elif isinstance(source, list | tuple) and all(
        isinstance(n, os.PathLike) or is_address(n) for n in source
    ):
        names = list(source)
    else:
        names = []
    if not names or any(str(name) in ("", "-") for name in names):
        raise ValueError(
            "a cluster's workers read the corpus themselves, so it must be a path, an address, or a list of "
            "Paths and addresses, not texts or standard input; save it where every machine can read it"
        )
    return [_absolute(name) for name in names]


def _absolute(name: Any) -> Path | Address:
    return where if isinstance(where := path_or_address(name), Address) else where.expanduser().absolute()


def shards_here(source: Any) -> list[Path]:
    """The files and folders of `source` that this machine has too."""
    return [name for name in shard_names(source) if isinstance(name, Path) and name.exists()]


def divide(names: list[Path | Address], workers: int, settings: TextSettings) -> list[list[Shard]]:
    """The corpus in order, in up to that many shares of about equal size. Only plain text is cut."""
    files = [_whole(file) for name in names for file in list_files(name)]
    total, offset = max(sum(file.size for file in files), 1), 0
    shares: list[list[Shard]] = [[] for _ in range(workers)]
    for file in files:
        borders = (total * worker // workers - offset for worker in range(1, workers))
        cuts = _cuts(file, [border for border in borders if 0 < border < file.size], settings)
        for start, stop in zip([0, *cuts], [*cuts, file.size]):
            owner = min((offset + (start + stop) // 2) * workers // total, workers - 1)
            shares[owner].append(replace(file, start=start, stop=stop))
        offset += file.size
    return [share for share in shares if any(shard.size for shard in share)] or [files]


@contextmanager
def local_files(share: list[Shard]) -> Iterator[list[ListedFile]]:
    """A file on this machine for each shard. An error about a copy names its original."""
    with tempfile.TemporaryDirectory(prefix="firth-") as folder:
        paths = [_local_file(shard, Path(folder, str(number))) for number, shard in enumerate(share)]
        files = [
            ListedFile(path, shard.file.in_folder, is_part=shard.stop - shard.start < shard.size)
            for path, shard in zip(paths, share)
        ]
        try:
            yield files
        except ValueError as error:
            raise ValueError(with_shard_names(str(error), files, share)) from None


def with_shard_names(message: str, files: list[ListedFile], share: list[Shard]) -> str:
    """A message about `local_files`, with each copy's path replaced by its original's name."""
    for file, shard in zip(files, share):
        message = message.replace(str(file.path), str(shard))
    return message


def _local_file(shard: Shard, folder: Path) -> Path:
    with shard.open() as stream:
        if (size := stream.seek(0, os.SEEK_END)) != shard.size:
            raise ValueError(f"{shard} had {shard.size:,} bytes when it was listed, but has {size:,} here")
        if not shard.file.remote and shard.stop - shard.start == size:
            return shard.file.path
        folder.mkdir()
        path = folder / shard.file.path.name  # its suffix tells a table from text
        stream.seek(shard.start)
        with path.open("wb") as copy:
            for start in range(shard.start, shard.stop, _BLOCK):
                copy.write(stream.read(min(_BLOCK, shard.stop - start)))
    return path


def _whole(file: ListedFile) -> Shard:
    if file.remote:
        size = file.remote.measure()
    elif file.path.is_file():
        size = file.path.stat().st_size
    else:
        raise ValueError(f"{file.path} is not a regular file, so a replaced worker could not read it again")
    return Shard(file, size, 0, size)


def _cuts(shard: Shard, borders: list[int], settings: TextSettings) -> list[int]:
    """Where a whole file can be cut, at or soon after each border."""
    if not borders:
        return []
    with shard.open() as stream:
        if not can_cut(shard.file.path.name, stream, settings):
            return []
        return sorted({_next_gap(stream, border) for border in borders} - {0, shard.size})


def _next_gap(stream: Any, position: int) -> int:
    """The start of the next line or, in a line of megabytes, of the next word. 0 if there is neither."""
    stream.seek(position)
    block = stream.read(_BLOCK)
    gap = re.search(rb"\r?\n|\r", block) or re.search(rb" ", block)
    return position + gap.end() if gap else 0
