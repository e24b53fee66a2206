"""`Vectors`: the questions that one asks of word vectors."""

# A string is also an iterable of strings, so the overloads overlap. The first that fits is the true one.
# mypy: disable-error-code="overload-overlap"

from __future__ import annotations

import copy
from collections.abc import Container, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack, overload

import numpy as np

from firth.files import require_writable
from firth.formats import read
from firth.progress import Report, reporter
from firth.remote import path_or_address
from firth.vectors import search
from firth.vectors.associations import along_axis
from firth.vectors.checks import require_choice, require_count, require_limit
from firth.vectors.index import Index, IndexedStorage, index_of
from firth.vectors.neighbours import all_neighbours, write_neighbours
from firth.vectors.ranking import Ranking
from firth.vectors.table import POLICIES, Missing, WordTable, as_list
from firth.vectors.terms import is_many, resolve, resolve_together, targets_of, vector_of
from firth.vectors.texts import EMPTY, Empty, Split, Weights, batches_of, look_up_tokens, report_empty

if TYPE_CHECKING:
    from firth.files import StrPath
    from firth.text import Key
    from firth.vectors.associations import Words
    from firth.vectors.drawing import Plot, Projection
    from firth.vectors.plot import Colours, Ends, Groups

    Term = Key | np.integer | np.ndarray[tuple[int], np.dtype[np.floating]]  # one word or one vector
    Query = Term | Iterable[Term]
    Neighbours = list[tuple[Key, float]]

    class _Scope(TypedDict, total=False):
        top: int | None
        among: Iterable[Key] | None

    class _Similar(_Scope, total=False):
        positive: Query
        negative: Query
        missing: Missing

    class _Analogy(_Scope, total=False):
        method: search.Method


