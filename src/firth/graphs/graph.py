"""A graph as an adjacency matrix, and how edges become one."""

from array import array
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

Edge = tuple[Any, Any, float]  # source, target and weight. A target of None only declares the source


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: list[Any]
    matrix: sparse.csr_array  # [source, target] is the edge's weight

    @classmethod
    def of(cls, edges: Iterable[Edge]) -> "Graph":
        """Directed, with the nodes in order of first appearance. The weights of a repeated edge add up."""
        ids: dict[Hashable, int] = {}
        sources, targets, weights = array("i"), array("i"), array("d")
        for source, target, weight in edges:
            row = ids.setdefault(source, len(ids))
            if target is not None:
                sources.append(row)
                targets.append(ids.setdefault(target, len(ids)))
                weights.append(weight)
        places = np.asarray(sources), np.asarray(targets)
        return cls(list(ids), sparse.csr_array((np.asarray(weights), places), shape=(len(ids), len(ids))))

    def undirected(self) -> "Graph":
        """With each edge both ways. Where both ways were given, their weights add up."""
        matrix = self.matrix
        if (matrix != matrix.T).nnz == 0:
            return self
        return Graph(self.nodes, matrix + (sparse.triu(matrix, 1) + sparse.tril(matrix, -1)).T)

    def renamed(self, keys: list[Any]) -> "Graph":
        """With a key for each node. Those that share one become one node."""
        ids: dict[Hashable, int] = {}
        new = np.array([ids.setdefault(key, len(ids)) for key in keys], np.int32)
        edges = self.matrix.tocoo()
        places = new[edges.row], new[edges.col]
        return Graph(list(ids), sparse.csr_array((edges.data, places), shape=(len(ids), len(ids))))

    def sorted(self) -> "Graph":
        """With the nodes in the order of their keys, so that the order of the edges changes no walk."""
        nodes = self.nodes
        order = sorted(range(len(nodes)), key=lambda row: (isinstance(nodes[row], str), nodes[row]))
        return Graph([nodes[row] for row in order], self.matrix[order][:, order].sorted_indices())
