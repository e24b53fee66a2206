"""The terms of a query as vectors. Only an array of floats is a vector; any other array holds keys."""

from typing import Any

import numpy as np

from firth.vectors import search
from firth.vectors.table import Missing, WordTable, as_list, is_batch

Resolved = tuple[np.ndarray, np.ndarray]  # vectors, and the row of each or −1


def is_vector(query: object) -> bool:
    return isinstance(query, np.ndarray) and query.dtype.kind == "f"


def is_many(query: Any) -> bool:
    return query.ndim == 2 if is_vector(query) else is_batch(query)


def as_terms(query: Any) -> list[Any]:
    """A batch as a list of words and vectors, and a bare one as a list of one."""
    if is_vector(query):
        return list(query) if query.ndim == 2 else [query]
    return as_list(query)


def vector_of(table: WordTable, term: Any) -> np.ndarray:
    """The vector of one word, or one array as float32."""
    if is_vector(term):
        return _checked(table, term, most_axes=1)
    if is_batch(term):
        raise ValueError("give one word, or one vector as a NumPy array of floats")
    return table[term]


def resolve(table: WordTable, query: Any, missing: Missing = "error") -> Resolved:
    """Words and vectors as (Q, dim) vectors and (Q,) rows."""
    if is_vector(query):
        vectors = _checked(table, query, most_axes=2).reshape(-1, table.dim)
        return vectors, np.array([-1] * len(vectors))
    terms = as_list(query)
    if not any(map(is_vector, terms)):
        return table.find(terms, missing)[:2]
    parts = (
        (vector_of(table, term)[None], [-1]) if is_vector(term) else table.find([term], missing)[:2]
        for term in terms
    )
    vectors, rows = map(np.concatenate, zip(*parts))
    return vectors, rows


def resolve_together(table: WordTable, *queries: Any) -> Resolved:
    """(Q, T, dim) vectors and (Q, T) rows for T batches of one length. A bare term joins every question."""
    if not any(map(is_many, queries)):
        vectors, rows = resolve(table, [as_terms(query)[0] for query in queries])
        return vectors[None], rows[None]
    resolved = [resolve(table, query) for query in queries]
    sizes = sorted({len(rows) for (_, rows), query in zip(resolved, queries) if is_many(query)})
    if len(sizes) > 1:
        raise ValueError(f"batches pair up in order, so they need one length, not {sizes}")
    vectors, rows = (np.stack(np.broadcast_arrays(*parts), axis=1) for parts in zip(*resolved))
    return vectors, rows


def targets_of(
    table: WordTable, query: Any, positive: Any, negative: Any, missing: Missing
) -> tuple[np.ndarray, list[int], list[int]]:
    """The (Q, dim) vectors that `similar` searches from, each query's row, and the rows of the sum's terms.

    An unknown query stays zeros, whatever is added to it.
    """
    added, taken = as_terms(positive), as_terms(negative)
    if not (added or taken):
        if query is None:
            raise ValueError("give a word, a vector or a list of them, or a sum as positive= and negative=")
        vectors, rows = resolve(table, query, missing)
        return vectors, rows.tolist(), []
    terms, summed = resolve(table, added + taken, missing)
    total = np.array([[1] * len(added) + [-1] * len(taken)], np.float32) @ search.unit(terms)
    if query is None:
        return total, [-1], summed.tolist()
    vectors, rows = resolve(table, query, missing)
    return (search.unit(vectors) + total) * vectors.any(axis=1, keepdims=True), rows.tolist(), summed.tolist()


def _checked(table: WordTable, array: np.ndarray, most_axes: int) -> np.ndarray:
    if not 1 <= array.ndim <= most_axes or array.shape[-1] != table.dim:
        raise ValueError(f"a query vector needs {table.dim} numbers, but its shape is {array.shape}")
    vectors = search.single(array)
    if not np.isfinite(vectors).all():
        raise ValueError("a query vector holds NaN or infinity")
    return vectors
