"""`FastTextKeyedVectors`: vectors that are composed from character n-grams, for any word."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from firth.formats import Embeddings, NgramTable, compose
from firth.formats.gensim_notes import padded, whole
from firth.formats.subwords import recover_own_rows
from firth.gensim.models.keyedvectors import KeyedVectors
from firth.gensim.saving import Notes, writable
from firth.text.ngrams import ngram_buckets
from firth.vectors.checks import require_count
from firth.vectors.search import unit


class FastTextKeyedVectors(KeyedVectors):
    """Only the buckets in use take memory, until `vectors_ngrams` is asked for."""

    compatible_hash = True

    def __init__(
        self, vector_size: int, min_n: int, max_n: int, bucket: int, count: int = 0, dtype: Any = np.float32
    ) -> None:
        super().__init__(vector_size, count, dtype)
        self.min_n, self.max_n, self.bucket = whole(min_n), whole(max_n), whole(bucket)
        for name in ("min_n", "max_n", "bucket"):
            require_count(name, getattr(self, name), least=0)
        if self.max_n < max(self.min_n, 1):
            self.bucket = 0
        self.vectors_vocab = np.zeros_like(self.vectors)
        self.vectors_vocab_lockf, self.vectors_ngrams_lockf = np.ones((2, 1), np.float32)
        self._clear_ngrams()

    def _clear_ngrams(self) -> None:
        self._set_ngrams(np.empty(0, np.int32), np.empty((0, self.vector_size), np.float32))

    def _set_ngrams(self, ids: np.ndarray, rows: np.ndarray) -> None:
        self._ngrams = NgramTable(max(self.min_n, 1), self.max_n, self.bucket, ids, rows)

    @property
    def _is_dense(self) -> bool:
        return len(self._ngrams.ids) == self.bucket

    @property
    def vectors_ngrams(self) -> np.ndarray:
        """A row for every bucket."""
        if not self._is_dense:
            rows = np.zeros((self.bucket, self.vector_size), np.float32)
            rows[self._ngrams.ids] = self._ngrams.matrix
            self.vectors_ngrams = rows
        return self._ngrams.matrix

    @vectors_ngrams.setter
    def vectors_ngrams(self, rows: np.ndarray) -> None:
        self.bucket = len(rows)
        self._set_ngrams(np.arange(len(rows), dtype=np.int32), rows)

    def __contains__(self, word: Any) -> bool:
        """Whether the word has a vector. For the vocabulary, ask `key_to_index`."""
        return (self.bucket > 0 and isinstance(word, str)) or super().__contains__(word)

    def get_vector(self, word: Any, norm: bool = False) -> np.ndarray:  # type: ignore[override]
        if word in self.key_to_index or not self.bucket or not isinstance(word, str):
            return KeyedVectors.get_vector(self, word, norm)
        vector = compose([word], self._ngrams)[0]
        return unit(vector) if norm else vector

    word_vec = get_vector  # type: ignore[assignment]

    def get_sentence_vector(self, sentence: Sequence[Any]) -> np.ndarray:
        return self.get_mean_vector(sentence)

    def adjust_vectors(self) -> None:
        """Compose `vectors` again from `vectors_vocab` and `vectors_ngrams`."""
        own = self.vectors_vocab
        self.vectors = compose(self.index_to_key, self._ngrams, own) if self.bucket else own.copy()

    def _assign(self, rows: list[int], table: np.ndarray) -> None:
        """The words' own rows follow, so that training goes on from the new vectors."""
        super()._assign(rows, table)
        self.vectors_vocab = writable(padded(self.vectors_vocab, len(self)), mapped=False)
        self.vectors_vocab[rows] = self._own_rows([self.index_to_key[row] for row in rows], table)

    def _own_rows(self, words: Sequence[Any], vectors: np.ndarray) -> np.ndarray:
        return recover_own_rows(words, self._ngrams, vectors) if self.bucket else np.array(vectors)

    def _lock(self, rows: list[int], factor: float) -> None:
        self.vectors_vocab_lockf = self._lock_factors(self.vectors_vocab_lockf)
        self.vectors_vocab_lockf[rows] = factor

    def _ngrams_to_train(self) -> NgramTable:
        """Of a row for every bucket, training copies only those that the vocabulary uses."""
        if not self._is_dense:
            return self._ngrams
        used = np.unique(ngram_buckets(self.index_to_key, self.min_n, self.max_n, self.bucket)[1])
        return dataclasses.replace(self._ngrams, ids=used, matrix=self._ngrams.matrix[used])

    def _update_ngrams(self, ids: np.ndarray, rows: np.ndarray) -> None:
        if self._is_dense:
            self.vectors_ngrams = writable(self.vectors_ngrams, mapped=False)
            self.vectors_ngrams[ids] = rows
        else:
            self._set_ngrams(ids, rows.copy())

    def _to_embeddings(self) -> Embeddings:
        ngrams = self._ngrams
        if self._is_dense and not (used := ngrams.matrix.any(axis=1)).all():
            ngrams = dataclasses.replace(ngrams, ids=ngrams.ids[used], matrix=ngrams.matrix[used])
        return dataclasses.replace(super()._to_embeddings(), ngrams=ngrams if self.bucket else None)

    def _restore(self, embeddings: Embeddings, notes: Notes, mapped: bool) -> None:
        ngrams, network = embeddings.ngrams, embeddings.network
        sizes = (ngrams.shortest, ngrams.longest, ngrams.buckets) if ngrams else (0, 0, 0)
        FastTextKeyedVectors.__init__(self, embeddings.matrix.shape[1], *sizes)
        super()._restore(embeddings, notes, mapped)
        if ngrams:
            self._set_ngrams(ngrams.ids if mapped else ngrams.ids.copy(), writable(ngrams.matrix, mapped))
        if network and ngrams:
            self.vectors_vocab = writable(network.inputs, mapped)
        else:
            self.vectors_vocab = self._own_rows(self.index_to_key, self.vectors)
