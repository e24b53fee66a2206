"""The check that every command makes of its output, so that a slip of the hand costs no file."""

import re
import warnings
from collections.abc import Iterable
from pathlib import Path

from firth import filetypes
from firth.files import StrPath, local_output, require_not_read, require_writable
from firth.formats.containers import is_archive
from firth.formats.registry import FORMATS, detect, holds_model, key_file, read
from firth.formats.streams import opened

# Each kind that is not a format of vectors, with its name in messages.
_KINDS = {
    "index": "a firth index",
    "neighbours": "a table of neighbours",
    "matrix": "a matrix without keys",
    "page": "a web page",
    "svg": "an SVG picture",
    "text": "text",
}
_NUMBERS = re.compile(rb"[-+.e\d\s,\[\]]+")
_TRIAL_ROWS = 9


def require_output(
    path: StrPath, kind: str, inputs: Iterable[StrPath] = (), *, force: bool = False, model: bool = False
) -> None:
    """Refuse, before the work starts, an output that cannot be written or that would cost another file.

    Args:
        path: The output.
        kind: What will be written: a name in `FORMATS`, or "matrix" (rows without keys), "index",
            "neighbours", "page", "svg" or "text".
            Only an empty file, or one of the same kind, may be replaced.
        inputs: All the files that the command reads. None of them is replaced, even by force.
        force: Replace a file of any kind.
        model: A full model will be written, so one may be replaced.
    """
    target, inputs = Path(path), list(inputs)
    if kind in FORMATS and FORMATS[kind].is_folder:
        return _require_folder(local_output(path), inputs, force)
    wanted = _name(kind)
    require_writable(target, inputs)
    if keys := key_file(target, kind) if kind in FORMATS else None:
        require_writable(keys, inputs)
    if force:
        return None
    if _has_content(target) and (found := _describe(target)) != wanted:
        raise _refusal(target, found, wanted)
    if not model and holds_model(target):
        raise _refusal(target, "a full model", "vectors alone")
    if keys and _has_content(keys) and not _is_one_column(keys):
        raise _refusal(keys, "not a list of keys", f"the keys of {target}")
    return None


def _require_folder(folder: Path, inputs: list[StrPath], force: bool) -> None:
    """The same for a static model, which may replace only the files of another."""
    from firth.formats import static

    require_not_read(folder, inputs)
    if not folder.exists():
        require_writable(folder)
        return
    if not folder.is_dir():
        raise ValueError(f"{folder} is a file, and a static model is a folder; choose another path")
    for file in (folder / name for name in static.FILES):
        require_writable(file, inputs)
        if not force and _has_content(file) and not static.is_static(folder / static.TABLE):
            raise _refusal(file, "no part of a static model", "a part of one")


def _refusal(path: Path, found: str, wanted: str) -> ValueError:
    return ValueError(
        f"{path} is {found}, and {wanted} would replace it; "
        "choose another path, or add --force (force=True in Python)"
    )


def _name(kind: str) -> str:
    return f"a {kind} file" if kind in FORMATS else _KINDS[kind]


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _is_one_column(path: Path) -> bool:
    content = path.read_bytes()
    return b"\t" not in content and not filetypes.is_binary(content)


def _describe(path: Path) -> str:
    """What a file is, in the words of `_name` if it is of a kind that firth writes."""
    try:
        with opened(path) as source:
            head = source.head
        if is_archive(source):
            return "a zip archive"
        known = filetypes.well_known(head)
        if known in (_name("firth"), _name("index")):  # even if it is damaged
            return known
        if re.match(rb"query[\t,]rank[\t,]word[\t,]cosine\r?\n", head):
            return _name("neighbours")
        format = detect(path)
        if format == "parquet":
            return _describe_parquet(path)
        if _is_matrix(head) or (head.startswith(b"\x93NUMPY") and not _has_keys(path, "numpy")):
            return _name("projector" if _has_keys(path, "projector") else "matrix")
        if format not in (None, "gensim") and _holds_vectors(path, str(format), head):
            return _name(str(format))
    except ValueError:
        return "a damaged file"
    return known or ("binary data" if filetypes.is_binary(head) else _name("text"))


def _has_keys(path: Path, format: str) -> bool:
    keys = key_file(path, format)
    return keys is not None and keys.is_file()


def _describe_parquet(path: Path) -> str:
    import pyarrow.parquet as pq

    with opened(path) as source, source.seekable() as file, source.parsing("it is damaged", OSError):
        columns = set(pq.read_schema(file).names)
    if columns == {"query", "rank", "word", "cosine"}:
        return _name("neighbours")
    if columns == {"vector"}:
        return _name("matrix")
    return _name("parquet") if columns - {"count"} == {"key", "vector"} else "a table"


def _is_matrix(head: bytes) -> bool:
    """Whether it is numbers alone, where not even the first column is one of keys."""
    firsts = re.findall(rb"(?m)^[\s\[]*+([^\s,\]]++)", head)
    keyed = all(first.isdigit() for first in firsts) and len(set(firsts)) > 2
    return bool(_NUMBERS.fullmatch(head)) and not keyed and not _are_ids(head.replace(b",", b" ").split())


def _holds_vectors(path: Path, format: str, head: bytes) -> bool:
    """Whether its first rows load, and are not a corpus of ids or a list of counts or scores."""
    values = [field for line in head.splitlines() for field in line.split()[1:]]
    if _are_ids(values):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):
            dim = read(path, limit=_TRIAL_ROWS).matrix.shape[1]
    except ValueError:
        return False
    return dim > 1 or format != "glove"


def _are_ids(fields: list[bytes]) -> bool:
    return all(map(bytes.isdigit, fields)) and any(len(field) > 1 for field in fields)
