from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from firth.cli.output import JsonFlag, note, show
from firth.cli.queries import (
    Count,
    IndexPath,
    Labels,
    Limit,
    ModelPath,
    Top,
    Words,
    keys,
    labels_for,
    neighbour_rows,
    searchable,
)
from firth.formats import require_output
from firth.vectors.neighbours import table_suffix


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
    index: IndexPath = None,
    labels: Labels = None,
    every: Annotated[bool, Parameter(name="--all", negative="")] = False,
    output: Annotated[Path | None, Parameter(name=["-o", "--output"])] = None,
    force: Annotated[bool, Parameter(negative=())] = False,
    json: JsonFlag = False,
) -> None:
    """List the nearest words to each word, by cosine.

    Args:
        words: Each gets its own list.
        plus: Words to add to each query.
        minus: Words to take away from each query.
        among: Search only these words.
        every: Write every word's neighbours to the output, as a table.
        output: For `--all`: a .tsv, .csv or .parquet file.
        force: Replace the output even if it is another kind of file.
    """
    if every or output:
        if not (every and output):
            raise ValueError("--all and -o go together: firth similar MODEL --all -o FILE")
        if words or plus or minus or among or labels or json:
            raise ValueError("--all writes a table of every word, so it takes no words, --labels or --json")
        table_suffix(output)
        require_output(output, "neighbours", [model, index] if index else [model], force=force)
        searchable(model, limit, index).save_neighbours(output, k, top=top, progress=True)
        note(f"saved {output}")
        return
    if not (words or plus or minus):
        raise ValueError("give a word after the model: firth similar MODEL WORD...")
    vectors = searchable(model, limit, index)
    queries = keys(vectors, words)
    options: dict[str, Any] = {
        "positive": keys(vectors, plus),
        "negative": keys(vectors, minus),
        "top": top,
        "among": keys(vectors, among) or None,
    }
    found = vectors.similar(queries, k, **options) if queries else [vectors.similar(None, k, **options)]
    names = labels_for(vectors.words, labels)
    heads = [{"query": query} for query in queries] if len(queries) > 1 else [{}]
    show([head | row for head, near in zip(heads, found) for row in neighbour_rows(near, labels=names)], json)
