"""Approximate search: FAISS proposes a shortlist from short codes, and the true rows put it in order."""

from firth.vectors.index.searching import Index, IndexedStorage
from firth.vectors.index.tuning import RECALL, index_of

__all__ = ["RECALL", "Index", "IndexedStorage", "index_of"]
