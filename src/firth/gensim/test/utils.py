"""Small inputs and temporary files, for examples."""

import ast
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path

_OWN_TEXTS = (
    "a human types at the computer",
    "the computer runs an operating system",
    "each user sees one interface",
    "the system gives the user a response",
    "a slow response wastes human time",
    "our survey asks about the computer interface",
    "a graph without cycles is made of trees",
    "the minors of a graph are smaller",
    "the system draws trees into an eps file",
)


def _gensims_test_folder() -> Path | None:
    spec = PathFinder.find_spec("gensim")
    return Path(spec.origin).parent / "test" if spec and spec.origin else None


def _common_texts() -> list[list[str]]:
    """Those of an installed Gensim, read from its source without running it, or else firth's own."""
    if (folder := _gensims_test_folder()) and (source := folder / "utils.py").is_file():
        for statement in ast.parse(source.read_bytes()).body:
            match statement:
                case ast.Assign([ast.Name("common_texts")], texts):
                    return list(ast.literal_eval(texts))
    return [text.split() for text in _OWN_TEXTS]


common_texts = _common_texts()


def datapath(fname: str) -> str:
    """The path of a sample file that is installed with Gensim. Gensim is not imported.

    Args:
        fname: Its name, such as `lee_background.cor`. An absolute path comes back as it is.
    """
    if Path(fname).is_absolute():
        return str(fname)
    if (folder := _gensims_test_folder()) is None:
        raise FileNotFoundError(
            f"{fname} is one of Gensim's sample files: pip install gensim, or give the path of your own file"
        )
    return str(folder / "test_data" / fname)


def get_tmpfile(suffix: str) -> str:
    """A path with the name `suffix` in a new temporary folder, which stays."""
    return str(Path(tempfile.mkdtemp(), suffix))


@contextmanager
def temporary_file(name: str = "") -> Iterator[str]:
    """A path with this `name` in a new temporary folder, which is deleted afterwards."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield str(Path(folder, name))
