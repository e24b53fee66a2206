"""Gensim's downloader, for what `firth download` knows."""

import os
from pathlib import Path
from typing import Any

from firth.gensim.models import KeyedVectors
from firth.gensim.sentences import Text8Corpus

BASE_DIR = base_dir = os.environ.get("GENSIM_DATA_DIR", str(Path("~/gensim-data").expanduser()))


def load(name: str, return_path: bool = False) -> Any:
    """Vectors as `KeyedVectors`, a corpus as token lists, and an evaluation set as its path.

    What Gensim has already downloaded into `BASE_DIR` is read from there, without its loading script.

    Args:
        name: One of `info()`. With `return_path`, also any other that Gensim has downloaded.
        return_path: Whether to return the file's path, and not its content.
    """
    from firth.downloads import CATALOGUE, download

    found = Path(BASE_DIR, name, f"{name}.gz").expanduser()
    path = str(found if found.is_file() and (return_path or name in CATALOGUE) else download(name))
    if return_path or CATALOGUE[name].kind == "evaluation":
        return path
    return KeyedVectors.load(path) if CATALOGUE[name].kind == "vectors" else Text8Corpus(path)


def info(name: str | None = None, show_only_latest: bool = True, name_only: bool = False) -> dict[str, Any]:
    """What can be loaded, under `models` and `corpora`, or the record of one name."""
    from firth.downloads import CATALOGUE, cached_path

    if name is not None:
        file = cached_path(name).name
        return {
            "description": CATALOGUE[name].description,
            "file_size": CATALOGUE[name].size,
            "file_name": file,
        }
    groups = {
        group: {name: info(name) for name, item in CATALOGUE.items() if item.kind == kind}
        for group, kind in (("corpora", "corpus"), ("models", "vectors"))
    }
    return {group: list(records) for group, records in groups.items()} if name_only else groups
