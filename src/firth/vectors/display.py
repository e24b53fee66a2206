"""What a notebook shows of vectors and of a model. Only the first few rows are read."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from firth import machine
from firth.settings import Settings
from firth.vectors.markup import Markup, svg, tag
from firth.vectors.table import WordTable

ACCENT, _NEGATIVE = "#3b7dd8", "#e0703a"
_ROWS, _COLUMNS = 8, 50
_MAIN_SETTINGS = ("architecture", "objective", "window", "min_count", "epochs")
_CELL = "padding:2px 14px 2px 0;border:0;background:none;text-align:"


def facts(vectors: WordTable) -> dict[str, str]:
    """The sizes of any vectors, as text."""
    found = {"words": f"{len(vectors):,}", "dimensions": f"{vectors.dim:,}"}
    if vectors.counts is not None:
        found["tokens"] = f"{int(vectors.counts.sum()):,}"
    if vectors.ngrams:
        found["n-grams"] = f"{len(vectors.ngrams.ids):,}"
    return found | {f"as {vectors.storage.dtype}": machine.show_size(vectors.storage.nbytes)}


def settings_in_use(settings: Settings) -> dict[str, str]:
    """The settings that played a part in training, as text, with the main ones first."""
    unused = (
        *(() if settings.phrases else ("phrase",)),
        *(() if settings.subwords else ("buckets",)),
        *(() if settings.negatives else ("negative",)),
        *(() if settings.kind.full_softmax else ("optimizer", "batch_size")),
    )
    values = dict.fromkeys(_MAIN_SETTINGS) | settings.to_json()
    return {
        name: ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        for name, value in values.items()
        if value not in (None, []) and not name.startswith(unused)
    }


def vectors_html(vectors: WordTable) -> str:
    return _card("Vectors", vectors, _first_rows(vectors))


def model_html(vectors: WordTable, settings: Settings, losses: Sequence[float]) -> str:
    """The main settings, any others that are not the default, and the loss curve."""
    defaults = settings_in_use(Settings())
    rows = [
        (name, ("left", value))
        for name, value in settings_in_use(settings).items()
        if name in _MAIN_SETTINGS or value != defaults.get(name)
    ]
    return _card("Model", vectors, _table(rows), *([_loss_curve(losses)] if losses else []))


def _card(kind: str, vectors: WordTable, *parts: Markup) -> Markup:
    summary = " · ".join(f"{value} {name}" for name, value in facts(vectors).items())
    return tag(
        "div",
        tag("div", tag("b", kind), tag("span", summary, style="opacity:.7;margin-left:12px")),
        tag("div", *parts, style="display:flex;flex-wrap:wrap;gap:8px 28px;align-items:start;margin-top:8px"),
        style="display:inline-block;padding:12px 16px;border:1px solid #8884;border-radius:8px;"
        "font:13px/1.5 system-ui,sans-serif",
    )


def _table(rows: Sequence[Sequence[Any]]) -> Markup:
    """Each row is a name, then pairs of an alignment and a value."""
    lines = (
        tag(
            "tr",
            tag("th", name, style=_CELL + "left;font-weight:600"),
            *(tag("td", value, style=_CELL + side) for side, value in cells),
            style="background:none",
        )
        for name, *cells in rows
    )
    return tag("table", *lines, style="border-collapse:collapse;font:inherit;color:inherit;margin:0")


def _first_rows(vectors: WordTable) -> Markup:
    values = np.nan_to_num(vectors.storage[:_ROWS][:, :_COLUMNS].astype(np.float64))
    values /= np.abs(values).max(initial=0) or 1
    counts = [""] * _ROWS if vectors.counts is None else [f"{n:,}" for n in vectors.counts[:_ROWS].tolist()]
    rows = zip(vectors.words[:_ROWS], counts, values.tolist())
    return _table([(word, ("right", count), ("left", _heat_map(row))) for word, count, row in rows])


def _heat_map(row: list[float]) -> Markup:
    cells = (
        tag("rect", x=6 * i, width=6, height=12, fill=ACCENT if value > 0 else _NEGATIVE, opacity=abs(value))
        for i, value in enumerate(row)
    )
    return svg(6 * len(row), 12, f"The first {len(row)} numbers", *cells)


def _loss_curve(losses: Sequence[float]) -> Markup:
    xs = np.linspace(44, 290, len(losses)).tolist()
    ys = (130 - 100 * (np.array(losses) - min(losses)) / (np.ptp(losses) or 1)).tolist()
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys))
    ends = {0, len(losses) - 1}
    return svg(
        340,
        160,
        "The loss by epoch",
        tag("text", "loss by epoch", x=0, y=12, opacity=0.7),
        tag("polyline", points=line, fill="none", stroke=ACCENT, stroke_width=2),
        *(tag("circle", cx=xs[i], cy=ys[i], r=3, fill=ACCENT) for i in ends),
        *(tag("text", f"{losses[i]:.3f}", x=xs[i] + (8 if i else -42), y=ys[i] + 4) for i in ends),
        *(tag("text", i + 1, x=xs[i], y=154, opacity=0.7, text_anchor="middle") for i in ends),
    )
