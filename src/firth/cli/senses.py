from dataclasses import asdict, replace
from typing import Annotated

from cyclopts import Parameter

from firth.cli.output import JsonFlag, show, show_json
from firth.cli.queries import IndexPath, Labels, Limit, ModelPath, Top, labels_for, searchable
from firth.text.labels import labelled
from firth.vectors import clusters


def senses(
    model: ModelPath,
    word: str,
    /,
    *,
    k: Annotated[int | None, Parameter(name=["-k", "--k"])] = None,
    size: int = 10,
    neighbours: int = clusters.NEIGHBOURS,
    top: Top = clusters.TOP,
    limit: Limit = None,
    index: IndexPath = None,
    labels: Labels = None,
    json: JsonFlag = False,
) -> None:
    """Group a word's neighbours by sense.

    Args:
        word: Such as bank.
        k: The number of groups. By default weak ones are left out.
        size: The most words to list for each group.
        neighbours: How many neighbours to cluster.
    """
    vectors = searchable(model, limit, index)
    found = clusters.senses(
        vectors, vectors.lexicon.typed(word), k, size=size, neighbours=neighbours, top=top
    )
    if names := labels_for(vectors.words, labels):
        found = [replace(sense, words=tuple(labelled(key, names) for key in sense.words)) for sense in found]
    if json:
        return show_json([asdict(sense) for sense in found])
    rows = [{"cosine": sense.similarity, "words": ", ".join(map(str, sense.words))} for sense in found]
    return show(rows, title=f"Senses of {word}")
