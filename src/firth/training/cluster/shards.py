"""The corpus's files, wherever they are stored, divided into an even share for each worker."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from firth.settings import TextSettings
from firth.text.files import can_cut
from firth.text.folders import ListedFile, is_ignored, list_files

_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://\S*")
_BLOCK = 1 << 22  # bytes


@dataclass(frozen=True)
class Shard:
    """The bytes of a file from `start` up to `stop`."""

    path: str
    uri: str | None  # which the file was found under, if it is in one of PyArrow's file systems
    size: int
    start: int
    stop: int
    in_folder: bool = False

    def __str__(self) -> str:
        name = f"{self.uri.partition(':')[0]}://{self.path}" if self.uri else self.path
        return f"{name} (counting from byte {self.start:,})" if self.start else name

    def open(self) -> Any:
        return (
            _file_system(self.uri)[0].open_input_file(self.path) if self.uri else Path(self.path).open("rb")
        )


def is_uri(name: Any) -> bool:
    return isinstance(name, str) and _URI.fullmatch(name) is not None


def shard_names(source: Any) -> list[str]:
    """The URIs and absolute paths that `source` holds. They need not exist on this machine."""
    if isinstance(source, str | os.PathLike):
        names = [source]
    elif isinstance(source, list | tuple) and all(isinstance(n, os.PathLike) or is_uri(n) for n in source):
        names = list(source)
    else:
        names = []
    if not names or any(str(name) in ("", "-") for name in names):
        raise ValueError(
            "a cluster's workers read the corpus themselves, so it must be a path, a URI, or a list of "
            "Paths and URIs, not texts or standard input; save it where every machine can read it"
        )
    return [_absolute(name) for name in names]


def _absolute(name: Any) -> str:
    if not is_uri(name):
        return str(Path(name).expanduser().absolute())
    return _file_system(name)[1] if name.startswith("file:") else name


def shards_here(source: Any) -> list[Path]:
    """The files and folders of `source` that this machine has too."""
    return [Path(name) for name in shard_names(source) if not is_uri(name) and Path(name).exists()]


def divide(names: list[str], workers: int, settings: TextSettings) -> list[list[Shard]]:
    """The corpus in order, in up to that many shares of about equal size. Only plain text is cut."""
    files = [file for name in names for file in _files_at(name)]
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
            ListedFile(path, shard.in_folder, is_part=shard.stop - shard.start < shard.size)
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
        if shard.uri is None and shard.stop - shard.start == size:
            return Path(shard.path)
        folder.mkdir()
        path = folder / Path(shard.path).name  # its suffix tells a table from text
        stream.seek(shard.start)
        with path.open("wb") as copy:
            for start in range(shard.start, shard.stop, _BLOCK):
                copy.write(stream.read(min(_BLOCK, shard.stop - start)))
    return path


def _file_system(uri: str) -> tuple[Any, str]:
    from pyarrow import fs

    return fs.FileSystem.from_uri(uri)


def _files_at(name: str) -> list[Shard]:
    uri, root = (name, _file_system(name)[1]) if is_uri(name) else (None, name)
    sizes = _objects_at(name) if uri else {str(file.path): _size(file.path) for file in list_files(name)}
    return [Shard(path, uri, size, 0, size, in_folder=path != root) for path, size in sizes.items()]


def _size(path: Path) -> int:
    if not path.is_file():
        raise ValueError(f"{path} is not a regular file, so a replaced worker could not read it again")
    return path.stat().st_size


def _objects_at(uri: str) -> dict[str, int]:
    """The size of each file, chosen and ordered as in a local folder."""
    from pyarrow import fs

    system, root = _file_system(uri)
    found = system.get_file_info(root)
    if found.type == fs.FileType.NotFound:
        raise FileNotFoundError(2, "no such file or folder", str(Shard(root, uri, 0, 0, 0)))
    if found.is_file:
        return {root: found.size}
    listing = system.get_file_info(fs.FileSelector(root, recursive=True))
    files = {PurePosixPath(file.path).relative_to(root).parts: file for file in listing if file.is_file}
    shown = [parts for parts in files if not any(map(is_ignored, parts))]
    if not shown:
        raise ValueError(f"the folder {Shard(root, uri, 0, 0, 0)} holds no file")
    return {files[parts].path: files[parts].size for parts in sorted(shown)}


def _cuts(file: Shard, borders: list[int], settings: TextSettings) -> list[int]:
    """Where the file can be cut, at or soon after each border."""
    if not borders:
        return []
    with file.open() as stream:
        if not can_cut(file.path, stream, settings):
            return []
        return sorted({_next_gap(stream, border) for border in borders} - {0, file.size})


def _next_gap(stream: Any, position: int) -> int:
    """The start of the next line or, in a line of megabytes, of the next word. 0 if there is neither."""
    stream.seek(position)
    block = stream.read(_BLOCK)
    gap = re.search(rb"\r?\n|\r", block) or re.search(rb" ", block)
    return position + gap.end() if gap else 0
