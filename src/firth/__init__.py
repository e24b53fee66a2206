"""Word embeddings from raw text: fast, right by default, and open to inspection.

Every name loads on first use, so a program that only queries vectors never pays for the compiler.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from firth import counts as counts
    from firth.counts import factorize as factorize
    from firth.downloads import download as download
    from firth.findings import changes as changes
    from firth.findings import stable_neighbours as stable_neighbours
    from firth.graphs import walks as walks
    from firth.settings import Settings as Settings
    from firth.text import cbow_bags as cbow_bags
    from firth.text import read_corpus as read_corpus
    from firth.text import skipgram_pairs as skipgram_pairs
    from firth.training import Model as Model
    from firth.training import train as train
    from firth.vectors import Vectors as Vectors
    from firth.vectors import load as load

__version__: str

_HOMES = {
    "Model": "firth.training",
    "Settings": "firth.settings",
    "Vectors": "firth.vectors",
    "cbow_bags": "firth.text",
    "changes": "firth.findings",
    "download": "firth.downloads",
    "factorize": "firth.counts",
    "load": "firth.vectors",
    "read_corpus": "firth.text",
    "skipgram_pairs": "firth.text",
    "stable_neighbours": "firth.findings",
    "train": "firth.training",
    "walks": "firth.graphs",
}
_PARTS = ("counts",)
# Reached as attributes too, but `from firth import *` must not bring such common names.
_MODULES = ("fasttext", "gensim", "remote", "settings", "text", "training", "vectors")
__all__ = [*_HOMES, *_PARTS]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("firth")
    if name in _PARTS + _MODULES:
        return import_module(f"firth.{name}")
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    raise AttributeError(f"module 'firth' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
