"""`firth demo`"""

import re
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import firth
from firth.cli.output import JsonFlag, note, show

_QUERIES = ("file", "error", "integer", "matrix", "thread", "socket", "three", "faster")
_MOST_CHARACTERS = 30_000_000
_PROSE = re.compile(r'"""(.*?)"""|((?:^[ \t]*#[^\n]*\n)+)', re.DOTALL | re.MULTILINE)


def demo(
    *,
    output: Annotated[Path, Parameter(name=("--output", "-o"))] = Path("demo.firth"),
    force: Annotated[bool, Parameter(negative=())] = False,
    as_json: JsonFlag = False,
) -> None:
    """Train on the docstrings and comments of the installed Python code, and show some neighbours.

    Args:
        output: Where to save the model.
        force: Replace the output even if it is another kind of file.
    """
    note("training on the docstrings and comments of Python and its installed libraries")
    model = firth.train(paragraphs(), output=output, force=force, progress=True)
    vectors, tokens = model.vectors, model.history[-1].tokens
    rows = [
        {"word": word, "nearest": ", ".join(str(key) for key, _ in vectors.similar(word, k=6))}
        for word in _QUERIES
        if word in vectors
    ]
    show(rows, as_json)
    note(f"learnt {len(vectors):,} words from {tokens:,} tokens; try: firth similar {output} function")


def paragraphs() -> Iterator[str]:
    """Each distinct paragraph once, since licences and boilerplate would crowd out the rest."""
    seen: set[str] = set()
    size = 0
    for source in _sources():
        for docstring, comment in _PROSE.findall(source.read_text("utf-8", "replace")):
            for block in re.split(r"\n[\s#]*\n", docstring or comment):
                paragraph = " ".join(block.split())
                if paragraph not in seen and ">>>" not in paragraph:
                    seen.add(paragraph)
                    size += len(paragraph)
                    yield paragraph
        if size > _MOST_CHARACTERS:
            return


def _sources() -> Iterator[Path]:
    library, packages = (Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib"))
    for root in (library, packages):
        for path in sorted(root.rglob("*.py")):
            if not {"test", "tests", "site-packages"} & set(path.relative_to(root).parts) and path.is_file():
                yield path
