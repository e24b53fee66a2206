"""`walks`: from a graph to a corpus."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np

from firth.files import require_space
from firth.graphs.graph import Graph
from firth.graphs.reading import read_graph
from firth.graphs.settings import WalkSettings
from firth.progress import Progress, Report, silent
from firth.settings import Settings
from firth.signatures import signature_of
from firth.text import END, Corpus, Key, Tokenizer
from firth.text.corpus import BLOCK
from firth.text.parallel import ordered_map
from firth.text.stream import IdStream


class Walks(Corpus):
    """A corpus whose words are a graph's nodes. Iterating over it gives each walk as a list of them."""

    def __iter__(self) -> Iterator[list[Key]]:
        walk: list[Key] = []
        for block in self.blocks():
            for node in block.tolist():
                if node == END:
                    yield walk
                    walk = []
                else:
                    walk.append(self.words[node])

    def __repr__(self) -> str:
        return f"Walks({len(self.words):,} nodes, {self.sentences:,} walks)"


@dataclass(frozen=True)
class _WalksCall(WalkSettings):
    edges: Any
    seed: int = 1
    threads: int | None = None
    encoding: str = "utf-8"
    report: Report = silent


@signature_of(_WalksCall)
def walks(
    edges: Any,
    *,
    seed: int = 1,
    threads: int | None = None,
    encoding: str = "utf-8",
    report: Report = silent,
    **changes: Any,
) -> Walks:
    """Random walks from every node of a graph, as a corpus for `firth.train`.

    Args:
        edges: The path of an edge list, a SciPy matrix, a NetworkX graph, a data frame, or pairs of nodes.
        seed: The same seed gives the same walks, on any number of threads.
        threads: Threads to work on. The default is the CPUs that this process may use.
        encoding: The encoding of files.
        report: Is told the progress.
    """
    settings, common = (
        WalkSettings().changed(**changes),
        Settings(seed=seed, threads=threads, encoding=encoding),
    )
    graph = read_graph(edges, settings, common)
    _require_room(graph, settings)
    counts, total = np.zeros(len(graph.nodes), np.int64), len(graph.nodes) * settings.per_node

    def counted(blocks: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        done = 0
        for block in blocks:
            nodes = block[block != END]
            np.add.at(counts, nodes, 1)
            done += len(block) - len(nodes)
            report(Progress("walking", done, total, f"{done:,} walks"))
            yield block

    ids = IdStream(counted(_blocks(graph, settings, common)))
    corpus = Walks(graph.nodes, counts, Tokenizer("tokens"), int(counts.sum()), total, ids, holds="walks")
    by_count = [graph.nodes[row] for row in np.argsort(-counts, kind="stable").tolist()]
    return cast(Walks, corpus.select(by_count, common.thread_count))


def _blocks(graph: Graph, settings: WalkSettings, common: Settings) -> Iterator[np.ndarray]:
    """The ids of all the walks. Each round starts once from every node, in one random order."""
    from firth.graphs.steps import Adjacency, walk  # loads Numba, so a bad graph is refused first

    adjacency, random = Adjacency.of(graph.matrix), np.random.default_rng(common.seed)
    order, seed = random.permutation(len(graph.nodes)), int(random.integers(2**62))
    length, total = settings.length, len(order) * settings.per_node
    size = max(BLOCK // (length + 1), 1)

    def block(first: int) -> np.ndarray:
        starts = order[np.arange(first, min(first + size, total)) % len(order)]
        ids = np.empty(len(starts) * (length + 1), np.int32)
        return ids[: walk(adjacency, starts, length, settings.p, settings.q, seed + first * length, ids)]

    return ordered_map(block, range(0, total, size), common.thread_count)


def _require_room(graph: Graph, settings: WalkSettings) -> None:
    """The walks wait in a temporary file, which is copied once. With dead ends, their size is not known."""
    has_edges = np.diff(graph.matrix.indptr) > 0
    length = settings.length if has_edges[graph.matrix.indices].all() else 2
    size = 2 * 4 * int(has_edges.sum()) * settings.per_node * (length + 1)
    require_space(Path(tempfile.gettempdir(), "walks"), size)
