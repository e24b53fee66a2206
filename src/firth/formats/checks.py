"""What must hold of the records, so that no kernel that trusts them can read outside its tables."""

import numpy as np

from firth.formats.records import Embeddings, Network, NgramTable, Tree
from firth.formats.streams import first_not_finite
from firth.settings import MAX_DIM, MAX_NGRAM, Settings

_MAX_DEPTH = 1024  # of a tree. Huffman's is under 100 deep, whatever the counts


def check(embeddings: Embeddings) -> None:
    """Raise a ValueError unless the parts fit one another. The tables' values are not read."""
    matrix, counts, size = embeddings.matrix, embeddings.counts, len(embeddings.keys)
    _require(matrix.ndim == 2, f"the vectors have the shape {matrix.shape}, not one row for each key")
    dim = matrix.shape[1]
    _require(1 <= dim <= MAX_DIM, f"vectors have 1 to {MAX_DIM:,} dimensions, not {dim:,}")
    _require_array("vectors", matrix, "fiu", size, dim)
    if counts is not None:
        _require_array("counts", counts, "iu", size)
        _require(counts.min(initial=0) >= 0, "a count is negative")
        _require(counts.sum(dtype=np.float64) < 2**62, "the counts are too large to add up")
    if embeddings.ngrams is not None:
        _check_ngrams(embeddings.ngrams, dim)
    if embeddings.network is not None:
        _check_network(embeddings.network, size, dim)


def require_finite(embeddings: Embeddings, what: str) -> None:
    """Read every table, as opening a firth file does not. Training would blame NaN on its learning rate."""
    network, ngrams = embeddings.network, embeddings.ngrams
    tables = [embeddings.matrix, ngrams.matrix if ngrams else None]
    tables += [network.inputs, network.outputs, network.nodes] if network else []
    for table in {id(table): table for table in tables if table is not None}.values():
        _require(first_not_finite(table) is None, f"the tables of {what} hold NaN or infinity")


def _check_ngrams(ngrams: NgramTable, dim: int) -> None:
    sizes = ngrams.shortest, ngrams.longest, ngrams.buckets
    _require(all(isinstance(size, int | np.integer) for size in sizes), "the n-gram sizes are not whole")
    _require(
        1 <= ngrams.shortest <= ngrams.longest <= MAX_NGRAM,
        f"n-grams have 1 to {MAX_NGRAM:,} characters, not {ngrams.shortest} to {ngrams.longest}",
    )
    _require(1 <= ngrams.buckets < 2**31, f"there cannot be {ngrams.buckets:,} n-gram buckets")
    ids = ngrams.ids
    _require_array("n-gram ids", ids, "i", ids.size)
    _require_array("n-gram rows", ngrams.matrix, "fi", ids.size, dim)
    _require((ids[1:] > ids[:-1]).all(), "the n-gram ids do not ascend")
    _require(not ids.size or (ids[0] >= 0 and int(ids[-1]) < ngrams.buckets), "an n-gram id is no bucket")


def _check_network(network: Network, size: int, dim: int) -> None:
    records = [network.settings, network.state, *network.history]
    _require(all(isinstance(record, dict) for record in records), "the training records are not mappings")
    _require(network.settings.get("dim", dim) == dim, f"the settings disagree with the tables' {dim} columns")
    Settings.from_json(network.settings)
    _require_array("input rows", network.inputs, "f", size, dim)
    if network.outputs is not None:
        _require_array("output rows", network.outputs, "f", size, dim)
    _require((network.nodes is None) == (network.tree is None), "a tree and its nodes' rows go together")
    if network.nodes is not None and network.tree is not None:
        _require_array("tree nodes' rows", network.nodes, "f", size - 1, dim)
        _check_tree(network.tree, size)


def _check_tree(tree: Tree, leaves: int) -> None:
    _require_array("tree's parents", tree.parents, "i", 2 * leaves - 1)
    _require_array("tree's turns", tree.turns, "iub", 2 * leaves - 1)
    parents = tree.parents.astype(np.int64)
    _require(parents.min() >= -1 and parents.max() < leaves - 1, "a parent in the tree is no inner node")
    _require(tree.turns.min() >= 0 and tree.turns.max() <= 1, "a turn in the tree is neither 0 nor 1")
    children = np.bincount((2 * parents + tree.turns)[parents >= 0], minlength=2 * leaves - 2)
    _require((children == 1).all(), "an inner node of the tree lacks one child for each turn")
    # Each round doubles the steps taken upwards. The last entry, which −1 indexes, stands above the root.
    ancestors = np.append(parents[leaves:], -1)
    for _ in range(min(leaves, _MAX_DEPTH - 1).bit_length()):
        ancestors = ancestors[ancestors]
    _require((ancestors == -1).all(), f"the tree has a cycle, or is over {_MAX_DEPTH:,} deep")


def _require_array(name: str, array: np.ndarray, kinds: str, *shape: int) -> None:
    _require(array.shape == shape, f"the {name} have the shape {array.shape}, where {shape} is needed")
    _require(array.dtype.kind in kinds, f"the {name} cannot have the type {array.dtype}")


def _require(holds: bool | np.bool_, problem: str) -> None:
    if not holds:
        raise ValueError(problem)
