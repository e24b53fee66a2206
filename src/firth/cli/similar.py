from typing import Any

from firth.cli.output import JsonFlag, show
from firth.cli.queries import Count, Limit, ModelPath, Top, Words, keys, neighbour_rows
from firth.vectors import load


def similar(
    model: ModelPath,
    /,
    *words: str,
    k: Count = 10,
    plus: Words = (),
    minus: Words = (),
    among: Words = (),
    top: Top = None,
    limit: Limit = None,
    json: JsonFlag = False,
) -> None:
    """List the nearest words to each word, by cosine.

    Args:
        words: Each gets its own list.
        plus: Words to add to each query.
        minus: Words to take away from each query.
        among: Search only these words.
    """
    if not (words or plus or minus):
        raise ValueError("give a word after the model: firth similar MODEL WORD...")
    vectors = load(model, limit)
    queries = keys(vectors, words)
    options: dict[str, Any] = {
        "positive": keys(vectors, plus),
        "negative": keys(vectors, minus),
        "top": top,
        "among": keys(vectors, among) or None,
    }
    found = vectors.similar(queries, k, **options) if queries else [vectors.similar(None, k, **options)]
    labels = [{"query": query} for query in queries] if len(queries) > 1 else [{}]
    show([label | row for label, near in zip(labels, found) for row in neighbour_rows(near)], json)