class Vectors(WordTable):
    """Read-only word vectors.

    In every query a bare string or integer is one word, a list or an array of words is a batch, and only
    an array of floats is a vector.
    """

    @overload
    def similarity(self, first: Term, second: Term) -> float: ...
    @overload
    def similarity(self, first: Query, second: Query) -> np.ndarray: ...
    def similarity(self, first: Query, second: Query) -> float | np.ndarray:
        """The cosine of `first` and `second`, words or vectors. Batches pair up, and give an array."""
        if not (is_many(first) or is_many(second)):
            return search.cosine(vector_of(self, first), vector_of(self, second))
        pairs, _ = resolve_together(self, first, second)
        return search.paired_cosines(pairs[:, 0], pairs[:, 1])

    def similarities(self, rows: Query, columns: Query) -> np.ndarray:
        """The cosine of each of `rows` with each of `columns`."""
        return search.cosines(resolve(self, columns)[0], resolve(self, rows)[0])

    @overload
    def similar(self, query: Term | None = None, k: int = 10, **options: Unpack[_Similar]) -> Neighbours: ...
    @overload
    def similar(self, query: Query, k: int = 10, **options: Unpack[_Similar]) -> list[Neighbours]: ...
    def similar(
        self,
        query: Query | None = None,
        k: int = 10,
        *,
        positive: Query = (),
        negative: Query = (),
        top: int | None = None,
        among: Iterable[Key] | None = None,
        missing: Missing = "error",
    ) -> Neighbours | list[Neighbours]:
        """The nearest other words, as `[(word, cosine), ...]`. A batch gives a list of these.

        Args:
            query: A word, a vector, or a batch of them.
            k: How many words to give.
            positive: Words or vectors whose directions are added, to each query if there is one.
            negative: Words or vectors whose directions are taken away.
            top: Search only this many words, from the most frequent.
            among: Search only these words.
            missing: Unless "error", unknown words are ignored, and an unknown query gets an empty list.
        """
        candidates = self._candidates(k, top, among, missing)
        targets, rows, summed = targets_of(self, query, positive, negative, missing)
        ranking = self.storage.nearest(targets, int(k) + 1 + len(summed), top, candidates)
        found = self._neighbours(ranking, k, ({row, *summed} for row in rows))
        for place, row in enumerate(rows):
            if not np.count_nonzero(targets[place]):
                if missing == "error":
                    name = "the query" if summed or row < 0 else repr(self.words[row])
                    raise ValueError(f"the vector of {name} is zero, so nothing is near it")
                found[place] = []
        return found if is_many(query) else found[0]

    @overload
    def analogy(self, a: Term, b: Term, c: Term, k: int = 1, **options: Unpack[_Analogy]) -> Neighbours: ...
    @overload
    def analogy(
        self, a: Query, b: Query, c: Query, k: int = 1, **options: Unpack[_Analogy]
    ) -> list[Neighbours]: ...
    def analogy(
        self,
        a: Query,
        b: Query,
        c: Query,
        k: int = 1,
        *,
        method: search.Method = "add",
        top: int | None = None,
        among: Iterable[Key] | None = None,
    ) -> Neighbours | list[Neighbours]:
        """`a` is to `b` as `c` is to what? Gives `[(word, score), ...]`, or a list of these for batches.

        Args:
            a: Such as "man". Each of the three is a word, a vector or a batch.
            b: Such as "king".
            c: Such as "woman".
            k: How many answers to give.
            method: 3CosAdd ("add") or 3CosMul ("mul").
            top: Search only this many words, from the most frequent.
            among: Search only these words.
        """
        candidates = self._candidates(k, top, among, "error")
        terms, rows = resolve_together(self, a, b, c)
        ranking = self.storage.analogies(terms, int(k) + 3, method, top, candidates)
        found = self._neighbours(ranking, k, rows.tolist())
        return found if any(map(is_many, (a, b, c))) else found[0]

    def save_neighbours(
        self, path: StrPath, k: int = 10, *, top: int | None = None, progress: bool | Report = False
    ) -> None:
        """Write every word's nearest others as a table, with the columns query, rank, word and cosine.

        Args:
            path: A .tsv, .csv or .parquet file.
            k: How many neighbours each word gets.
            top: Take only this many words, from the most frequent, both as queries and as neighbours.
            progress: True shows it on standard error, and a function receives it.
        """
        require_count("k", k)
        require_limit("top", top)
        require_writable(path, [self.source] if self.source else [])
        words = self.lexicon.words[:top]
        with reporter(progress) as report:
            write_neighbours(all_neighbours(self.storage, int(k), len(words), report), words, Path(path))

    def indexed(
        self, path: StrPath | None = None, *, recall: float | None = None, progress: bool | Report = False
    ) -> Self:
        """The same vectors, with quick and approximate searches. These stay exact. Needs the extra `index`.

        Args:
            path: An index of these vectors that was saved. Without it, one is built.
            recall: The share of a word's ten nearest that a search must find: by default 0.95, or as saved.
            progress: True shows it on standard error, and a function receives it.
        """
        exact = self.storage.index.storage if isinstance(self.storage, IndexedStorage) else self.storage
        vectors = copy.copy(self)
        with reporter(progress) as report:
            vectors.storage = IndexedStorage(index_of(exact, path, recall, report))
        return vectors

    @property
    def search_index(self) -> Index:
        """The index of vectors that `indexed` gave, with its measured `.recall` and `.save(path)`."""
        if not isinstance(self.storage, IndexedStorage):
            raise AttributeError("these vectors have no index; vectors.indexed() gives some that have")
        return self.storage.index

    def odd_one_out(self, words: Iterable[Key], missing: Missing = "error") -> Key:
        """Which of `words` fits the others least. Unless `missing` is "error", unknown ones are ignored."""
        words = as_list(words)
        vectors, _, known = self.find(words, missing)
        (places,) = known.nonzero()
        if len(places) < 3:
            raise ValueError(f"an odd one out needs at least 3 known words, not {len(places)}")
        return words[places[search.odd_one_out(vectors[places])]]

    def embed(
        self,
        texts: str | Iterable[Any],
        weights: Weights = "mean",
        *,
        empty: Empty = "warn",
        tokenizer: Split | None = None,
        lowercase: bool | None = None,
    ) -> np.ndarray:
        """The mean of the known words' vectors, for each text or token list. A bare text gives one vector.

        Args:
            texts: One text, or any iterable of texts or of token lists.
            weights: "sif" scales each word down by its frequency.
            empty: A text with no known word gets zeros and a warning, is an error, or just gets zeros.
            tokenizer: A function that splits a text, in place of the model's own.
            lowercase: Whether to put texts in lower case. By default, as the model's corpus was.
        """
        require_choice("empty", empty, EMPTY)
        means = [look_up_tokens(self, run, tokenizer, lowercase).means(weights) for run in batches_of(texts)]
        matrix, known = means[0] if len(means) == 1 else map(np.concatenate, zip(*means))
        report_empty(known, empty)
        return matrix[0] if isinstance(texts, str) else matrix

    def axis(self, positive: Words, negative: Words, words: Words | None = None) -> Neighbours:
        """Words as `[(word, cosine), ...]` along the axis between two lists, from the positive end.

        Args:
            positive: A word, or several, for one end.
            negative: Those for the other end.
            words: The words to place. By default, all of them.
        """
        return along_axis(self, positive, negative, words)

    def plot(
        self,
        words: Groups,
        method: Projection | None = None,
        *,
        x: Ends | None = None,
        y: Ends | None = None,
        colours: Colours | None = None,
    ) -> Plot:
        """A labelled map, for a notebook, an SVG file or Matplotlib.

        Args:
            words: The words to draw, or a mapping from the name of each group to its words.
            method: By default "pca" for up to 30 words, and "tsne" for more.
            x: Place the words along this axis instead: its positive and its negative words, as for `axis`.
            y: A second axis.
            colours: A colour for each group, in order or by name.
        """
        from firth.vectors.plot import plot

        return plot(self, words, method, x, y, colours)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy keeps the index."""
        state = {"storage": self.storage} if isinstance(self.storage, IndexedStorage) else None
        return *super().__reduce__(), state

    def _repr_html_(self) -> str:
        from firth.vectors.display import vectors_html

        return vectors_html(self)

    def _candidates(
        self, k: int, top: int | None, among: Iterable[Key] | None, missing: Missing
    ) -> np.ndarray | None:
        """Check the limits of a search, and give the rows of `among` in order."""
        require_count("k", k)
        require_limit("top", top)
        require_choice("missing", missing, POLICIES)
        if among is None:
            return None
        rows = set(map(self.index if missing == "error" else self.lexicon.row, as_list(among)))
        return np.array(sorted(row for row in rows if 0 <= row < (top or len(self))), np.int64)

    def _neighbours(self, ranking: Ranking, k: int, asked: Iterable[Container[int]]) -> list[Neighbours]:
        """The first `k` words of each ranking, without the rows that its query was made of."""
        words, (rows, scores) = self.lexicon.words, ranking
        return [
            [(words[row], score) for row, score in zip(found, values) if row not in own][:k]
            for found, values, own in zip(rows.tolist(), scores.tolist(), asked)
        ]


def load(
    path: StrPath, limit: int | None = None, *, format: str | None = None, encoding: str = "utf-8"
) -> Vectors:
    """Open a model, or a vector file of any format.

    Args:
        path: The file or folder, or its address. A firth file is mapped, and read only as it is used.
        limit: Take only this many rows, from the first.
        format: By default the content tells it.
        encoding: That of the file's keys.
    """
    where = path_or_address(path)
    embeddings = read(where, limit=limit, format=format, encoding=encoding)
    return Vectors.from_embeddings(embeddings, where.resolve() if isinstance(where, Path) else None)
