"""A model, with the methods of fastText's. Row n of its input matrix is word n, and the buckets follow."""

import re
from dataclasses import replace
from typing import Any, NoReturn

import numpy as np

from firth import formats
from firth.errors import ClassifierError
from firth.files import StrPath
from firth.formats import Embeddings, compose
from firth.settings import Settings
from firth.text.ngrams import ngram_buckets, ngrams
from firth.vectors import search
from firth.vectors.storage import Storage

EOS = "</s>"
LOSSES = {"ns": "negative", "hs": "hierarchical", "softmax": "softmax"}
SAME = {
    "dim": "dim",
    "ws": "window",
    "epoch": "epochs",
    "minCount": "min_count",
    "neg": "negative",
    "t": "sample",
}
_TOKEN = re.compile(r"[^ \n\r\t\v\f\0]+|\n")  # fastText parts words at ASCII's white space alone


def tokenize(text: str) -> list[str]:
    """The words of `text`, with `EOS` for each line end."""
    return [EOS if token == "\n" else token for token in _TOKEN.findall(text)]


def refuse_classifier(*_: Any, **__: Any) -> NoReturn:
    """Raise the error that says what to use in place of fastText's classifier."""
    raise ClassifierError(
        "firth has fastText's word vectors, and not its classifier. Use fastText itself, or give "
        "firth.train(texts).vectors.embed(texts) to a classifier such as scikit-learn's LogisticRegression. "
        "To make vectors smaller, use util.reduce_model"
    )


