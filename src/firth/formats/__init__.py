"""Vector and model files, one module for each format, on plain keys and arrays."""

from firth.errors import FormatError
from firth.formats.keys import DuplicateKeyWarning
from firth.formats.outputs import require_output
from firth.formats.records import Embeddings, Network, NgramTable, Tree
from firth.formats.registry import FORMATS, can_hold_model, detect, format_for, holds_model, read, write
from firth.formats.subwords import compose

__all__ = [
    "FORMATS",
    "DuplicateKeyWarning",
    "Embeddings",
    "FormatError",
    "Network",
    "NgramTable",
    "Tree",
    "can_hold_model",
    "compose",
    "detect",
    "format_for",
    "holds_model",
    "read",
    "require_output",
    "write",
]
