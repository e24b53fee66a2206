"""The table of formats, and reading through it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from firth import filetypes
from firth.errors import FormatError
from firth.files import StrPath
from firth.formats import containers, foreign, lines
from firth.formats.fetching import fetched
from firth.formats.keys import without_duplicates
from firth.formats.records import Embeddings
from firth.formats.streams import Source, opened
from firth.progress import Report, reporter
from firth.remote import is_address


@dataclass(frozen=True)
class Format:
    """A module of this package, imported when first needed. It defines those of these that it can:

    - `recognise(source) -> bool`, from `source.head` alone, unless a `signature` tells
    - `read(source) -> Embeddings`
    - `write(embeddings, target)`
    - `holds_model(source) -> bool`, if its files can hold more than vectors
    - `key_file(path) -> Path | None`, if its keys can go into a second file, one to a line

    A format whose files lie in a folder defines `read_folder` and `write_folder` in place of these.
    """

    module: str
    suffixes: tuple[str, ...] = ()  # that choose it for writing
    signature: bytes = b""  # a pattern of its first bytes
    signed: bool = True  # its first bytes are its own, so no other kind of file is taken for it
    is_folder: bool = False

    def function(self, name: str) -> Any:
        return getattr(import_module(f"firth.formats.{self.module}"), name, None)

    def action(self, name: str) -> Any:
        return self.function(f"{name}_folder" if self.is_folder else name)

    def recognises(self, source: Source) -> bool:
        if self.signature:
            return re.match(self.signature, source.head, re.DOTALL) is not None
        return bool((recognise := self.function("recognise")) and recognise(source))


# A file is offered to the formats in this order, so those with a firm signature come first.
FORMATS = {
    "firth": Format("native", (".firth",), rb".{4}\0{4}\{"),
    "gensim": Format("gensim_save"),
    "fasttext": Format("fasttext"),
    "parquet": Format("parquet", (".parquet",), rb"PAR1\x15"),
    "numpy": Format("npz", (".npz", ".npy"), filetypes.NUMPY),
    "word2vec-text": Format("word2vec_text", (".vec", ".txt"), signed=False),
    "word2vec-binary": Format("word2vec_binary", signed=False),
    "table": Format("table", signed=False),
    "glove": Format("glove", signed=False),
    "projector": Format("projector", (".tsv",)),
    "model2vec": Format("static", is_folder=True),
    "sentence-transformers": Format("static", is_folder=True),  # the same folder
}


def read(
    path: StrPath,
    *,
    limit: int | None = None,
    network: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
    float64: bool = False,
    spill: bool = False,
    progress: bool | Report = False,
) -> Embeddings:
    """Read any vector or model file.

    Args:
        path: A file, compressed or not; a zip archive, or a file in one; a folder of Parquet parts or of a
            static model; or the address of one of these.
        limit: Keep only so many rows from the top.
        network: Also bring what a model needs to train on, if the file has it.
        format: A name in `FORMATS`. By default the content tells.
        encoding: That of the keys, in the formats that do not fix one.
        float64: Whether to keep that many digits of numbers in text, and not those of float32.
        spill: Keep a fastText model's composed vectors in a temporary file, if they are large.
        progress: Show a progress bar, or report to this function.

    Raises:
        FormatError: The file is damaged, or holds no vectors.
    """
    _check_options(limit, network, encoding)
    wanted: dict[str, Any] = {"limit": limit, "network": network, "encoding": encoding, "spill": spill}
    if is_address(path):
        with reporter(progress) as report, fetched(path, report) as copy:
            return read(copy, **wanted, format=format, float64=float64, progress=report)
    if table := containers.static_table(Path(path)):
        return function_of("model2vec", "read")(table).first(limit)
    if format in FORMATS and FORMATS[format].is_folder:
        raise FormatError(f"{path} is not a folder with a model.safetensors in it, as {format} writes")
    if Path(path).is_dir():
        read_part = partial(read, limit=limit, format=format, progress=progress)
        return containers.read_parts(Path(path), limit, read_part).first(limit)
    with reporter(progress) as report, _unpacked(path, format, report=report, **wanted) as source:
        if not source.head:
            raise source.error("the file is empty")
        if (name := format or _recognise(source)) is None:
            raise _not_vectors(source)
        try:
            typed = replace(source, dtype=np.float64 if float64 else np.float32)
            found = function_of(name, "read")(typed).first(limit)
        except FormatError:
            if not FORMATS[name].signed and filetypes.well_known(source.head):
                raise _not_vectors(source) from None
            raise
    # A model's rows go with those of its other tables, so none may drop out.
    return found if can_hold_model(name) else without_duplicates(found, source.path)


def _not_vectors(source: Source) -> FormatError:
    return source.error(f"this is {foreign.describe(source)}; the formats to read are {formats_that('read')}")


@contextmanager
def _unpacked(path: StrPath, format: str | None, **wanted: Any) -> Iterator[Source]:
    """The file itself, or the one that is meant in a zip archive."""
    file, name = containers.split_archive_path(Path(path))
    with opened(file, **wanted) as source:
        if name and not containers.is_archive(source):
            raise source.error(f"it is no zip archive or folder, so it does not hold {name}")
        if format == "numpy" or not containers.is_archive(source):
            yield source
            return
        with containers.member(source, name, partial(_is_vectors, format)) as member:
            yield member


def _is_vectors(format: str | None, source: Source) -> bool:
    """Whether a file is in `format`, or in any. Rows of text are tried, since a README can look like them."""
    name = _recognise(source)
    if name is None or format not in (None, name):
        return False
    if name not in ("glove", "table"):
        return True
    try:
        return bool(function_of(name, "read")(replace(source, limit=lines.SAMPLE)).matrix.shape[1] > 1)
    except FormatError:
        return False


def key_file(path: StrPath, format: str) -> Path | None:
    """The second file that holds the keys, if `format` has one under this name."""
    locate = FORMATS[format].function("key_file")
    return locate(Path(path)) if locate else None


def detect(path: StrPath) -> str | None:
    """The format that a file's content shows, if any.

    Args:
        path: Anything that `read` takes.
    """
    if containers.static_table(Path(path)):
        return "model2vec"
    if Path(path).is_dir():
        path = containers.parts(Path(path))[0]
    with _unpacked(path, None) as source:
        return _recognise(source)


def can_hold_model(format: str) -> bool:
    """Whether files of a format can hold a full model.

    Args:
        format: A name in `FORMATS`.
    """
    return FORMATS[format].function("holds_model") is not None


def holds_model(path: StrPath) -> bool:
    """Whether a file holds a full model.

    Args:
        path: The file, which need not exist.
    """
    if not Path(path).is_file():
        return False
    try:
        with opened(path) as source:
            name = _recognise(source)
            return name is not None and can_hold_model(name) and function_of(name, "holds_model")(source)
    except ValueError:  # too damaged to tell
        return False


def _recognise(source: Source) -> str | None:
    return next((name for name, entry in FORMATS.items() if entry.recognises(source)), None)


def function_of(format: str, action: str) -> Any:
    if format not in FORMATS or (function := FORMATS[format].action(action)) is None:
        raise ValueError(f"the formats to {action} are {formats_that(action)}, not {format!r}")
    return function


def formats_that(action: str) -> str:
    return ", ".join(name for name, entry in FORMATS.items() if entry.action(action))


def _check_options(limit: int | None, network: bool, encoding: str) -> None:
    if limit is not None and (not isinstance(limit, int | np.integer) or limit < 1):
        raise ValueError(f"limit must be a whole number, at least 1, not {limit!r}")
    if limit is not None and network:
        raise ValueError("a full model is read whole; a limit applies to vectors alone")
    try:
        keeps_ascii = b"key 1.0\n".decode(encoding, "replace") == "key 1.0\n"
    except LookupError:
        raise ValueError(f"there is no encoding {encoding!r}") from None
    if not keeps_ascii:
        raise ValueError(f"vector files cannot be in {encoding}; save this one as UTF-8")
