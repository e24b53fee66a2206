"""Texts to vectors as a scikit-learn transformer."""

import os
from typing import Any, Self

import numpy as np

from firth import extras
from firth.files import StrPath
from firth.text.sources import plain_rows
from firth.vectors import Vectors, load
from firth.vectors.texts import Empty, Split, Weights, batches_of

extras.require("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_is_fitted  # noqa: E402


class TextVectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """One row for each text: the mean of its words' vectors.

    Args:
        vectors: `Vectors`, or the path of a model or vector file. With None, `fit` trains on its texts.
        settings: What that training passes to `firth.train`, such as `{"dim": 50}`.

    The other arguments are those of `Vectors.embed`.
    """

    def __init__(
        self,
        vectors: Vectors | StrPath | None = None,
        *,
        weights: Weights = "mean",
        empty: Empty = "warn",
        tokenizer: Split | None = None,
        lowercase: bool | None = None,
        settings: dict[str, Any] | None = None,
    ) -> None:
        self.vectors = vectors
        self.weights = weights
        self.empty = empty
        self.tokenizer = tokenizer
        self.lowercase = lowercase
        self.settings = settings

    def fit(self, X: Any, y: Any = None) -> Self:
        """Load the vectors, or train them on the texts `X`. `y` is ignored."""
        texts = _column(X)
        if self.vectors is None:
            from firth.training import train

            reading = {"tokenizer": self.tokenizer, "lowercase": self.lowercase}
            given: dict[str, Any] = {name: value for name, value in reading.items() if value is not None}
            vectors = train(iter(texts), **(self.settings or {}) | given).vectors
        elif self.settings:
            raise ValueError("settings are for training, so they cannot be given together with vectors")
        elif isinstance(self.vectors, str | os.PathLike):
            vectors = load(self.vectors)
        elif isinstance(self.vectors, Vectors):
            vectors = self.vectors
        else:
            raise ValueError(f"vectors must be Vectors, a path or None, not {type(self.vectors).__name__}")
        self.vectors_ = vectors
        self._n_features_out = vectors.dim
        return self

    def transform(self, X: Any) -> np.ndarray:
        """One row for each of the texts `X`."""
        check_is_fitted(self)
        return self.vectors_.embed(
            _column(X), self.weights, empty=self.empty, tokenizer=self.tokenizer, lowercase=self.lowercase
        )

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """`fit` and then `transform`, reading the texts `X` once. `y` is ignored."""
        texts = [text for batch in batches_of(_column(X)) for text in batch]  # `fit` would spend a generator
        return self.fit(texts).transform(texts)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags


def _column(X: Any) -> Any:
    """The texts, out of the one-column table that a `ColumnTransformer` may pass."""
    if isinstance(X, str | os.PathLike):
        raise ValueError(f"expected an iterable of texts, not one {type(X).__name__}")
    if len(shape := getattr(X, "shape", (None,))) == 1:
        return plain_rows(X) if hasattr(X, "to_pylist") else X
    if shape[1:] != (1,):
        raise ValueError(f"expected one column of texts, but the shape is {shape}")
    return np.asarray(X)[:, 0]
