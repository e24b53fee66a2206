"""`KeyedVectors`, and its way into and out of word2vec's formats."""

import dataclasses
import shutil
from collections.abc import Callable, Iterable
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from firth.compression import compressing, decompressing
from firth.files import StrPath, replacing
from firth.formats import Embeddings
from firth.gensim.models.evaluation import Evaluation
from firth.gensim.models.store import weak_vectors
from firth.gensim.saving import keeping_model, read, write, written

REAL = np.float32


class KeyedVectors(Evaluation):
    """Keys with their vectors, which may be changed, and the questions that one asks of them."""

    @classmethod
    def load_word2vec_format(
        cls,
        fname: StrPath,
        fvocab: StrPath | None = None,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
        limit: int | None = None,
        datatype: Any = REAL,
        no_header: bool = False,
    ) -> Any:
        """Read any vector file; its content tells the format. `fvocab` lists keys with their counts."""
        counts = None if fvocab is None else _read_counts(fvocab, encoding, unicode_errors)
        options = {"limit": limit or None, "format": "glove" if no_header else None}
        if unicode_errors == "strict":
            embeddings = read(fname, encoding=encoding, **options)
        else:
            embeddings = _decoded(read(fname, encoding="latin-1", **options), encoding, unicode_errors)
        if counts is not None:
            listed = np.array([counts.get(key, 0) for key in embeddings.keys], np.int64)
            embeddings = dataclasses.replace(embeddings, counts=listed)
        vectors = cls._of(embeddings)
        vectors.vectors = vectors.vectors.astype(datatype, copy=False)
        return vectors

    def save_word2vec_format(
        self,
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
        if fvocab is not None and sort_attr not in self.expandos:
            raise ValueError(f"the keys have no attribute {sort_attr!r} to write to fvocab")
        stored = self._plain_embeddings()
        ranks = self.expandos.get(sort_attr, np.zeros(len(self)))[: len(stored.keys)]
        order = len(ranks) - 1 - ranks[::-1].argsort(kind="stable")[::-1]
        keys = [f"{prefix}{stored.keys[row]}" for row in order.tolist()]
        embeddings = Embeddings(keys, stored.matrix[order] if (np.diff(order) < 0).any() else stored.matrix)
        format = "word2vec-binary" if binary else "word2vec-text"
        if write_header and total_vec is None and fvocab is None and not append:
            write(embeddings, fname, format)
            return
        header = b"%d %d\n" % (total_vec or len(keys), self.vector_size) if write_header else b""
        with written(embeddings, format) as content, ExitStack() as files:
            if fvocab is not None:
                counts = files.enter_context(_opened(fvocab, append))
                with compressing(counts, fvocab) as stream:
                    stream.write("".join(map("{} {}\n".format, keys, ranks[order].tolist())).encode())
                counts.flush()
            files.enter_context(nullcontext() if append else keeping_model(fname))
            file = files.enter_context(_opened(fname, append))
            with compressing(file, fname) as stream:
                content.readline()
                stream.write(header)
                shutil.copyfileobj(content, stream)
            file.flush()
            if fvocab is not None and not append and Path(fvocab).is_file():
                Path(fvocab).resolve().unlink()  # or a kill could leave the old counts beside new vectors

    def intersect_word2vec_format(
        self,
        fname: StrPath,
        lockf: float = 0.0,
        binary: bool = False,
        encoding: str = "utf8",
        unicode_errors: str = "strict",
    ) -> None:
        """Take a file's vectors for the keys that are here too, and set their `vectors_lockf` to `lockf`."""
        other = KeyedVectors.load_word2vec_format(fname, encoding=encoding, unicode_errors=unicode_errors)
        shared = [key for key in self.index_to_key if key in other.key_to_index]
        self[shared] = other[shared]
        self._lock([self.key_to_index[key] for key in shared], lockf)

    def _lock(self, rows: list[int], pace: float) -> None:
        self.vectors_lockf = self._paces(self.vectors_lockf)
        self.vectors_lockf[rows] = pace

    def _paces(self, locks: Any) -> np.ndarray:
        """One for each key. A single value holds for all, and keys beyond a longer array train freely."""
        paces = np.ones(len(self), np.float32)
        paces[: len(locks) if len(locks) > 1 else None] = locks[: len(self)]
        return paces

    def vectors_for_all(
        self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "KeyedVectors":
        """New vectors for those of `keys` that have one. `allow_inference` admits words made of n-grams."""
        kept = [key for key in dict.fromkeys(keys) if key in (self if allow_inference else self.key_to_index)]
        subset = KeyedVectors(self.vector_size)
        subset._set_keys(kept)
        subset.vectors, subset.expandos["count"] = self._stack(kept), np.arange(len(kept), 0, -1)
        if copy_vecattrs:
            rows = np.array([self.get_index(key, -1) for key in kept], np.int64)
            subset.expandos |= {name: np.where(rows < 0, 0, v[rows]) for name, v in self.expandos.items()}
        return subset


Word2VecKeyedVectors = KeyedVectors


def load_word2vec_format(*arguments: Any, **options: Any) -> KeyedVectors:
    return KeyedVectors.load_word2vec_format(*arguments, **options)


def pseudorandom_weak_vector(
    size: int, seed_string: str | None = None, hashfxn: Callable[[Any], int] = hash
) -> np.ndarray:
    """A small random vector, like those that training starts from."""
    return weak_vectors(hashfxn(seed_string) % 2**32 if seed_string else None, 1, size)[0]


def _opened(path: StrPath, append: bool) -> Any:
    return Path(path).open("ab") if append else replacing(path)


def _read_counts(path: StrPath, encoding: str, errors: str) -> dict[Any, int]:
    with Path(path).open("rb") as file, decompressing(file, path) as stream:
        lines = stream.read().removeprefix(b"\xef\xbb\xbf").splitlines()
    rows = [row for line in lines if (row := line.rsplit(None, 1))]
    if bad := next((row for row in rows if len(row) < 2 or not row[1].isdigit()), None):
        raise ValueError(f"{path}: each line holds a key and its count, unlike {b' '.join(bad)!r:.80}")
    return {key.strip().decode(encoding, errors): int(count) for key, count in rows}


def _decoded(raw: Embeddings, encoding: str, errors: str) -> Embeddings:
    """From keys that were read a byte to a character. Of those that become alike, the first stays."""
    rows: dict[str, int] = {}
    for row, key in enumerate(raw.keys):
        rows.setdefault(str(key).encode("latin-1").decode(encoding, errors), row)
    return Embeddings(
        list(rows), raw.matrix if len(rows) == len(raw.keys) else raw.matrix[list(rows.values())]
    )