class FastText:
    """What `train_unsupervised` and `load_model` return. Any `word` has a vector, if perhaps of zeros.

    Attributes:
        words: The vocabulary, most frequent first.
        embeddings: The keys and arrays, which `firth.Model` takes.
    """

    label = "__label__"
    predict = test = test_label = get_meter = get_label_id = quantize = refuse_classifier

    def __init__(self, embeddings: Embeddings) -> None:
        if embeddings.network is None:
            raise ValueError("these are vectors alone, not a model such as a .bin; open them with firth.load")
        self.embeddings, self._network, table = embeddings, embeddings.network, embeddings.ngrams
        self.words = self.labels = list[Any](embeddings.keys)
        self._ids = {word: row for row, word in enumerate(self.words)}
        self._vectors = Storage(embeddings.matrix, self.words)
        # Without n-grams a word's row is its vector, which firth may have centred after training.
        self._own_rows = self._network.inputs if table else embeddings.matrix
        settings = Settings.from_json(self._network.settings)
        vars(self).update({theirs: getattr(settings, ours) for theirs, ours in SAME.items()})
        self.loss = next((name for name in LOSSES if LOSSES[name] == settings.objective), "ns")
        self.minn, self.maxn = (table.shortest, table.longest) if table else (0, 0)
        self.bucket = table.buckets if table else 0

    def __contains__(self, word: str) -> bool:
        return word in self._ids

    def is_quantized(self) -> bool:
        """Always false, since only classifiers are."""
        return False

    def get_dimension(self) -> int:
        """The length of a vector."""
        return self._vectors.dim

    def get_words(self, include_freq: bool = False, on_unicode_error: str = "strict") -> Any:
        """The vocabulary or, with `include_freq`, that and an array of counts."""
        return (list(self.words), np.array(self.embeddings.counts)) if include_freq else list(self.words)

    get_labels = get_words

    def get_word_id(self, word: str) -> int:
        """The row of `word`, or −1."""
        return self._ids.get(word, -1)

    def get_subword_id(self, subword: str) -> int:
        """The row that the n-gram `subword` is hashed to."""
        if not self.bucket or not subword:
            raise ValueError(f"{subword!r} has no row: it is empty, or the model has no n-grams")
        return self._ngram_rows(f" {subword}", len(subword), len(subword))[1][-min(len(subword), 2)]

    def get_subwords(self, word: str, on_unicode_error: str = "strict") -> tuple[list[str], np.ndarray]:
        """`word` itself if it is known, then its n-grams; and the rows of these."""
        names, rows = self._ngram_rows(word, self.minn, self.maxn) if self.bucket else ([], [])
        if word in self:
            names, rows = [word, *names], [self._ids[word], *rows]
        return names, np.array(rows, np.int64)

    def _ngram_rows(self, word: str, shortest: int, longest: int) -> tuple[list[str], list[int]]:
        buckets = ngram_buckets([word], shortest, longest, self.bucket)[1].tolist()
        return ngrams(word, shortest, longest), [len(self.words) + bucket for bucket in buckets]

    def get_word_vector(self, word: str) -> np.ndarray:
        """The mean of the rows that `get_subwords` gives for `word`."""
        if word in self:
            return self._vectors[self._ids[word]].copy()
        table = self.embeddings.ngrams
        return compose([word], table)[0] if table else np.zeros(self.get_dimension(), np.float32)

    __getitem__ = get_word_vector

    def get_sentence_vector(self, text: str) -> np.ndarray:
        """The mean of the unit vectors of the words in `text`, which is one line."""
        if "\n" in text:
            raise ValueError("a sentence is one line; remove the '\\n'")
        table = np.array([self[word] for word in tokenize(text)], np.float32).reshape(-1, self._vectors.dim)
        return search.unit(table).sum(axis=0) / max(int(table.any(axis=1).sum()), 1)

    def get_line(
        self, text: str | list[str], on_unicode_error: str = "strict"
    ) -> tuple[list[Any], list[Any]]:
        """The words of the line `text`, or of each in a list; and their labels, of which there are none."""
        if isinstance(text, str):
            return [word for word in tokenize(f"{text}\n") if not word.startswith(self.label)], []
        return [self.get_line(line)[0] for line in text], [[] for _ in text]

    def get_nearest_neighbors(
        self, word: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> list[tuple[float, str]]:
        """`(cosine, word)` for the `k` words that are nearest to `word`."""
        return self._nearest(self[word], k, {word})

    def get_analogies(
        self, wordA: str, wordB: str, wordC: str, k: int = 10, on_unicode_error: str = "strict"
    ) -> list[tuple[float, str]]:
        """`(cosine, word)` for the `k` words that are nearest to `wordA` − `wordB` + `wordC`."""
        a, b, c = search.unit(np.array([self[wordA], self[wordB], self[wordC]]))
        return self._nearest(a - b + c, k, {wordA, wordB, wordC})

    def _nearest(self, query: np.ndarray, k: int, barred: set[str]) -> list[tuple[float, str]]:
        count = min(max(k, 0) + len(barred), len(self.words))
        rows, cosines = self._vectors.nearest(query[None], count)
        found = zip(cosines[0].tolist(), map(self.words.__getitem__, rows[0].tolist()))
        return [(cosine, word) for cosine, word in found if word not in barred][:k]

    def get_input_vector(self, ind: int) -> np.ndarray:
        """Row `ind` of the input matrix."""
        if not 0 <= ind < len(self.words) + self.bucket:
            raise ValueError(f"the input matrix has {len(self.words) + self.bucket:,} rows, and no row {ind}")
        return self._input_rows(ind, ind + 1)[0]

    def get_input_matrix(self) -> np.ndarray:
        """A copy of each word's own row, and then of every bucket's."""
        return self._input_rows(0, len(self.words) + self.bucket)

    def _input_rows(self, start: int, stop: int) -> np.ndarray:
        rows, own = np.zeros((stop - start, self._vectors.dim), np.float32), self._own_rows[start:stop]
        rows[: len(own)] = own
        if table := self.embeddings.ngrams:
            offset = len(self.words) - start
            stored = slice(*table.ids.searchsorted(np.array([-offset, len(rows) - offset], table.ids.dtype)))
            rows[table.ids[stored].astype(np.int64) + offset] = table.matrix[stored]
        return rows

    def get_output_matrix(self) -> np.ndarray:
        """A copy of each word's output row or, with hierarchical softmax, of the rows of the tree's nodes."""
        rows: Any = self._network.nodes if self._network.outputs is None else self._network.outputs
        return np.pad(np.asarray(rows, np.float32), [(0, len(self.words) - len(rows)), (0, 0)])

    def set_matrices(self, input_matrix: np.ndarray, output_matrix: np.ndarray) -> None:
        """Replace both matrices with copies of these, which may have another number of columns."""
        inputs, outputs = np.array(input_matrix, np.float32), np.array(output_matrix, np.float32)
        size = len(self.words)
        if outputs.ndim != 2 or (len(outputs), *inputs.shape) != (size, size + self.bucket, outputs.shape[1]):
            raise ValueError(f"the matrices need {size + self.bucket:,} and {size:,} rows of one length")
        self._set_rows(inputs[:size], np.arange(self.bucket, dtype=np.int32), inputs[size:], outputs)

    def _set_rows(self, own: np.ndarray, buckets: Any, ngram_rows: Any, outputs: np.ndarray) -> None:
        old, table = self._network, self.embeddings.ngrams
        table = table and replace(table, ids=buckets, matrix=ngram_rows)
        settings = old.settings | {"dim": own.shape[1]}
        if old.outputs is None:
            network = replace(old, settings=settings, inputs=own, nodes=outputs[:-1])
        else:
            network = formats.Network(settings, own, outputs)
        matrix = compose(self.words, table, own) if table else own
        FastText.__init__(self, replace(self.embeddings, matrix=matrix, ngrams=table, network=network))

    def save_model(self, path: StrPath) -> None:
        """Write a .bin file at `path`, which fastText itself opens."""
        formats.write(self.embeddings, path, "fasttext")


def load_model(path: StrPath) -> FastText:
    """Open the .bin file at `path`, or a model that firth or Gensim saved."""
    return FastText(formats.read(path, network=True))
