"""The helpers from `gensim.matutils` that word-vector programs use."""

from typing import Any

import numpy as np

from firth.gensim.models.keyedvectors import best_rows
from firth.vectors.checks import require_choice

_ORDERS = {"l1": 1, "l2": 2, "unique": 0}


def unitvec(vec: Any, norm: str = "l2", return_norm: bool = False) -> Any:
    """A vector scaled to length 1. Zeros stay zeros, and count as of length 1.

    Args:
        vec: An array, a sparse matrix, or a list of `(id, weight)`. The result is of the same kind.
        norm: How length is measured: "l2", "l1", or "unique" for the number of values that are not zero.
        return_norm: Whether to return the length too.
    """
    require_choice("norm", norm, list(_ORDERS))
    if isinstance(vec, np.ndarray) or hasattr(vec, "tocsr"):
        length = _length(vec if isinstance(vec, np.ndarray) else vec.tocsr().data, norm)
        scaled = vec / length
    else:
        pairs = list(vec)
        if any(np.shape(pair) != (2,) for pair in pairs):
            raise ValueError("a vector is an array, a sparse matrix, or a list of (id, weight)")
        length = _length([weight for _, weight in pairs], norm)
        scaled = [(term, weight / length) for term, weight in pairs]
    return (scaled, length) if return_norm else scaled


def _length(values: Any, norm: str) -> float:
    return float(np.linalg.norm(np.asarray(values, np.float64).ravel(), _ORDERS[norm])) or 1.0


def cossim(vec1: Any, vec2: Any) -> float:
    """The cosine of `vec1` and `vec2`, which are lists of `(id, weight)` or dicts."""
    first, second = (dict(unitvec(dict(vector).items())) for vector in (vec1, vec2))
    return float(sum(weight * second.get(term, 0) for term, weight in first.items()))


def argsort(x: Any, topn: int | None = None, reverse: bool = False) -> np.ndarray:
    """The places of the `topn` smallest values of `x`, in order, or with `reverse` of the largest."""
    values = np.asarray(x, np.float64)
    return best_rows(values if reverse else -values, values.size if topn is None else topn)
