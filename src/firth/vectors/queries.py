"""`Vectors`: the questions that one asks of word vectors."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from firth.formats import read
from firth.vectors import search
from firth.vectors.checks import require_choice, require_count, require_limit
from firth.vectors.ranking import Ranking, best_of_one
from firth.vectors.table import POLICIES, Missing, Table, as_list
from firth.vectors.terms import aligned, direction_of, directions_of, is_many, resolve, vector_of
from firth.vectors.texts import Empty, Split, Weights, embed

if TYPE_CHECKING:
    from firth.files import StrPath
    from firth.text import Key
    from firth.vectors.plot import Plot, Projection

    Query = Key | np.ndarray | Iterable[Key | np.ndarray]
    Neighbours = list[tuple[Key, float]]


class Vectors(Table):
    """Read-only word vectors.

    In every query a bare string or integer is one word, a list is a batch, and only an array is a vector.
    """

    def similarity(self, first: Query, second: Query) -> Any:
        """The cosine of two words or vectors. Batches pair up in order, and give an array."""
        if not (is_many(first) or is_many(second)):
            return search.cosine(vector_of(self, first), vector_of(self, second))
        (left, _), (right, _) = aligned(self, first, second)
        return search.paired_cosines(left, right)

    def similarities(self, rows: Query, columns: Query) -> np.ndarray:
        """The cosine of each of `rows` with each of `columns`."""
        return search.cosines(resolve(self, columns)[0], resolve(self, rows)[0])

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
    ) -> Any:
        """The `k` nearest other words, as `[(word, cosine), ...]`. A batch gives a list of these.

        Args:
            positive: Words or vectors whose directions are added, to each query if there is one.
            negative: Words or vectors whose directions are taken away.
            top: Search only this many words, from the most frequent.
            among: Search only these words.
            missing: Unless "error", unknown words are ignored, and an unknown query gets an empty list.
        """
        matrix, candidates = self._scope(k, top, among, missing)
        added, taken = directions_of(self, positive, missing), directions_of(self, negative, missing)
        if query is None and not added + taken:
            raise ValueError("give a word, a vector or a list of them, or a sum as positive= and negative=")
        parts, barred = [one for one, _ in added] + [-one for one, _ in taken], [r for _, r in added + taken]
        if is_many(query):
            vectors, rows = resolve(self, query, missing)
            targets = sum(parts, search.unit(vectors))
            directed: Any = targets.any(axis=1) & vectors.any(axis=1)
            if missing == "error" and not directed.all():
                raise self._undirected([rows[directed.argmin()], *barred])
            exclude = np.column_stack([rows, np.tile(np.array(barred, np.int64), (len(rows), 1))])
            found = search.nearest(matrix, targets, k, norms=self.norms, among=candidates, exclude=exclude)
            return [near if ok else [] for near, ok in zip(self._named(found), directed.tolist())]

        if query is not None:
            own, row = direction_of(self, query, missing)
            parts, barred = [own, *parts], [row, *barred]
        target = parts[0] if len(parts) == 1 else search.unit(sum(parts[1:], parts[0]))
        if np.count_nonzero(target) and (query is None or np.count_nonzero(own)):
            return self._best(
                search.scan(matrix, [target], self.divisors, candidates)[0], k, barred, candidates
            )
        if missing == "error":
            raise self._undirected(barred)
        return []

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
    ) -> Any:
        """`a` is to `b` as `c` is to what? Gives `[(word, score), ...]`, by 3CosAdd or 3CosMul."""
        matrix, candidates = self._scope(k, top, among, "error")
        require_choice("method", method, search.METHODS)
        if is_many(a) or is_many(b) or is_many(c):
            vectors, rows = (np.stack(part, axis=1) for part in zip(*aligned(self, a, b, c)))
            return self._named(
                search.analogies(matrix, vectors, k, method, norms=self.norms, among=candidates, exclude=rows)
            )
        terms, barred = zip(*(direction_of(self, term) for term in (a, b, c)))
        if method == "mul":
            cosines = search.scan(matrix, terms, self.divisors, candidates)
            return self._best(search.cosmul(cosines[1:], cosines[:1]), k, barred, candidates, most=np.inf)
        target = search.unit(terms[1] + terms[2] - terms[0])
        return self._best(search.scan(matrix, [target], self.divisors, candidates)[0], k, barred, candidates)

    def odd_one_out(self, words: Iterable[Key], missing: Missing = "error") -> Key:
        """The word that fits the others least. Unless `missing` is "error", unknown words are ignored."""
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
            weights: "sif" scales each word down by its frequency.
            empty: A text with no known word gets zeros and a warning, is an error, or just gets zeros.
            tokenizer: A function that splits a text, in place of the model's own.
            lowercase: Whether to put texts in lower case. By default, as the model's corpus was.
        """
        return embed(self, texts, weights, empty, tokenizer, lowercase)

    def plot(self, words: Iterable[Key], method: Projection | None = None) -> Plot:
        """A labelled map, for a notebook or an SVG file: by "pca" up to 30 words, and by "tsne" for more."""
        from firth.vectors.plot import plot

        return plot(self, words, method)

    def _repr_html_(self) -> str:
        from firth.vectors.display import vectors_html

        return vectors_html(self)

    def _scope(
        self, k: int, top: int | None, among: Iterable[Key] | None, missing: Missing
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The table to search and, unless all of them count, its candidate rows in order."""
        require_count("k", k)
        require_limit("top", top)
        require_choice("missing", missing, POLICIES)
        matrix = self.stored[:top]
        if among is None:
            return matrix, None
        rows = set(map(self.index if missing == "error" else self.lexicon.row, as_list(among)))
        return matrix, np.array(sorted(row for row in rows if 0 <= row < len(matrix)), np.int64)

    def _best(
        self,
        scores: np.ndarray,
        k: int,
        barred: Iterable[int],
        candidates: np.ndarray | None,
        most: float = 1.0,
    ) -> Neighbours:
        """The answer to one query. Rounding may have taken a score just past ±`most`."""
        words, barred = self.lexicon.words, set(barred)
        places = best_of_one(scores, int(k) + len(barred))
        rows = places if candidates is None else candidates[places]
        return [
            (words[row], most if score > most else -most if score < -most else score)
            for row, score in zip(rows.tolist(), scores[places].tolist())
            if row not in barred
        ][:k]

    def _named(self, found: Ranking) -> list[Neighbours]:
        words, (rows, scores) = self.lexicon.words, found
        return [
            [(words[row], score) for row, score in zip(*line) if row >= 0]
            for line in zip(rows.tolist(), scores.tolist())
        ]

    def _undirected(self, rows: list[int]) -> ValueError:
        name = repr(self.words[rows[0]]) if len(rows) == 1 and rows[0] >= 0 else "the query"
        return ValueError(f"the vector of {name} is zero, so nothing is near it")


def load(
    path: StrPath, limit: int | None = None, *, format: str | None = None, encoding: str = "utf-8"
) -> Vectors:
    """Open a model or a vector file of any format, or only its first `limit` rows.

    The content tells the format, unless `format` names one. `encoding` is that of the file's keys.
    """
    embeddings = read(path, limit=limit, format=format, encoding=encoding)
    return Vectors.from_embeddings(embeddings, Path(path).resolve())
