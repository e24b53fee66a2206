"""Words with their vectors: look-up, loading and saving."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NoReturn, Self, cast, get_args

import numpy as np

from firth.files import StrPath, require_not_read
from firth.formats import Embeddings, NgramTable, compose, write
from firth.text import Key, Tokenizer
from firth.text.sources import plain_rows
from firth.vectors import exchange, shrinking
from firth.vectors.checks import require_choice, require_count, require_limit
from firth.vectors.lexicon import Lexicon, is_key
from firth.vectors.storage import Storage, read_only

Missing = Literal["error", "skip", "zero"]
POLICIES = get_args(Missing)


class Words(list):
    """A list that refuses change, since sorting or shuffling it would part the words from their rows."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise ValueError("the words are read-only; change a copy, as in list(vectors.words)")

    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self[:],)


class WordTable:
    """One read-only row for each word. `Vectors` adds the queries."""

    def __init__(
        self,
        words: Iterable[Key],
        matrix: np.ndarray,
        *,
        counts: np.ndarray | None = None,
        tokenizer: Tokenizer | None = None,
        ngrams: NgramTable | None = None,
    ) -> None:
        """Wrap a matrix. One of float32 or float16 is not copied, so do not change it afterwards.

        Args:
            words: Distinct strings or integers, the most frequent first.
            matrix: One row for each word.
            counts: How often each word was seen.
            tokenizer: How the corpus was split. Queries and texts are read in the same way.
            ngrams: The rows of character n-grams, which give vectors to unseen words.
        """
        keys = words.tolist() if isinstance(words, np.ndarray) else list(words)
        self._set_up(Embeddings(keys, np.asarray(matrix), counts, tokenizer, ngrams), None)
        self.lexicon.require_distinct()

    @classmethod
    def from_embeddings(cls, embeddings: Embeddings, source: Path | None = None) -> Self:
        """Wrap the `embeddings` that a reader found in the file `source`. Nothing is read or indexed yet."""
        table = cls.__new__(cls)
        table._set_up(embeddings, source)
        return table

    def _set_up(self, embeddings: Embeddings, source: Path | None) -> None:
        keys, matrix, counts = embeddings.keys, embeddings.matrix, embeddings.counts
        if matrix.ndim != 2 or len(matrix) != len(keys) or matrix.shape[1] == 0:
            raise ValueError(f"{len(keys)} words need a matrix of as many rows, not one of {matrix.shape}")
        if counts is not None and np.shape(counts) != (len(keys),):
            raise ValueError(f"{len(keys)} words need as many counts, not {np.shape(counts)}")
        self.lexicon = Lexicon(keys, embeddings.tokenizer)
        self.storage = Storage(matrix, keys, source)
        self.counts = None if counts is None else read_only(np.asarray(counts))
        self.ngrams = embeddings.ngrams
        self.source = source

    def to_embeddings(self) -> Embeddings:
        """The record that the writers of `firth.formats` take."""
        return Embeddings(self.lexicon.words, self.stored, self.counts, self.tokenizer, self.ngrams)

    def save(self, path: StrPath, format: str | None = None, **options: Any) -> None:
        """Write the vectors to a file.

        Args:
            path: Any file but the one that they were loaded from.
            format: By default the one that the file's name suggests, else firth's.
            options: Those of the format, such as `dtype="int8"`.
        """
        require_not_read(path, [self.source] if self.source else [])
        write(self.to_embeddings(), path, format, **options)

    def shrink(
        self, words: int | Iterable[Key] | None = None, dim: int | None = None, ngrams: int | None = None
    ) -> Self:
        """Smaller vectors. Save them with `dtype="int8"` for a quarter of that again.

        Args:
            words: Keep so many of the most frequent words, or just these, in the order that they have here.
            dim: Keep so many dimensions: the axes that keep the most of the words' directions.
            ngrams: Keep so many n-grams, those that matter most; 0 keeps none. By default, if words are
                dropped, as many as the kept words have.
        """
        if is_batch(words):
            rows = np.unique([self.index(word) for word in as_list(words)])
            require_count("the number of words", len(rows))
        else:
            require_limit("words", words)
            rows = np.arange(len(self))[: cast(int | None, words)]
        smaller = shrinking.shrink(self.to_embeddings(), rows, dim, ngrams)
        return self.from_embeddings(smaller, self.source)

    @classmethod
    def from_pandas(cls, frame: Any) -> Self:
        """A copy of a `frame` with keys as its index or in a column, and numbers or lists as values."""
        return cls._from_foreign(exchange.from_pandas(frame))

    @classmethod
    def from_arrow(cls, table: Any) -> Self:
        """A copy of a `table` with a Parquet file's columns, from Arrow or any library that exports to it."""
        return cls._from_foreign(exchange.from_arrow(table))

    @classmethod
    def _from_foreign(cls, found: Embeddings) -> Self:
        return cls(found.keys, found.matrix, counts=found.counts)

    def to_pandas(self) -> Any:
        """A data frame with the words as its index, and a column for each dimension."""
        return exchange.to_pandas(self)

    def to_arrow(self) -> Any:
        """An Arrow table with the columns `key`, `vector` and, if it is known, `count`."""
        return exchange.to_arrow(self)

    def to_spacy(self, pipeline: Any = "en") -> Any:
        """A spaCy pipeline with these vectors, in which `King` has one even if the model is in lower case.

        Args:
            pipeline: A language's code, for a blank pipeline, or a pipeline to put them into.
        """
        return exchange.to_spacy(self, pipeline)

    @cached_property
    def words(self) -> Sequence[Key]:
        """The keys, in the order of the rows."""
        return Words(self.lexicon.words)

    @property
    def tokenizer(self) -> Tokenizer | None:
        """How the corpus was split, if that is known."""
        return self.lexicon.tokenizer

    @property
    def dim(self) -> int:
        """The numbers in one vector."""
        return self.storage.dim

    @cached_property
    def matrix(self) -> np.ndarray:
        """(V, dim) float32, read-only. No query reads it, since libraries such as FAISS write regardless."""
        return read_only(self.storage.copy())

    def normalized(self) -> np.ndarray:
        """A new, writable (V, dim) float32 matrix whose rows have length 1. Rows of zeros stay zeros."""
        return self.storage.normalized()

    @property
    def stored(self) -> np.ndarray:
        """(V, dim): the table in its own type."""
        return self.storage.array

    @property
    def norms(self) -> np.ndarray:
        """Each row's length."""
        return self.storage.norms

    def __len__(self) -> int:
        return len(self.storage)

    def __iter__(self) -> Iterator[Key]:
        return iter(self.lexicon.words)

    def __contains__(self, word: object) -> bool:
        """Whether the word has a row. With subwords, other words have vectors too."""
        return is_key(word) and self.lexicon.row(word) >= 0

    def __getitem__(self, word: Key | Iterable[Key]) -> np.ndarray:
        """A copy of one word's vector, or a matrix for a batch."""
        vectors, _, _ = self.find(as_list(word), "error")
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
        """The row of `word`."""
        row = self.lexicon.row(word)
        if row < 0:
            raise self.lexicon.unknown(word)
        return row

    def lookup(self, words: Iterable[Key], missing: Missing = "error") -> np.ndarray:
        """One row for each of `words`. By `missing`, an unknown one is an error, is skipped or gets zeros."""
        vectors, _, known = self.find(as_list(words), missing)
        return vectors[known] if missing == "skip" else vectors

    def find(
        self, words: Sequence[Key], missing: Missing = "zero"
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The vector (else zeros) and row (else −1) of each of `words`, and whether it has a vector at all.

        A word without a vector is refused if `missing` is "error".
        """
        require_choice("missing", missing, POLICIES)
        rows = self.lexicon.rows(words)
        known = rows >= 0
        if np.count_nonzero(known) == len(known):
            vectors = self.storage[rows]
        else:
            vectors = self.compose([word if row < 0 else "" for word, row in zip(words, rows.tolist())])
            vectors[known] = self.storage[rows[known]]
            known |= vectors.any(axis=1)
            if missing == "error" and not known.all():
                raise self.lexicon.unknown(words[int(known.argmin())])
        self.storage.require_finite(vectors, words)
        return vectors, rows, known

    def compose(self, words: Sequence[Key]) -> np.ndarray:
        """The vectors of unseen `words` from their n-grams: zeros where the model has none of them."""
        vectors = np.zeros((len(words), self.dim), np.float32)
        named = [i for i, word in enumerate(words) if isinstance(word, str) and word] if self.ngrams else []
        if self.ngrams and named:
            vectors[named] = compose([self.lexicon.normalize(words[i]) for i in named], self.ngrams)
        return vectors


def require_vectors(*given: object) -> None:
    """Refuse a path or a model in place of vectors."""
    for one in given:
        if not isinstance(one, WordTable):
            raise ValueError(f"give Vectors, from model.vectors or firth.load, not {type(one).__name__}")


def is_batch(query: object) -> bool:
    """Whether `query` holds several terms. A string does not, nor does an array without an axis."""
    iterable = hasattr(query, "__iter__") and not isinstance(query, (str, bytes))
    return iterable and getattr(query, "ndim", 1) > 0


def as_list(words: Any) -> list[Any]:
    """A batch as a list, and a bare word as a list of one."""
    if hasattr(words, "tolist"):  # the arrays of NumPy, pandas and PyTorch
        words = words.tolist()
    words = list(plain_rows(words)) if is_batch(words) else [words]
    if words and isinstance(words[0], bool):
        raise ValueError("give the words themselves, not a mask of True and False")
    return words
