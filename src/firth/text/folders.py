"""Which files a corpus names: paths, folders, addresses and standard input."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from firth.progress import Report
from firth.remote import Address, RemoteFile, is_address, path_or_address

STDIN = Path("-")


@dataclass(frozen=True)
class ListedFile:
    """A file of a corpus, and how it came to be one. It may stand in a list of paths.

    Args:
        path: Where it is.
        in_folder: It was found in a folder, so it is skipped if it is not text.
        is_part: It was cut from a file that `can_cut` allows, so it holds plain lines whatever it looks like.
        remote: The file, if it lies at an address. Nothing is at `path` then.
    """

    path: Path
    in_folder: bool = False
    is_part: bool = False
    remote: RemoteFile | None = None

    def __fspath__(self) -> str:
        return str(self.remote or self.path)

    @contextmanager
    def open(self, report: Report) -> Iterator[Any]:
        """Its bytes. A remote file is downloaded first, and its copy is deleted afterwards."""
        with tempfile.TemporaryFile() if self.remote else self.path.open("rb") as stream:
            if self.remote:
                self.remote.download(stream, report)
                stream.seek(0)
            yield stream


def source_files(source: Any) -> list[Path]:
    """The files that `source` names, in the order they are read. An iterable of texts names none."""
    return [file.path for file in list_files(source)]


def list_files(source: Any) -> list[ListedFile]:
    """The files of `source_files`, each with how it was named."""
    if isinstance(source, str | os.PathLike):
        return _files_at(source)
    if isinstance(source, list | tuple) and source and isinstance(source[0], os.PathLike):
        return [file for path in source for file in _files_at(path)]
    return []


def is_ignored(name: str) -> bool:
    """Whether a file or folder of this name is left out of the folder that holds it."""
    return name.startswith(".") or name == "_SUCCESS" or name.endswith(".checkpoint")


def _files_at(name: Any) -> list[ListedFile]:
    if isinstance(name, ListedFile):
        return [name]
    if not isinstance(name, str | os.PathLike):
        raise ValueError(f"a list of paths cannot also hold {type(name).__name__}: {name!r:.60}")
    if is_address(name) and isinstance(name := path_or_address(name), Address):
        return _files_elsewhere(name)
    if os.fspath(name) == "-":
        return [ListedFile(STDIN)]
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (unlike Path's, it lets an unknown user pass)
    if name == "" or not os.path.exists(path):  # noqa: PTH110 (unlike Path's, it takes any string)
        looks_like_text = isinstance(name, str) and " " in name
        hint = "; a string is taken as a path, so put a text in a list" if looks_like_text else ""
        raise FileNotFoundError(2, f"no such file or folder{hint}", f"{os.fspath(name):.200}")
    if not path.is_dir():
        return [ListedFile(path)]
    files = [ListedFile(file, in_folder=True) for file in _walk(path, set())]
    if not files:
        raise ValueError(f"the folder {path} holds no file")
    return files


def _files_elsewhere(address: Address) -> list[ListedFile]:
    files = [file for file in address.files() if not any(map(is_ignored, file.inner.split("/")))]
    if not files:
        raise ValueError(f"the folder {address} holds no file")
    return [ListedFile(Path(str(file)), in_folder=bool(file.inner), remote=file) for file in files]


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """The files under a folder in order of name. A folder that several links lead to counts once."""
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir(), key=os.path.normcase):
        if is_ignored(path.name):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in seen:
            yield from _walk(path, seen)
