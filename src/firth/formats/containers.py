"""Vectors inside something else: a file in a zip archive, or the files of a folder."""

import errno
import math
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from firth import filetypes
from firth.compression import ZIP_SIGNATURES, unzipping
from firth.errors import FormatError
from firth.formats.keys import without_duplicates
from firth.formats.records import Embeddings
from firth.formats.rows import Rows
from firth.formats.streams import Source

_LISTED = 9  # names in a message


def split_archive_path(path: Path) -> tuple[Path, str | None]:
    """The file on the disk, and the name within it if the path is like `glove.zip/glove.50d.txt`."""
    archive = next((parent for parent in path.parents if parent.is_file()), None)
    return (archive, path.relative_to(archive).as_posix()) if archive else (path, None)


def is_archive(source: Source) -> bool:
    """Whether it is a plain zip archive, unlike an .npz file or a spreadsheet."""
    return source.head.startswith(ZIP_SIGNATURES) and filetypes.not_text(source.head) is None


@contextmanager
def member(archive: Source, name: str | None, is_vectors: Callable[[Source], bool]) -> Iterator[Source]:
    """The file called `name` in a zip archive, or else the one for which `is_vectors` holds."""
    with archive.seekable() as file, unzipping(file, archive.path) as members:
        if name is None:
            found = []
            for candidate in members:
                with archive.member(candidate, members[candidate]) as source:
                    found += [candidate] * is_vectors(source)
            if not found and len(members) != 1:
                raise archive.error(f"this zip archive holds no vectors, only {list(members)[:_LISTED]}")
            name = _choose(found or list(members), archive)
        if name not in members:
            raise archive.error(f"it has no file {name!r}, only {list(members)[:_LISTED]}")
        with archive.member(name, members[name]) as source:
            yield source


def _choose(names: list[str], archive: Source) -> str:
    """`model.bin` and `model.txt` are taken for the same vectors, as their publishers mean them."""
    if len({PurePosixPath(name).with_suffix("") for name in names}) > 1:
        problem = f"this zip archive holds several files of vectors, {names[:_LISTED]}"
        raise archive.error(f"{problem}; choose one, as in {archive.path / names[0]}")
    if len(names) > 1:
        first, other = archive.path / names[0], archive.path / names[1]
        warnings.warn(f"reading {first}; for another file, give a path like {other}", stacklevel=2)
    return names[0]


def static_table(folder: Path) -> Path | None:
    """The file that holds the rows, if this is the folder of a static model."""
    places = folder, folder / "0_StaticEmbedding"
    return next(filter(Path.is_file, (place / "model.safetensors" for place in places)), None)


def parts(folder: Path) -> list[Path]:
    """The Parquet files of a folder that Spark wrote, in order. A saved model has them under `data`."""
    found = list(folder.glob("part*.parquet")) or list(folder.glob("data/part*.parquet"))
    if not found:
        problem = "is a folder, and not one of Parquet parts as Spark writes, nor a static model; name a file"
        raise IsADirectoryError(errno.EISDIR, problem, str(folder))
    return sorted(found, key=lambda part: (list(map(int, re.findall(r"\d+", part.name))), part.name))


def read_parts(folder: Path, limit: int | None, read: Callable[[Path], Embeddings]) -> Embeddings:
    """The rows of all the parts of `folder`, or enough of them for `limit`. `read` reads one part."""
    keys: list[Any] = []
    rows = None
    for path in parts(folder):
        part = read(path)
        if not part.keys:
            continue
        rows = rows or Rows(part.matrix.shape[1], 0, math.inf)
        if part.matrix.shape[1] != rows.dim:
            raise FormatError(f"{path}: its rows have {part.matrix.shape[1]:,} values, not {rows.dim:,}")
        rows.append(part.matrix)
        keys += part.keys
        if limit and len(keys) >= limit:
            break
    return without_duplicates(Embeddings(keys, rows.finish()), folder) if rows else part
