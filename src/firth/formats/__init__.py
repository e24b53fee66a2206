"""Vector and model files, one module for each format, on plain keys and arrays."""

from firth.errors import FormatError as FormatError
from firth.formats.fetching import fetched as fetched
from firth.formats.keys import DuplicateKeyWarning as DuplicateKeyWarning
from firth.formats.outputs import require_output as require_output
from firth.formats.records import Embeddings as Embeddings
from firth.formats.records import Network as Network
from firth.formats.records import NgramTable as NgramTable
from firth.formats.records import Tree as Tree
from firth.formats.registry import FORMATS as FORMATS
from firth.formats.registry import can_hold_model as can_hold_model
from firth.formats.registry import detect as detect
from firth.formats.registry import holds_model as holds_model
from firth.formats.registry import read as read
from firth.formats.subwords import compose as compose
from firth.formats.writing import format_for as format_for
from firth.formats.writing import write as write
