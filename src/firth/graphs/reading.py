"""What a graph may be: files of edges, a SciPy matrix, a NetworkX graph, a data frame or pairs."""

import numbers
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from firth.graphs.columns import MAX_WEIGHT, NO_WEIGHT, Columns, bad_weight, read_weight
from firth.graphs.edge_lists import read_edge_list
from firth.graphs.graph import Edge, Graph
from firth.graphs.settings import WalkSettings
from firth.settings import TextSettings
from firth.text import Key
from firth.text.files import FileReader
from firth.text.folders import list_files
from firth.text.reading import as_integers
from firth.text.sources import MISSING, is_missing

_WHOLE_FLOAT = re.compile(r"-?[0-9]+\.(0+|[0-9]+[eE]\+[0-9]+)")


def read_graph(source: Any, settings: WalkSettings, text: TextSettings) -> Graph:
    """The graph, ready to walk: its keys are in order, and every edge has a weight above 0."""
    is_directed = False
    if files := list_files(source):
        graph = Graph.of(FileReader(files, text).parsed(partial(read_edge_list, settings=settings)))
        graph = graph.renamed(_keys_in_text(graph.nodes))
    elif sparse.issparse(source):
        graph, is_directed = _from_matrix(source, settings.weighted), True
    elif hasattr(source, "is_directed"):
        graph, is_directed = _from_networkx(source, settings.weighted), source.is_directed()
    else:
        graph = _with_keys(Graph.of(_edge(row, settings.weighted) for row in _rows(source)))
    _refuse_missing(graph.nodes)
    graph.matrix.eliminate_zeros()
    if graph.matrix.nnz == 0:
        raise ValueError("the graph has no edge, or none with a weight above 0")
    if not (is_directed if settings.directed is None else settings.directed):
        graph = graph.undirected()
    np.nan_to_num(graph.matrix.data, copy=False, nan=1)
    return graph.sorted()


def _refuse_missing(nodes: list[Key]) -> None:
    """As one node, the gaps in a table would join all the nodes that stand beside one."""
    marks = [node for node in nodes if node in MISSING]
    others = _keys_in_text([str(node) for node in nodes if node not in MISSING]) if marks else []
    if others and isinstance(others[0], int):
        raise ValueError(f"a node is missing: {marks[0]!r} stands among numbers. Leave out those edges")


def _keys_in_text(names: list[str]) -> list[Key]:
    """Integers, if all the names are whole numbers. NumPy and pandas may write 7 as 7.0e+00 or 7.0."""
    plain: list[Key] = [
        str(_key(float(name))) if _WHOLE_FLOAT.fullmatch(name) and abs(float(name)) < 2**53 else name
        for name in names
    ]
    keys = as_integers(plain)
    return keys if keys and isinstance(keys[0], int) else list(names)


def _from_matrix(source: Any, weighted: bool) -> Graph:
    if source.ndim != 2 or source.shape[0] != source.shape[1]:
        raise ValueError(
            f"an adjacency matrix must be square, not {source.shape}. For one of users and items, "
            "pass scipy.sparse.block_array([[None, matrix], [matrix.T, None]])"
        )
    matrix = sparse.csr_array(source, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    if not weighted:
        matrix.data[matrix.data != 0] = NO_WEIGHT
    elif len(bad := matrix.data[~((matrix.data >= 0) & (matrix.data <= MAX_WEIGHT))]):
        raise bad_weight(float(bad[0]))
    return Graph(list(range(matrix.shape[0])), matrix)


def _from_networkx(source: Any, weighted: bool) -> Graph:
    def edges() -> Iterator[Edge]:
        yield from ((node, None, NO_WEIGHT) for node in source)
        for first, second, cell in source.edges(data="weight", default=1):
            weight = read_weight(cell) if weighted else NO_WEIGHT
            yield first, second, weight
            if not source.is_directed() and first != second:
                yield second, first, weight

    return _with_keys(Graph.of(edges()))


def _rows(source: Any) -> Iterable[Any]:
    """Each edge of a data frame, an array or any iterable."""
    if hasattr(source, "columns"):
        names = list(getattr(source, "column_names", source.columns))
        if len(names) < 2:
            raise ValueError(f"a table of edges needs two columns, but this one has {names}")
        places = Columns.named(list(map(str, names)))
        return zip(*(np.asarray(source[names[place]]).tolist() for place in places if place is not None))
    if isinstance(source, np.ndarray):
        if source.ndim != 2 or source.shape[1] not in (2, 3) or source.shape[0] == source.shape[1]:
            raise ValueError(
                f"an array of shape {source.shape} is not plainly a list of edges. Pass edges as a list of "
                "pairs, and an adjacency matrix as scipy.sparse.csr_array(matrix)"
            )
        return map(np.ndarray.tolist, np.asarray(source))
    if isinstance(source, bytes | dict) or not isinstance(source, Iterable):
        raise ValueError(
            "a graph is the path of an edge list, a SciPy matrix, a NetworkX graph, a data frame or a list "
            f"of pairs, not {type(source).__name__}"
        )
    return source


def _edge(row: Any, weighted: bool) -> Edge:
    if not isinstance(row, tuple | list | np.ndarray) or len(row) not in (2, 3):
        raise ValueError(f"an edge is two nodes and perhaps a weight, not {row!r:.60}")
    source, target, *rest = row
    if not all(isinstance(node, str | tuple | numbers.Real) and node == node for node in (source, target)):
        raise ValueError(f"a node must be a string or a number, but one edge is {row!r:.60}")
    if not rest or not weighted:
        return source, target, NO_WEIGHT
    return source, target, read_weight(rest[0].get("weight", 1) if isinstance(rest[0], Mapping) else rest[0])


def _with_keys(graph: Graph) -> Graph:
    if any(is_missing(node) or not str(node).strip() for node in graph.nodes):
        raise ValueError("a node is missing: it is NaN or an empty string. Leave out those edges")
    keys = list(map(_key, graph.nodes))
    if len(set(keys)) < len(keys):
        raise ValueError("two nodes are spelt alike; give each its own string or integer")
    return Graph(keys, graph.matrix)


def _key(node: Any) -> Key:
    is_whole = isinstance(node, numbers.Integral) or (isinstance(node, float) and node.is_integer())
    return int(node) if is_whole else str(node)
