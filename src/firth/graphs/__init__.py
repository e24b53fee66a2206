"""A graph in, a corpus of random walks out."""

from firth.graphs.corpus import Walks as Walks
from firth.graphs.corpus import walks as walks
from firth.graphs.settings import WalkSettings as WalkSettings
