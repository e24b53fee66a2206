from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from firth import machine
from firth.cli.output import JsonFlag, note, show_json
from firth.cli.queries import Limit, ModelPath
from firth.formats import require_output
from firth.vectors import load
from firth.vectors.index import RECALL


def index(
    model: ModelPath,
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["-o", "--output"])] = None,
    recall: float = RECALL,
    limit: Limit = None,
    force: Annotated[bool, Parameter(negative=())] = False,
    json: JsonFlag = False,
) -> None:
    """Build an index for quick, approximate search. Other commands use it when given `--index FILE`.

    Args:
        output: By default the model's name with `.index` added.
        recall: The share of a word's ten nearest that a search must find.
        force: Replace the output even if it is another kind of file.
    """
    output = output or Path(f"{model if isinstance(model, Path) else model.name}.index")
    require_output(output, "index", [model], force=force)
    vectors = load(model, limit).indexed(recall=recall, progress=True)
    built = vectors.search_index
    built.save(output)
    size = output.stat().st_size
    if json:
        return show_json({"path": str(output), "words": len(vectors), "bytes": size, "recall": built.recall})
    summary = f"{len(vectors):,} words, {machine.show_size(size)}, recall {built.recall:.3f}"
    return note(f"saved {output}: {summary}. Use it with --index {output}")
