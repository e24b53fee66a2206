"""Findings that come with a measure of chance: change between two corpora, and neighbours that recur."""

from firth.findings.change import Changes, WordChange, changes
from firth.findings.stability import Neighbour, stable_neighbours

__all__ = ["Changes", "Neighbour", "WordChange", "changes", "stable_neighbours"]
