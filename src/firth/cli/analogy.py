from firth.cli.output import JsonFlag, show
from firth.cli.queries import (
    Count,
    IndexPath,
    Labels,
    Limit,
    ModelPath,
    Top,
    keys,
    labels_for,
    neighbour_rows,
    searchable,
)
from firth.vectors.search import Method


def analogy(
    model: ModelPath,
    a: str,
    b: str,
    c: str,
    /,
    *,
    k: Count = 5,
    method: Method = "add",
    top: Top = None,
    limit: Limit = None,
    index: IndexPath = None,
    labels: Labels = None,
    json: JsonFlag = False,
) -> None:
    """A is to B as C is to what?

    Args:
        a: Such as man.
        b: Such as king.
        c: Such as woman.
        method: 3CosAdd or 3CosMul.
    """
    vectors = searchable(model, limit, index)
    first, second, third = keys(vectors, (a, b, c))
    found = vectors.analogy(first, second, third, k, method=method, top=top)
    rows = neighbour_rows(found, "score", labels_for(vectors.words, labels))
    show(rows, json, title=f"{a} is to {b} as {c} is to")
