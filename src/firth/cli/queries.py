"""What the commands that ask questions of vectors share."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from firth.cli.inputs import READ
from firth.text import Key
from firth.vectors import Vectors, load

ModelPath = Annotated[Path, READ, Parameter(help="A model, or a vector file of any format.")]
Count = Annotated[int, Parameter(name=["-k", "--k"], help="How many words to list.")]
Top = Annotated[int | None, Parameter(help="Search only this many words, from the most frequent.")]
Limit = Annotated[int | None, Parameter(help="Load only this many rows of the file.")]
IndexPath = Annotated[
    Path | None, READ, Parameter(help="Search approximately, with this file from `firth index`.")
]
Labels = Annotated[Path | None, READ, Parameter(help="A table of ids and their names, to show the names.")]
Words = Annotated[
    Sequence[str], Parameter(negative="", consume_multiple=True, json_list=False, show_default=False)
]


def searchable(model: Path, limit: int | None, index: Path | None) -> Vectors:
    vectors = load(model, limit)
    return vectors.indexed(index) if index else vectors


def keys(vectors: Vectors, words: Iterable[str]) -> list[Key]:
    return [vectors.lexicon.typed(word) for word in words]


def labels_for(ids: Iterable[Key], table: Path | None) -> dict[Key, str]:
    """The names that --labels gives to a model's keys."""
    if table is None:
        return {}
    from firth.text.labels import read_labels

    return read_labels(table, ids)


def neighbour_rows(
    found: Iterable[tuple[Key, float]],
    score: str = "cosine",
    labels: dict[Key, str] | None = None,
    heading: str = "word",
) -> list[dict[str, Any]]:
    if labels:
        return [{heading: word, "label": labels.get(word), score: value} for word, value in found]
    return [{heading: word, score: value} for word, value in found]
