"""The terms of a query as vectors. Only an array of floats is a vector; any other holds keys."""

from typing import Any

import numpy as np

from firth.vectors import search
from firth.vectors.table import Missing, Table, as_list, is_batch

Term = tuple[np.ndarray, Any]  # a vector and its row or −1; or (Q, dim) vectors and their (Q,) rows


def is_many(query: Any) -> bool:
    return query.ndim == 2 if is_vector(query) else is_batch(query)


def vector_of(table: Table, term: Any) -> np.ndarray:
    """The vector of one word, or one array as float32."""
    if not (is_vector(term) or is_batch(term)):
        return table[term]
    return _checked(table, term, most_axes=1) if is_vector(term) else table.find([term], "error")[0][0]


def direction_of(table: Table, term: Any, missing: Missing = "error") -> Term:
    """One word or array at length 1."""
    if is_vector(term):
        return search.unit(_checked(table, term, most_axes=1)), -1
    if (row := table.lexicon.row(term)) >= 0:
        return table.stored[row] / table.divisors[row], row
    return search.unit(table.find([term], missing)[0][0]), -1


def directions_of(table: Table, terms: Any, missing: Missing) -> list[Term]:
    """The terms of a sum, each at length 1."""
    items = (terms if terms.ndim == 2 else [terms]) if is_vector(terms) else as_list(terms)
    return [direction_of(table, term, missing) for term in items]


def resolve(table: Table, query: Any, missing: Missing = "error") -> Term:
    """Words and arrays as a batch."""
    if is_vector(query):
        vectors = np.atleast_2d(_checked(table, query, most_axes=2))
        return vectors, np.full(len(vectors), -1)
    items = as_list(query)
    words = [i for i, item in enumerate(items) if not is_vector(item)]
    if len(words) == len(items):
        return table.find(items, missing)[:2]
    vectors, rows = np.empty((len(items), table.dim), np.float32), np.full(len(items), -1)
    vectors[words], rows[words], _ = table.find([items[i] for i in words], missing)
    for i in set(range(len(items))).difference(words):
        vectors[i] = _checked(table, items[i], most_axes=1)
    return vectors, rows


def aligned(table: Table, *queries: Any) -> list[Term]:
    """Batches of one length: a bare word stands for itself throughout. At least one query is a batch."""
    resolved = [resolve(table, query) for query in queries]
    size, *others = sorted({len(rows) for (_, rows), query in zip(resolved, queries) if is_many(query)})
    if others:
        raise ValueError(f"batches pair up in order, so they need one length, not {[size, *others]}")
    return [(np.broadcast_to(v, (size, table.dim)), np.broadcast_to(rows, size)) for v, rows in resolved]


def _checked(table: Table, array: np.ndarray, most_axes: int) -> np.ndarray:
    if not 1 <= array.ndim <= most_axes or array.shape[-1] != table.dim:
        raise ValueError(f"a query vector needs {table.dim} numbers, but its shape is {array.shape}")
    vectors = search.single(array)
    if not search.is_finite(vectors):
        raise ValueError("a query vector holds NaN or infinity")
    return vectors


def is_vector(query: object) -> bool:
    return isinstance(query, np.ndarray) and query.dtype.kind == "f"
