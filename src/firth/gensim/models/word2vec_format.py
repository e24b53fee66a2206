"""The methods of `KeyedVectors` that read and write word2vec's formats."""

import dataclasses
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from firth.compression import compressing, decompressing
from firth.files import StrPath, replacing_together
from firth.formats import Embeddings
from firth.gensim.models.store import Store
from firth.gensim.saving import keeping_model, read, write, written


def load_word2vec_format(
    cls: Any,
    fname: StrPath,
    fvocab: StrPath | None = None,
    binary: bool = False,
    encoding: str = "utf8",
    unicode_errors: str = "strict",
    limit: int | None = None,
    datatype: Any = np.float32,
    no_header: bool = False,
) -> Any:
    """Read any vector file; its content tells the format. `fvocab` lists keys with their counts."""
    counts = None if fvocab is None else _read_counts(fvocab, encoding, unicode_errors)
    options = {"limit": limit or None, "format": "glove" if no_header else None}
    embeddings = _read(fname, encoding, unicode_errors, float64=np.dtype(datatype).itemsize > 4, **options)
    if counts is not None:
        listed = np.array([counts.get(key, 0) for key in embeddings.keys], np.int64)
        embeddings = dataclasses.replace(embeddings, counts=listed)
    vectors = cls._of(embeddings)
    vectors.vectors = vectors.vectors.astype(datatype, copy=False)
    return vectors


def save_word2vec_format(
    wv: Store,
    fname: StrPath,
    fvocab: StrPath | None = None,
    binary: bool = False,
    total_vec: int | None = None,
    write_header: bool = True,
    prefix: str = "",
    append: bool = False,
    sort_attr: str = "count",
) -> None:
    """Write the vectors, by falling `sort_attr`. `total_vec` is for a header that later calls add to."""
    if fvocab is not None and sort_attr not in wv.expandos:
        raise ValueError(f"the keys have no attribute {sort_attr!r} to write to fvocab")
    stored = wv._plain_embeddings()
    ranks = wv.expandos.get(sort_attr, np.zeros(len(wv)))[: len(stored.keys)]
    order = len(ranks) - 1 - ranks[::-1].argsort(kind="stable")[::-1]
    keys = [f"{prefix}{stored.keys[row]}" for row in order.tolist()]
    embeddings = Embeddings(keys, stored.matrix[order] if (np.diff(order) < 0).any() else stored.matrix)
    format = "word2vec-binary" if binary else "word2vec-text"
    options = {"spaced_keys": True, "dtype": "float64" if wv._is_float64 and not binary else "float32"}
    if write_header and total_vec is None and fvocab is None and not append:
        write(embeddings, fname, format, **options)
        return
    header = b"%d %d\n" % (total_vec or len(keys), wv.vector_size) if write_header else b""
    paths = [fname] if fvocab is None else [fname, fvocab]
    with written(embeddings, format, **options) as content, _opened(paths, append) as files:
        with compressing(files[0], fname) as stream:
            content.readline()
            stream.write(header)
            shutil.copyfileobj(content, stream)
        if fvocab is not None:
            with compressing(files[1], fvocab) as stream:
                stream.write("".join(map("{} {}\n".format, keys, ranks[order].tolist())).encode())


def intersect_word2vec_format(
    wv: Store,
    fname: StrPath,
    lockf: float = 0.0,
    binary: bool = False,
    encoding: str = "utf8",
    unicode_errors: str = "strict",
) -> None:
    """Take a file's vectors for the keys that are here too, and set their `vectors_lockf` to `lockf`."""
    other = _read(fname, encoding, unicode_errors)
    rows = {key: row for row, key in enumerate(other.keys) if key in wv.key_to_index}
    wv[list(rows)] = other.matrix[list(rows.values())]
    wv._lock([wv.key_to_index[key] for key in rows], lockf)


@contextmanager
def _opened(paths: list[StrPath], append: bool) -> Iterator[list[BinaryIO]]:
    with ExitStack() as stack:
        if append:
            yield [stack.enter_context(Path(path).open("ab")) for path in paths]
        else:
            stack.enter_context(keeping_model(paths[0]))
            yield stack.enter_context(replacing_together(paths))


def _read_counts(path: StrPath, encoding: str, errors: str) -> dict[Any, int]:
    with Path(path).open("rb") as file, decompressing(file, path) as stream:
        lines = stream.read().removeprefix(b"\xef\xbb\xbf").splitlines()
    rows = [row for line in lines if (row := line.rsplit(None, 1))]
    if bad := next((row for row in rows if len(row) < 2 or not row[1].isdigit()), None):
        raise ValueError(f"{path}: each line holds a key and its count, unlike {b' '.join(bad)!r:.80}")
    return {key.strip().decode(encoding, errors): int(count) for key, count in rows}


def _read(path: StrPath, encoding: str, errors: str, **options: Any) -> Embeddings:
    """Of the keys that become alike when their `errors` are ignored or replaced, the first stays."""
    if errors == "strict":
        return read(path, encoding=encoding, **options)
    raw = read(path, encoding="latin-1", **options)
    rows: dict[str, int] = {}
    for row, key in enumerate(raw.keys):
        rows.setdefault(str(key).encode("latin-1").decode(encoding, errors), row)
    return Embeddings(
        list(rows), raw.matrix if len(rows) == len(raw.keys) else raw.matrix[list(rows.values())]
    )
