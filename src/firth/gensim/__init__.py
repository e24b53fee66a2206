"""Gensim 4's names for word vectors, on firth's engine: write `firth.gensim` where you wrote `gensim`."""

import logging
import sys
from importlib import import_module
from typing import Any

from firth.gensim import downloader, matutils, models, utils
from firth.gensim.redirect import install
from firth.gensim.scope import MODULES, VERSION, ScopeFinder, absent

__all__ = ["downloader", "install", "matutils", "models", "utils"]
__version__ = VERSION

logging.getLogger(__name__).addHandler(logging.NullHandler())
sys.meta_path.append(ScopeFinder)


def __getattr__(name: str) -> Any:
    if name in MODULES:
        return import_module(f"{__name__}.{name}")
    raise absent(__name__, name)
