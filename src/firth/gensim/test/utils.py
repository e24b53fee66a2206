"""Small inputs and temporary files, for examples."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path

# The index terms of the nine titles in Deerwester et al. (1990), table 2, in their order within each title.
common_texts = [
    terms.split()
    for terms in (
        "human interface computer",
        "survey user computer system response time",
        "eps user interface system",
        "system human system eps",
        "user response time",
        "trees",
        "graph trees",
        "graph minors trees",
        "graph minors survey",
    )
]


def datapath(fname: str) -> str:
    """The path of a sample file that is installed with Gensim. Gensim is not imported.

    Args:
        fname: Its name, such as `lee_background.cor`. An absolute path comes back as it is.
    """
    if Path(fname).is_absolute():
        return str(fname)
    if (spec := PathFinder.find_spec("gensim")) is None or spec.origin is None:
        raise FileNotFoundError(
            f"{fname} is one of Gensim's sample files: pip install gensim, or give the path of your own file"
        )
    return str(Path(spec.origin).parent / "test" / "test_data" / fname)


def get_tmpfile(suffix: str) -> str:
    """A path with the name `suffix` in a new temporary folder, which stays."""
    return str(Path(tempfile.mkdtemp(), suffix))


@contextmanager
def temporary_file(name: str = "") -> Iterator[str]:
    """A path with this `name` in a new temporary folder, which is deleted afterwards."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield str(Path(folder, name))
