"""The steps of DeepWalk (Perozzi et al. 2014) and node2vec (Grover and Leskovec 2016).

A walk that came from `previous` takes an edge in proportion to its weight times a bias: 1/p for the edge
back, 1 for an edge to a neighbour of `previous`, and 1/q for any other. No table of these chances is kept.
Every random draw is a function of the seed, the walk and the step.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import int64, uint64
from scipy import sparse

from firth.jit import inline, lean_kernel, mix, routine
from firth.text import END

_ABSENT = -1


class Adjacency(NamedTuple):
    """Each node's edges are a range of numbers, in the order of their targets."""

    offsets: np.ndarray  # (nodes + 1,) int64
    targets: np.ndarray  # (edges,) int32
    cumulative: np.ndarray  # (edges + 1,) the weight of all earlier edges, or empty if they weigh alike

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "Adjacency":
        cumulative = np.empty(0)
        if matrix.data.min() < matrix.data.max():
            # Each node's weights are scaled alone, so that light ones are not lost beside another node's.
            heaviest = matrix.max(axis=1).toarray().ravel().repeat(np.diff(matrix.indptr))
            cumulative = np.append(0, np.cumsum(matrix.data / heaviest))
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), cumulative)


@lean_kernel
def walk(
    graph: Adjacency, starts: np.ndarray, length: int, p: float, q: float, seed: int, ids: np.ndarray
) -> int:
    """Write a walk from each of `starts` to `ids`, with `END` after it. Returns how many ids that makes."""
    count = 0
    for number in range(len(starts)):
        previous, node = int64(_ABSENT), int64(starts[number])
        for step in range(length):
            ids[count] = node
            count += 1
            if step == length - 1 or _degree(graph, node) == 0:
                break
            counter = mix(uint64(seed) + uint64(number * length + step))
            if previous == _ABSENT or p == q == 1:
                edge = _draw(graph, graph.offsets[node], graph.offsets[node + 1], _ABSENT, counter)
            else:
                edge = _biased_edge(graph, previous, node, p, q, counter)
            previous, node = node, int64(graph.targets[edge])
        ids[count] = END
        count += 1
    return count


@inline
def _biased_edge(graph: Adjacency, previous: int, node: int, p: float, q: float, counter: Any) -> int:
    """Rejection sampling, with the edge back set apart so that p costs no tries (Yang et al. 2019).

    An extreme q may have nearly every try rejected. So the tries stop once they have cost as much as an
    exact draw does, which leaves the chances as they are.
    """
    low, high, back = graph.offsets[node], graph.offsets[node + 1], _find_edge(graph, node, previous)
    least, most = min(1, 1 / q), max(1, 1 / q)
    returning = 0.0 if back == _ABSENT else _weight(graph, back, back + 1, _ABSENT) / p
    total = returning + most * _weight(graph, low, high, back)
    for _ in range(min(high - low, _degree(graph, previous))):
        counter += uint64(3)
        if _uniform(counter) * total < returning:
            return back
        edge, height = (
            _draw(graph, low, high, back, counter + uint64(1)),
            _uniform(counter + uint64(2)) * most,
        )
        if height < least or height < (1 / q if _find_edge(graph, previous, graph.targets[edge]) < 0 else 1):
            return edge
    return _exact_edge(graph, previous, node, back, returning, q, counter + uint64(3))


@routine
def _exact_edge(
    graph: Adjacency, previous: int, node: int, back: int, returning: float, q: float, counter: Any
) -> int:
    """Visit the edges to shared neighbours, and take the range between two of them as a whole.

    Each part replaces the choice with its share of the total so far. The time follows the smaller of the two
    degrees, so a hub among small nodes is cheap.
    """
    smaller = node if _degree(graph, node) < _degree(graph, previous) else previous
    chosen, total, start = back, returning, graph.offsets[node]
    for place in range(graph.offsets[smaller], graph.offsets[smaller + 1]):
        neighbour = graph.targets[place]
        edge = _find_edge(graph, node, neighbour)
        if edge != _ABSENT and _find_edge(graph, previous, neighbour) != _ABSENT:
            chosen, total = _offer(graph, start, edge, back, 1 / q, chosen, total, counter)
            chosen, total = _offer(graph, edge, edge + 1, back, 1.0, chosen, total, counter + uint64(2))
            start, counter = edge + 1, counter + uint64(4)
    return _offer(graph, start, graph.offsets[node + 1], back, 1 / q, chosen, total, counter)[0]


@routine
def _offer(
    graph: Adjacency, low: int, high: int, back: int, bias: float, chosen: int, total: float, counter: Any
) -> tuple[int, float]:
    mass = bias * _weight(graph, low, high, back)
    if _uniform(counter) * (total + mass) < mass:
        chosen = _draw(graph, low, high, back, counter + uint64(1))
    return chosen, total + mass


@inline
def _draw(graph: Adjacency, low: int, high: int, without: int, counter: Any) -> int:
    """One of the edges from `low` up to `high`, by weight."""
    point = _before(graph, low) + _uniform(counter) * _weight(graph, low, high, without)
    if low <= without < high and point >= _before(graph, without):
        point += _before(graph, without + 1) - _before(graph, without)
    edge = _last_up_to(graph.cumulative, low, high, point) if len(graph.cumulative) else int64(point)
    return min(edge, high - 1)


@inline
def _weight(graph: Adjacency, low: int, high: int, without: int) -> float:
    """That of the edges from `low` up to `high`."""
    left_out = _before(graph, without + 1) - _before(graph, without) if low <= without < high else 0.0
    return _before(graph, high) - _before(graph, low) - left_out


@inline
def _before(graph: Adjacency, edge: int) -> float:
    return graph.cumulative[edge] if len(graph.cumulative) else float(edge)


@inline
def _degree(graph: Adjacency, node: int) -> int:
    return graph.offsets[node + 1] - graph.offsets[node]


@inline
def _find_edge(graph: Adjacency, source: int, target: int) -> int:
    """The number of that edge. `source` must have some edge."""
    edge = _last_up_to(graph.targets, graph.offsets[source], graph.offsets[source + 1], target)
    return edge if graph.targets[edge] == target else _ABSENT


@inline
def _last_up_to(values: np.ndarray, low: int, high: int, value: float) -> int:
    """The last place in a sorted range that holds at most `value`, or else `low`."""
    size = high - low
    while size > 1:
        half = size >> 1
        low += half * (values[uint64(low + half)] <= value)
        size -= half
    return low


@inline
def _uniform(counter: Any) -> float:
    return int64(mix(counter) >> uint64(11)) * 2.0**-53
