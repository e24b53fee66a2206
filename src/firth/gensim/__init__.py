"""Gensim 4's names for word vectors, on firth's engine: write `firth.gensim` where you wrote `gensim`."""

import logging
import sys
from typing import Any

from firth.gensim import downloader, models, utils
from firth.gensim.scope import ScopeFinder, absent

__all__ = ["downloader", "models", "utils"]
__version__ = "4.4.0"  # the release whose names these are; programs branch on it

logging.getLogger(__name__).addHandler(logging.NullHandler())
sys.meta_path.append(ScopeFinder)


def __getattr__(name: str) -> Any:
    raise absent(__name__, name)
