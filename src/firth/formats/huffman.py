"""The Huffman tree of hierarchical softmax. fastText stores none, and builds this one from the counts."""

import numpy as np

from firth.formats.records import Tree


def huffman_tree(counts: np.ndarray) -> Tree:
    """The tree with the shortest mean path. Inner nodes are numbered as they are made: the root is last.

    Ties go as in fastText, inner nodes first and then later words, so that exported rows keep their meaning.
    """
    words = len(counts)
    parents, turns = np.full(2 * words - 1, -1, np.int32), np.zeros(2 * words - 1, np.uint8)
    entries, weights, made = np.arange(words)[::-1], np.maximum(counts, 1)[::-1], 0
    while len(entries) > 1:
        order = np.lexsort((entries < words, weights))
        entries, weights = entries[order], weights[order]
        # All that weighs less than the lightest pair is joined before that pair is, so it is done at once.
        joined = int(np.searchsorted(weights, weights[0] + weights[1])) // 2 * 2
        nodes = made + np.arange(joined // 2)
        parents[entries[:joined]], turns[entries[1:joined:2]] = nodes.repeat(2), 1
        entries = np.append(entries[joined:], words + nodes)
        weights = np.append(weights[joined:], weights[:joined:2] + weights[1:joined:2])
        made += len(nodes)
    return Tree(parents, turns)


def nodes_for(theirs: Tree, ours: Tree, nodes: np.ndarray) -> np.ndarray:
    """The rows of our inner nodes in their order and with their signs, then fastText's one spare row.

    A node of theirs that joins other subtrees than any of ours gets zeros, as before training.
    """
    size = len(nodes) + 1
    children = np.argsort(2 * theirs.parents.astype(np.int64) + theirs.turns)[1:].reshape(-1, 2).tolist()
    parents, turns = ours.parents.tolist(), ours.turns.tolist()
    matches: list[int | None] = list(range(size))  # our entry for each of theirs
    rows = np.zeros((size, nodes.shape[1]), np.float32)
    for node, pair in enumerate(children):
        left, right = (matches[child] for child in pair)
        if left is None or right is None or parents[left] != parents[right]:
            matches.append(None)
        else:
            matches.append(size + parents[right])
            rows[node] = nodes[parents[right]] if turns[right] else -nodes[parents[right]]
    return rows
