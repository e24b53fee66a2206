"""The settings of walks. Flags derive from these."""

from dataclasses import dataclass
from typing import Annotated

from firth.checking import Checked, Range

Bias = Annotated[float, Range(1e-100, 1e100)]


@dataclass(frozen=True, kw_only=True)
class WalkSettings(Checked):
    """How a graph is read and walked."""

    length: Annotated[int, Range(2, 1_000_000)] = 80
    """Nodes in a walk. One that meets a dead end is shorter."""
    per_node: Annotated[int, Range(1, 1_000_000)] = 10
    """Walks that start at each node."""
    p: Bias = 1.0
    """node2vec's return parameter. Below 1, a walk more often steps straight back."""
    q: Bias = 1.0
    """node2vec's in-out parameter. Below 1, a walk more often moves away; above 1, it stays near."""
    directed: bool | None = None
    """Follow each edge only from its first node to its second. By default, an edge list is undirected."""
    weighted: bool = True
    """Choose edges in proportion to their weights, where they have any."""
    header: bool | None = None
    """Whether a file's first row names its columns. By default, the file is looked at."""
