"""`KeyedVectors`, and Gensim's questions about them."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import numpy as np

from firth import extras
from firth.gensim.errors import EmptyListError
from firth.gensim.models import evaluation, word2vec_format
from firth.gensim.models.store import Store, initial_vectors
from firth.gensim.saving import SaveLoad
from firth.vectors import search
from firth.vectors.lexicon import KEY_TYPES
from firth.vectors.search import unit

REAL = np.float32


class KeyedVectors(Store, SaveLoad):
    """Keys with their vectors, which may be changed, and the questions that one asks of them."""

    load_word2vec_format = classmethod(word2vec_format.load_word2vec_format)
    save_word2vec_format = word2vec_format.save_word2vec_format
    intersect_word2vec_format = word2vec_format.intersect_word2vec_format
    evaluate_word_pairs = evaluation.evaluate_word_pairs
    evaluate_word_analogies = evaluation.evaluate_word_analogies

    def most_similar(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        clip_start: int = 0,
        clip_end: int | None = None,
        restrict_vocab: int | None = None,
        indexer: Any = None,
    ) -> Any:
        """The nearest keys to a sum of keys, vectors or `(key, weight)`. `topn=None` gives all cosines."""
        terms = [*_weighted(positive, 1), *_weighted(negative, -1)]
        if not terms:
            raise ValueError("give at least one key or vector, as positive or negative")
        parts = [self._direction(term) * weight for term, weight in terms]
        target = unit(sum(parts[1:], parts[0]))
        if indexer is not None and topn is not None:
            return indexer.most_similar(target, topn)
        rows = slice(restrict_vocab) if restrict_vocab else slice(clip_start, clip_end or None)
        scores = self._vectors[rows].dot(target)
        scores /= self._divisors(rows)
        return self._ranked(scores, topn, [term for term, _ in terms], rows.indices(len(self))[0])

    def most_similar_cosmul(
        self,
        positive: Any = None,
        negative: Any = None,
        topn: int | None = 10,
        restrict_vocab: int | None = None,
    ) -> Any:
        """As `most_similar`, by 3CosMul."""
        positive, negative = _terms(positive), _terms(negative)
        if not positive:
            raise ValueError("give at least one key or vector as positive")
        directions = np.array([self._direction(term) for term in (*positive, *negative)], np.float32)
        rows = slice(restrict_vocab or None)
        cosines = np.array([self._vectors[rows].dot(direction) for direction in directions])
        cosines /= self._divisors(rows)
        scores = search.cosmul(cosines[: len(positive)], cosines[len(positive) :])
        return self._ranked(scores, topn, [*positive, *negative])

    def _direction(self, term: Any) -> np.ndarray:
        return term if isinstance(term, np.ndarray) else self.get_vector(term, True)

    def _ranked(self, scores: np.ndarray, topn: int | None, terms: Sequence[Any], start: int = 0) -> Any:
        if topn is None:
            return scores
        barred = {self.get_index(term, -1) for term in terms if isinstance(term, KEY_TYPES)}
        rows, keys = best_rows(scores, int(topn) + len(barred)), self.index_to_key
        found = zip((rows + start).tolist(), scores[rows].tolist())
        neighbours = [
            (keys[row], score) for row, score in found if row not in barred and keys[row] is not None
        ]
        return neighbours[: max(topn, 0)]

    def similar_by_key(self, key: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([key], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_word(self, word: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([word], topn=topn, restrict_vocab=restrict_vocab)

    def similar_by_vector(self, vector: Any, topn: int | None = 10, restrict_vocab: int | None = None) -> Any:
        return self.most_similar([np.asarray(vector)], topn=topn, restrict_vocab=restrict_vocab)

    def similarity(self, w1: Any, w2: Any) -> Any:
        return _cosine(self.get_vector(w1), self.get_vector(w2))

    def distance(self, w1: Any, w2: Any) -> Any:
        return 1 - self.similarity(w1, w2)

    def n_similarity(self, ws1: Collection[Any], ws2: Collection[Any]) -> Any:
        """The cosine of two mean vectors. Unknown keys are ignored."""
        return _cosine(*(self.get_mean_vector(keys, pre_normalize=False) for keys in (ws1, ws2)))

    def get_mean_vector(
        self,
        keys: Collection[Any],
        weights: Any = None,
        pre_normalize: bool = True,
        post_normalize: bool = False,
        ignore_missing: bool = True,
    ) -> np.ndarray:
        """The weighted mean for keys or vectors. `pre_normalize` applies to the keys alone."""
        if not len(keys):
            raise EmptyListError("a mean needs at least one key, and the list is empty")
        if weights is not None and len(weights) != len(keys):
            raise ValueError(f"{len(keys)} keys need as many weights, not {len(weights)}")
        terms, shares = [], []
        for key, weight in zip(keys, itertools.repeat(1.0) if weights is None else map(float, weights)):
            if isinstance(key, np.ndarray) or not ignore_missing or key in self:
                terms.append(key)
                shares.append(weight)
        table, total = search.single(self._stack(terms)), sum(map(abs, shares)) or 1
        squares = np.vecdot(table, table).tolist() if pre_normalize else itertools.repeat(1)
        for place, (term, square) in enumerate(zip(terms, squares)):
            shares[place] /= total if isinstance(term, np.ndarray) else total * (square**0.5 or 1)
        mean = np.array(shares, np.float32).dot(table)
        return unit(mean) if post_normalize else mean

    @staticmethod
    def cosine_similarities(vector_1: Any, vectors_all: Any) -> np.ndarray:
        table = search.single(vectors_all)
        lengths = np.sqrt(np.vecdot(table, table))
        return table.dot(unit(vector_1)) / (lengths + (lengths == 0))

    def distances(self, word_or_vector: Any, other_words: Collection[Any] = ()) -> np.ndarray:
        """1 − cosine with each of `other_words`, or with every key."""
        vector = self.get_vector(word_or_vector) if isinstance(word_or_vector, KEY_TYPES) else word_or_vector
        if len(other_words):
            return 1 - self.cosine_similarities(vector, self[other_words])
        return 1 - self.similar_by_vector(vector, None)

    def most_similar_to_given(self, key1: Any, keys_list: Sequence[Any]) -> Any:
        return keys_list[int(self.cosine_similarities(self.get_vector(key1), self[keys_list]).argmax())]

    def closer_than(self, key1: Any, key2: Any) -> list[Any]:
        """The keys that are nearer to `key1` than `key2` is."""
        cosines, own = self.most_similar([key1], topn=None), self.get_index(key1, -1)
        rows = np.flatnonzero(cosines > cosines[self.get_index(key2)])
        return [self.index_to_key[row] for row in rows.tolist() if row != own]

    def words_closer_than(self, word1: Any, word2: Any) -> list[Any]:
        return self.closer_than(word1, word2)

    def rank(self, key1: Any, key2: Any) -> int:
        return len(self.closer_than(key1, key2)) + 1

    def rank_by_centrality(self, words: Iterable[Any], use_norm: bool = True) -> list[tuple[Any, Any]]:
        """`(score, word)` for the known words, from the nearest to their mean."""
        known = [word for word in words if word in self]
        if not known:
            raise ValueError("none of these words has a vector")
        table = unit(self._stack(known)) if use_norm else self._stack(known)
        scores = table.dot(unit(table.sum(axis=0)))
        return [(scores[place], known[place]) for place in best_rows(scores, len(known)).tolist()]

    def doesnt_match(self, words: Iterable[Any]) -> Any:
        return self.rank_by_centrality(words)[-1][1]

    def relative_cosine_similarity(self, wa: Any, wb: Any, topn: int = 10) -> float:
        """The cosine, as a share of the sum over `wa`'s nearest neighbours (Leeuwenberg et al. 2016)."""
        if not (neighbours := self.similar_by_word(wa, topn)):
            raise ValueError(f"{wa!r} has no neighbours to compare with")
        return float(self.similarity(wa, wb)) / sum(score for _, score in neighbours)

    def wmdistance(self, document1: Iterable[Any], document2: Iterable[Any], norm: bool = True) -> float:
        """The Word Mover's Distance between two token lists. It is infinite if one has no known word."""
        extras.require("wmd", "ot")
        from ot import emd2
        from scipy.spatial.distance import cdist

        bags = [Counter(word for word in document if word in self) for document in (document1, document2)]
        if not all(bags):
            return math.inf
        tables = (unit(self[bag]) if norm else self[bag] for bag in bags)
        shares = (np.fromiter(bag.values(), float) / bag.total() for bag in bags)
        return float(emd2(*shares, cdist(*tables)))

    def vectors_for_all(
        self, keys: Iterable[Any], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> KeyedVectors:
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
    return initial_vectors(hashfxn(seed_string) % 2**32 if seed_string else None, 1, size)[0]


def best_rows(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` highest scores. NaN, which users' tables may hold, comes last."""
    costs, rows = -scores, np.arange(len(scores) if count >= len(scores) else 0)
    if 0 < count < len(scores):
        rows = np.flatnonzero(~(costs > np.partition(costs, count - 1)[count - 1]))
    return rows[costs[rows].argsort(kind="stable")[:count]]


def _cosine(first: np.ndarray, second: np.ndarray) -> np.float32:
    return np.float32(search.cosine(first, second))


def _terms(given: Any) -> list[Any]:
    if given is None:
        return []
    is_vector = isinstance(given, np.ndarray) and given.ndim == 1 and given.dtype.kind in "fiu"
    return [given] if is_vector or isinstance(given, KEY_TYPES) else list(given)


def _weighted(given: Any, weight: float) -> list[Any]:
    return [term if isinstance(term, (tuple, list)) else (term, weight) for term in _terms(given)]
