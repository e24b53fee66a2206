"""Each kind of model, described once. Other code asks a `Kind` what to do, and never compares its names."""

from dataclasses import dataclass
from typing import Literal

Architecture = Literal["skipgram", "cbow"]
Objective = Literal["negative", "hierarchical", "softmax", "hierarchical+negative"]


@dataclass(frozen=True)
class Kind:
    """What a model computes (Mikolov et al. 2013a, 2013b)."""

    cbow: bool
    """The mean of a window predicts its centre. Otherwise a centre predicts each word of its window."""
    negatives: bool = False
    """The target's output row is told from those of sampled words."""
    tree: bool = False
    """The target is found by the turns on its path through a Huffman tree."""
    learning_rate: float | None = None
    """The default. That of full softmax follows from its optimiser."""

    @property
    def weight_decay(self) -> float:
        """The default, where there is enough text. CBOW makes far fewer predictions of the same text."""
        return 1.5 if self.cbow else 6.0

    @property
    def full_softmax(self) -> bool:
        """The target's output row competes with those of all other words."""
        return not self.negatives and not self.tree

    @property
    def output_rows(self) -> bool:
        """Each word has an output row. With a tree alone, only its nodes have."""
        return self.negatives or self.full_softmax


# Each rate is the best of a few on 21.7M tokens of English; docs/training.md has the method.
KINDS: dict[tuple[Architecture, Objective], Kind] = {
    ("skipgram", "negative"): Kind(cbow=False, negatives=True, learning_rate=0.06),
    ("skipgram", "hierarchical"): Kind(cbow=False, tree=True, learning_rate=0.05),
    ("skipgram", "hierarchical+negative"): Kind(cbow=False, negatives=True, tree=True, learning_rate=0.05),
    ("skipgram", "softmax"): Kind(cbow=False),
    ("cbow", "negative"): Kind(cbow=True, negatives=True, learning_rate=0.15),
    ("cbow", "hierarchical"): Kind(cbow=True, tree=True, learning_rate=0.12),
    ("cbow", "hierarchical+negative"): Kind(cbow=True, negatives=True, tree=True, learning_rate=0.12),
    ("cbow", "softmax"): Kind(cbow=True),
}
