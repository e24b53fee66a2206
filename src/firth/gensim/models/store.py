"""Keys with writable vectors and attributes: the state of a `KeyedVectors`."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from firth.formats import Embeddings, Tree
from firth.formats.gensim_notes import FLOAT64, LOCKS, pack, padded, whole
from firth.gensim.saving import Notes, writable
from firth.vectors.checks import require_count
from firth.vectors.lexicon import KEY_TYPES, UnknownWordError
from firth.vectors.search import row_norms

if TYPE_CHECKING:
    from firth.text import Key, Tokenizer

_INTEGERS = (int, np.integer)


class Store:
    """The part of `KeyedVectors` that holds, adds and orders keys."""

    def __init__(
        self, vector_size: int, count: int = 0, dtype: Any = np.float32, mapfile_path: Any = None
    ) -> None:
        """`count` makes room for so many calls of `add_vector`."""
        require_count("vector_size", whole(vector_size))
        self.vectors = np.zeros((count, whole(vector_size)), dtype)
        self.index_to_key: list[Any] = [None] * count
        self.key_to_index: dict[Any, int] = {}
        self.expandos: dict[str, np.ndarray] = {}
        self.vectors_lockf = np.array([1], np.float32)
        self._tree: Tree | None = None
        self._reorderings: list[np.ndarray] = []  # reorderings that a model's output rows have yet to follow
        self._tokenizer: Tokenizer | None = None

    @property
    def vectors(self) -> np.ndarray:
        return self._vectors

    @vectors.setter
    def vectors(self, table: Any) -> None:
        self._vectors = np.asanyarray(table)
        self.vector_size = self._vectors.shape[-1]
        self.norms: Any = None

    @property
    def _is_float64(self) -> bool:
        return self._vectors.dtype == np.float64

    def __len__(self) -> int:
        return len(self.index_to_key)

    def __str__(self) -> str:
        return f"{type(self).__name__}<vector_size={self.vector_size}, {len(self)} keys>"

    def __contains__(self, key: Any) -> bool:
        return self.has_index_for(key)

    def has_index_for(self, key: Any) -> bool:
        return self.get_index(key, -1) >= 0

    def get_index(self, key: Any, default: int | None = None) -> int:
        """The key's row. An integer that is not a key is taken as a row already."""
        row = self.key_to_index.get(key)
        if row is not None:
            return row
        if isinstance(key, _INTEGERS) and 0 <= key < len(self.index_to_key):
            return key  # type: ignore[return-value]
        if default is None:
            raise UnknownWordError(f"Key '{key}' not present", key)
        return default

    def __getitem__(self, key_or_keys: Any) -> np.ndarray:
        if isinstance(key_or_keys, KEY_TYPES):
            return self.get_vector(key_or_keys)
        return self._stack(list(key_or_keys))

    def get_vector(self, key: Any, norm: bool = False) -> np.ndarray:
        """The key's vector as a read-only view, or scaled to length 1."""
        row = self.get_index(key)
        vector = self._vectors[row]
        if norm:
            return vector / self._divisors(row)
        vector.setflags(write=False)
        return vector

    word_vec = get_vector

    def _stack(self, keys: Sequence[Any]) -> np.ndarray:
        """A row for each key or array."""
        try:
            rows = [self.key_to_index[key] for key in keys]
        except (KeyError, TypeError):
            return np.array([key if isinstance(key, np.ndarray) else self.get_vector(key) for key in keys])
        return self._vectors[rows]

    def fill_norms(self, force: bool = False) -> None:
        """Keep each row's length in `norms`. After a write into `vectors` itself, use `force`."""
        if force or self.norms is None:
            self.norms = row_norms(self._vectors)

    def _divisors(self, rows: int | slice = slice(None)) -> np.ndarray:
        """The norms of these rows, with 1 in place of 0."""
        self.fill_norms()
        return self.norms[rows] + (self.norms[rows] == 0)

    def get_normed_vectors(self) -> np.ndarray:
        return self._vectors / self._divisors()[:, None]

    def unit_normalize_all(self) -> None:
        self.fill_norms(force=True)
        self.vectors = self.get_normed_vectors().astype(self._vectors.dtype, copy=False)

    def init_sims(self, replace: bool = False) -> None:
        self.unit_normalize_all() if replace else self.fill_norms()

    def __setitem__(self, keys: Any, weights: Any) -> None:
        self.add_vectors(keys, weights, replace=True)

    def add_vector(self, key: Key, vector: Any) -> int:
        self.add_vectors([key], [vector], replace=True)
        return self.key_to_index[key]

    def add_vectors(
        self, keys: Any, weights: Any, extras: Mapping[str, Any] | None = None, replace: bool = False
    ) -> None:
        """Append the keys that are new. With `replace`, the others take their new vectors too."""
        is_one = isinstance(keys, KEY_TYPES)
        keys, table = [keys] if is_one else list(keys), np.asarray(weights, self._vectors.dtype)
        table = table.reshape(1, -1) if len(keys) == 1 else table
        if keys and table.shape != (len(keys), self.vector_size):
            raise ValueError(
                f"{len(keys)} keys need as many vectors of {self.vector_size}, not {table.shape}"
            )
        places = {key: place for place, key in enumerate(keys) if replace or key not in self.key_to_index}
        if not places:
            return
        self._add_keys([key for key in places if key not in self.key_to_index])
        rows, chosen = [self.key_to_index[key] for key in places], list(places.values())
        self._assign(rows, table[chosen])
        for name, values in (extras or {}).items():
            for key, value in zip(places, np.atleast_1d(values)[chosen]):
                self.set_vecattr(key, name, value)

    def _add_keys(self, keys: Sequence[Key]) -> None:
        start = self._key_count()
        self.index_to_key[start : start + len(keys)] = keys
        self.key_to_index.update(zip(keys, range(start, start + len(keys))))
        self.allocate_vecattrs()

    def _key_count(self) -> int:
        """The number of keys, without the room that `add_vector` has yet to fill."""
        return len(self.key_to_index) if len(self) and self.index_to_key[-1] is None else len(self)

    def _assign(self, rows: list[int], table: np.ndarray) -> None:
        self.vectors = writable(padded(self._vectors, len(self)), mapped=False)
        self._vectors[rows] = table

    def resize_vectors(self, seed: int = 0) -> None:
        """Give small random vectors to the keys that have none."""
        rows = list(range(len(self._vectors), len(self)))
        self._assign(rows, initial_vectors(seed, len(rows), self.vector_size))
        self.allocate_vecattrs()

    def allocate_vecattrs(
        self, attrs: Iterable[str] | None = None, types: Iterable[Any] | None = None
    ) -> None:
        """Make these attributes, and make all as long as the keys."""
        for name, kind in zip(attrs or (), types or ()):
            self.expandos.setdefault(name, np.zeros(0, object if np.dtype(kind).kind in "SU" else kind))
        for name, values in self.expandos.items():
            self.expandos[name] = padded(values, len(self))

    def set_vecattr(self, key: Any, attr: str, val: Any) -> None:
        row, given = self.get_index(key), np.asarray(val if np.isscalar(val) else None).dtype
        self.allocate_vecattrs([attr], [given])
        values = self.expandos[attr]
        if not np.can_cast(given, values.dtype, "same_kind"):  # 0.5 among integers must not become 0
            values = self.expandos[attr] = values.astype(given if given.kind in "iuf" else object)
        values[row] = val

    def get_vecattr(self, key: Any, attr: str) -> Any:
        if attr not in self.expandos and attr in ("code", "point") and self._tree:
            return _path(self._tree, self.get_index(key))[attr]
        return self.expandos[attr][self.get_index(key)]

    def sort_by_descending_frequency(self) -> None:
        order = np.argsort(-self._counts(), kind="stable")
        if self._tree:
            if self._tree.words != len(self):
                raise ValueError("keys were added since the tree was built; train the model before sorting")
            entries = np.append(order, np.arange(len(self), len(self._tree.parents)))
            self._tree = Tree(self._tree.parents[entries], self._tree.turns[entries])
        self._reorderings.append(order)
        self._set_keys([self.index_to_key[row] for row in order.tolist()])
        self.expandos = {name: values[order] for name, values in self.expandos.items()}
        for name in ("vectors", "vectors_vocab", *LOCKS[:2]):
            if len(getattr(self, name, ())) == len(order):
                setattr(self, name, getattr(self, name)[order])

    def _set_keys(self, keys: Iterable[Key]) -> None:
        self.index_to_key = list(keys)
        self.key_to_index = dict(zip(self.index_to_key, range(len(self.index_to_key))))

    def _counts(self) -> np.ndarray:
        return padded(np.asarray(self.expandos.get("count", ()), np.int64), len(self))[: len(self)]

    def _lock(self, rows: list[int], factor: float) -> None:
        self.vectors_lockf = self._lock_factors(self.vectors_lockf)
        self.vectors_lockf[rows] = factor

    def _lock_factors(self, locks: Any) -> np.ndarray:
        """One for each key. A single value holds for all, and keys beyond a longer array train freely."""
        factors = np.ones(len(self), np.float32)
        factors[: len(locks) if len(locks) > 1 else None] = locks[: len(self)]
        return factors

    def _notes(self) -> Notes:
        notes = {name: np.asarray(getattr(self, name)) for name in LOCKS if hasattr(self, name)}
        if self._is_float64:  # a firth file's own table is float32
            notes[FLOAT64] = self._vectors[: self._key_count()]
        return notes | {f"key.{name}": values for name, values in self.expandos.items() if name != "count"}

    def _plain_embeddings(self) -> Embeddings:
        size = self._key_count()
        counts = self._counts()[:size] if "count" in self.expandos else None
        table = self._vectors[:size] if size < len(self) else self._vectors
        return Embeddings(list(self.index_to_key[:size]), table, counts, self._tokenizer)

    def _to_embeddings(self) -> Embeddings:
        return dataclasses.replace(self._plain_embeddings(), notes=pack(self._notes()))

    def _restore(self, embeddings: Embeddings, notes: Notes, mapped: bool) -> None:
        Store.__init__(self, embeddings.matrix.shape[1])
        self._set_keys(embeddings.keys)
        if (table := notes.get(FLOAT64, embeddings.matrix)).shape != embeddings.matrix.shape:
            raise ValueError("the float64 vectors have another shape than the rest")
        self.vectors, self._tokenizer = writable(table, mapped), embeddings.tokenizer
        counts = embeddings.counts  # where a file has none, the order stands in for them
        self.expandos["count"] = np.arange(len(self), 0, -1) if counts is None else np.array(counts)
        for name, values in notes.items():
            if name in LOCKS:
                setattr(self, name, np.array(values, np.float32))
            elif name.startswith("key."):
                kept = np.array(values) if isinstance(values, np.ndarray) else np.fromiter(values, object)
                self.expandos[name.removeprefix("key.")] = kept[: len(self)]


def initial_vectors(seed: Any, count: int, size: int) -> np.ndarray:
    return (np.random.default_rng(seed).random((count, size), np.float32) - 0.5) * (2 / size)


def _path(tree: Tree, entry: int) -> dict[str, np.ndarray]:
    """From the root down. Gensim's code is 0 where firth's turn is 1."""
    entries: list[int] = []
    while tree.parents[entry] >= 0:
        entries.insert(0, entry)
        entry = tree.words + tree.parents[entry]
    return {"point": tree.parents[entries].astype(np.uint32), "code": 1 - tree.turns[entries]}
