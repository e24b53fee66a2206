"""`firth info`"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from firth import formats
from firth.cli.inputs import Input
from firth.cli.output import JsonFlag, show, show_json

if TYPE_CHECKING:
    from firth.training import Epoch


def info(model: Input, /, *, as_json: JsonFlag = False) -> None:
    """Show what a model or vector file holds: its size, settings and history.

    Args:
        model: A model or any vector file.
    """
    with formats.fetched(model) as path:
        held = formats.read(path, network=True)
        format = formats.detect(path) if not path.is_fifo() else None  # a pipe is read once
    facts: dict[str, Any] = {
        "format": format,
        "words": len(held.keys),
        "dim": held.matrix.shape[1],
    }
    if held.matrix.dtype != "float32":
        facts["dtype"] = held.matrix.dtype.name
    if held.counts is not None:
        facts["tokens"] = int(held.counts.sum())
    if held.tokenizer:
        facts |= {"tokenizer": held.tokenizer.kind, "lowercase": held.tokenizer.lowercase}
    if held.ngrams:
        facts["ngrams"] = len(held.ngrams.ids)
    settings, history = {}, []
    if held.network:
        from firth.training import Model

        trained = Model(held)
        settings, history = trained.settings.to_json(), history_rows(trained.history)
        facts["finished"] = "checkpoint" not in held.network.state
        if "kept_epoch" in held.network.state:
            facts["kept_epoch"] = held.network.state["kept_epoch"]
    if as_json:
        show_json({**facts, "settings": settings, "history": history})
        return
    values = facts | {name: value for name, value in settings.items() if name not in facts}
    show([{"name": name, "value": f"{v:g}" if isinstance(v, float) else v} for name, v in values.items()])
    if history:
        show(history)


def history_rows(history: Sequence["Epoch"]) -> list[dict[str, Any]]:
    """One flat record for each epoch, with the columns that any of them has."""
    rows = [{**record.to_json(), **record.scores} for record in history]
    names = dict.fromkeys(name for row in rows for name, value in row.items() if value is not None)
    return [{name: row.get(name) for name in names if name != "scores"} for row in rows]
