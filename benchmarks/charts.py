"""The charts of docs/performance.md, drawn from its tables."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.page import Row

COLOURS = {"firth": "#0072b2", "Gensim": "#d55e00", "fastText": "#767676"}


def draw_quality(rows: list[Row], path: Path) -> None:
    """Each score against wall time: a line for each trainer, and a point for each number of epochs."""
    figure = Figure((9, 3.4), layout="constrained")
    for axes, score in zip(figure.subplots(1, 2), ("similarity", "analogy")):
        for trainer, colour in COLOURS.items():
            points = {
                row["epochs"]: [_number(row[column]) for column in ("seconds", score)]
                for row in rows
                if row["trainer"] == trainer
            }
            axes.plot(*zip(*points.values()), "o-", color=colour, label=trainer)
            for epochs, point in points.items():
                axes.annotate(epochs, point, (5, -10), textcoords="offset points", color=colour)
        axes.set(xscale="log", xlabel="seconds for the whole job; points show their epochs", title=score)
        axes.margins(0.08)
    axes.legend(frameon=False)
    _save(figure, path)


def draw_speed_ups(sections: dict[str, list[Row]], path: Path) -> None:
    """A line for each benchmark and a point for each of its cases, with the least speed-up on top."""
    found = {
        name: [
            _number(cell) for row in rows for key, cell in row.items() if key.startswith("speed-up") and cell
        ]
        for name, rows in sections.items()
    }
    ranked = sorted(filter(found.get, found), key=lambda name: min(found[name]), reverse=True)
    figure = Figure((9, 0.8 + 0.28 * len(ranked)), layout="constrained")
    axes = figure.subplots()
    for name in ranked:
        axes.plot(found[name], [name] * len(found[name]), "o", color=COLOURS["firth"], alpha=0.6)
    axes.axvline(1, color=COLOURS["Gensim"])
    axes.set(xscale="log", xlabel="the peer's time over firth's; left of the line, the peer wins")
    _save(figure, path)


def _number(cell: str) -> float:
    return float(cell.replace(",", ""))


def _save(figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        axes.xaxis.set_major_formatter("{x:g}")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "firth"}):  # the same tables, the same file
        figure.savefig(path, metadata={"Date": None, "Creator": None})
