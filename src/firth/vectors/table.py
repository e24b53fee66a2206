"""Words with their vectors: look-up, loading and saving."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Self, get_args

import numpy as np

from firth.files import StrPath, require_writable
from firth.formats import Embeddings, NgramTable, compose, write
from firth.formats.streams import first_not_finite
from firth.vectors.checks import require_choice
from firth.vectors.lexicon import KEY_TYPES, Lexicon, is_key
from firth.vectors.search import is_finite, row_norms, single

if TYPE_CHECKING:
    from firth.text import Key, Tokenizer

Missing = Literal["error", "skip", "zero"]
POLICIES = get_args(Missing)

_SINGLE = np.dtype(np.float32)
_FEW = 12  # words that are quicker to look up one by one


class Words(list):
    """A list that refuses change, since sorting or shuffling it would part the words from their rows."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise ValueError("the words are read-only; change a copy, as in list(vectors.words)")

    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self[:],)


class Table:
    """One read-only row for each word. `Vectors` adds the queries."""

    source: Path | None = None  # the file that `load` read, which `save` never replaces

    def __init__(
        self,
        words: Iterable[Key],
        matrix: np.ndarray,
        *,
        counts: np.ndarray | None = None,
        tokenizer: Tokenizer | None = None,
        ngrams: NgramTable | None = None,
    ) -> None:
        keys = words.tolist() if isinstance(words, np.ndarray) else list(words)
        self._hold(Embeddings(keys, matrix, counts, tokenizer, ngrams))
        self.lexicon.require_distinct()

    @classmethod
    def from_embeddings(cls, embeddings: Embeddings, source: Path | None = None) -> Self:
        """Wrap what a reader returned. Its keys are distinct already, so nothing is read or indexed yet."""
        table = cls.__new__(cls)
        table._hold(embeddings)
        table.source = source
        return table

    def _hold(self, held: Embeddings) -> None:
        matrix = np.asarray(held.matrix)
        if matrix.ndim != 2 or len(matrix) != len(held.keys) or matrix.shape[1] == 0:
            raise ValueError(
                f"{len(held.keys)} words need a matrix of as many rows, not one of {matrix.shape}"
            )
        if held.counts is not None and np.shape(held.counts) != (len(matrix),):
            raise ValueError(f"{len(matrix)} words need as many counts, not {np.shape(held.counts)}")
        self.lexicon = Lexicon(held.keys, held.tokenizer)
        self.stored = _read_only(matrix if matrix.dtype == np.float16 else single(matrix))
        self.counts = None if held.counts is None else _read_only(np.asarray(held.counts))
        self.ngrams = held.ngrams
        self._sound = bytearray(len(matrix))  # marks the rows that a look-up has found to be finite

    def to_embeddings(self) -> Embeddings:
        return Embeddings(self.lexicon.words, self.stored, self.counts, self.tokenizer, self.ngrams)

    def save(self, path: StrPath, format: str | None = None, **options: Any) -> None:
        """Write the vectors in `format`, by default the one that the file's name suggests, else firth's."""
        require_writable(path, [self.source] if self.source else [])
        write(self.to_embeddings(), path, format, **options)

    @cached_property
    def words(self) -> Sequence[Key]:
        """The keys, in the order of the rows."""
        return Words(self.lexicon.words)

    @property
    def tokenizer(self) -> Tokenizer | None:
        return self.lexicon.tokenizer

    @property
    def dim(self) -> int:
        return self.stored.shape[1]

    @cached_property
    def matrix(self) -> np.ndarray:
        """(V, dim) float32. Only this widens a float16 table; the queries read `stored`, as it lies."""
        return _read_only(single(self.stored))

    @cached_property
    def norms(self) -> np.ndarray:
        """Each row's length."""
        norms = row_norms(self.stored)
        return _read_only(self._finite(norms[:, None], self.lexicon.words)[:, 0])

    @cached_property
    def divisors(self) -> np.ndarray:
        """`norms`, with 1 for a row of zeros."""
        return self.norms if self.norms.all() else self.norms + (self.norms == 0)

    def _finite(self, rows: np.ndarray, words: Sequence[Key]) -> np.ndarray:
        """A firth file is not read when it is opened, so its rows are checked as they are used."""
        if not is_finite(rows) and (bad := first_not_finite(rows)) is not None:
            place = f"{self.source}: " if self.source else ""
            raise ValueError(f"{place}the vector of {words[bad]!r} holds NaN or infinity")
        return rows

    def __len__(self) -> int:
        return len(self.stored)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.lexicon.words)

    def __contains__(self, word: object) -> bool:
        """Whether the word has a row. With subwords, other words have vectors too."""
        if type(word) is str and word in self.lexicon.indexed:
            return True
        return isinstance(word, KEY_TYPES) and self.lexicon.row(word) >= 0

    def __getitem__(self, word: Key | Iterable[Key]) -> np.ndarray:
        if isinstance(word, KEY_TYPES):
            row = self.lexicon.indexed.get(word)  # type: ignore[arg-type]
            if row is not None and self._sound[row]:
                return self.stored[row].astype(_SINGLE)
            if (row := self.lexicon.row(word)) < 0 and self.ngrams is None:
                raise self.lexicon.unknown(word)
            if row >= 0 and is_finite(vector := self.stored[row].astype(_SINGLE)):
                self._sound[row] = True
                return vector
        elif isinstance(word, list) and 0 < len(word) <= _FEW and all(map(is_key, word)):
            return np.array([self[one] for one in word])
        vectors = self.find(as_list(word), "error")[0]
        return vectors if is_batch(word) else vectors[0]

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {len(self):,} words × {self.dim}{', subwords' if self.ngrams else ''}>"
        )

    def __deepcopy__(self, _: Any) -> Self:
        """Nothing in it can change, and a copy would unshare a mapped table."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_embeddings, (self.to_embeddings(), self.source)

    def index(self, word: Key) -> int:
        """The word's row."""
        row = self.lexicon.row(word)
        if row < 0:
            raise self.lexicon.unknown(word)
        return row

    def lookup(self, words: Iterable[Key], missing: Missing = "error") -> np.ndarray:
        """One row for each word. An unknown word is an error, is skipped, or gets zeros."""
        vectors, _, known = self.find(as_list(words), missing)
        return vectors[known] if missing == "skip" else vectors

    def find(
        self, words: Sequence[Key], missing: Missing = "zero"
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each word's vector (else zeros), its row (else −1), and whether it has a vector at all."""
        require_choice("missing", missing, POLICIES)
        rows = self.lexicon.rows(words)
        known = rows >= 0
        if np.count_nonzero(known) == len(known):
            return self._finite(single(self.stored[rows]), words), rows, known
        vectors = np.zeros((len(words), self.dim), np.float32)
        vectors[known] = self.stored[rows[known]]
        unseen = np.flatnonzero(~known).tolist()
        vectors[unseen] = self.compose([words[i] for i in unseen])
        known[unseen] = vectors[unseen].any(axis=1)
        if missing == "error" and not known.all():
            raise self.lexicon.unknown(words[int(known.argmin())])
        return self._finite(vectors, words), rows, known

    def compose(self, words: Sequence[Key]) -> np.ndarray:
        """The vectors of unseen words from their n-grams: zeros where the model has none of them."""
        vectors = np.zeros((len(words), self.dim), np.float32)
        spelt = [i for i, word in enumerate(words) if isinstance(word, str) and word] if self.ngrams else []
        if self.ngrams and spelt:
            vectors[spelt] = compose([self.lexicon.normalize(words[i]) for i in spelt], self.ngrams)
        return vectors


def require_vectors(*given: object) -> None:
    for one in given:
        if not isinstance(one, Table):
            raise ValueError(f"give Vectors, from model.vectors or firth.load, not {type(one).__name__}")


def is_batch(query: object) -> bool:
    """Whether `query` holds several terms. A string does not, nor does an array without an axis."""
    iterable = hasattr(query, "__iter__") and not isinstance(query, (str, bytes))
    return iterable and getattr(query, "ndim", 1) > 0


def as_list(words: Any) -> list[Any]:
    """A batch as a list, and a bare word as a list of one."""
    if hasattr(words, "tolist"):  # the arrays of NumPy, pandas, Arrow and PyTorch
        if "bool" in str(getattr(words, "dtype", "")):
            raise ValueError("give the words themselves, not a mask of True and False")
        words = words.tolist()
    return list(words) if is_batch(words) else [words]


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view
