"""Writing through the table of formats, whole or not at all."""

from pathlib import Path
from typing import Any

import numpy as np

from firth.compression import compressing, plain_suffix
from firth.files import StrPath, replacing_together
from firth.formats import foreign
from firth.formats.checks import check
from firth.formats.keys import key_lines, require_unshared
from firth.formats.outputs import require_output
from firth.formats.records import Embeddings
from firth.formats.registry import FORMATS, can_hold_model, formats_that, function_of, holds_model, key_file
from firth.formats.streams import Target
from firth.progress import Report, reporter


def write(
    embeddings: Embeddings,
    path: StrPath,
    format: str | None = None,
    *,
    dtype: Any = "float32",
    force: bool = False,
    spaced_keys: bool = False,
    progress: bool | Report = False,
) -> None:
    """Write a file, whole or not at all.

    Args:
        embeddings: Vectors, or a full model.
        path: The file, or the folder for model2vec. Its suffix chooses any compression.
        format: A name in `FORMATS`. By default the suffix tells, as in `format_for`.
        dtype: float32; float16 or int8 for a firth file of vectors alone; or float64 for word2vec-text.
        force: Let vectors alone replace a full model, and a folder's files those of another kind.
        spaced_keys: Let keys in text hold spaces, which few other programs can read.
        progress: Show a progress bar, or report to this function.
    """
    name = format_for(path, format, dtype)
    check(embeddings)
    if FORMATS[name].is_folder:  # the caller has not named its files, so none may be lost
        require_output(path, name, force=force)
        with reporter(progress) as report:
            return function_of(name, "write")(embeddings, Path(path), report)
    if not force and (embeddings.network is None or not can_hold_model(name)) and holds_model(path):
        raise ValueError(
            f"{path} is a full model, and vectors alone would replace it; choose another path or delete it"
        )
    paths, keys = [Path(path)], b""
    if second := key_file(path, name):
        paths, keys = [*paths, second], key_lines(embeddings.keys, name)
        require_unshared(Path(path), second, keys)
    with reporter(progress) as report, replacing_together(paths) as files:
        if second:
            files[1].write(keys)
        with compressing(files[0], path) as stream:
            target = Target(Path(path), stream, np.dtype(dtype), report, spaced_keys)
            function_of(name, "write")(embeddings, target)
    return None


def format_for(path: StrPath, format: str | None = None, dtype: Any = "float32") -> str:
    """The format that `write` would use: the one named, else the one that owns the suffix, else firth.

    Args:
        path: The file to write. A suffix of another program's needs a `format`.
        format: A name in `FORMATS`.
        dtype: The type of the values, which the format must be able to hold.
    """
    if str(path) == "-":
        raise ValueError("- does not stand for standard output here; give a file's name, or /dev/stdout")
    if format is None:
        if foreign.SUFFIX.fullmatch(suffix := plain_suffix(path)):
            raise ValueError(
                f"{suffix} does not tell which format to write; add --format (format= in Python), "
                f"with one of {formats_that('write')}"
            )
        format = next((name for name in FORMATS if suffix in FORMATS[name].suffixes), "firth")
    function_of(format, "write")
    other = {"firth": ["float16", "int8"], "word2vec-text": ["float64"]}.get(format, [])
    if not any(dtype in (name, getattr(np, name)) for name in ["float32", *other]):
        raise ValueError(
            f"dtype is float32, or float16 or int8 for a firth file, or float64 for word2vec-text; "
            f"not {dtype} for {format}"
        )
    return format
