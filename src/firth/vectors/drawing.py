"""Labelled points, drawn as SVG or on Matplotlib's axes."""

import itertools
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from firth.files import StrPath, replacing
from firth.text import Key
from firth.vectors.display import ACCENT
from firth.vectors.markup import Markup, svg, tag

Projection = Literal["pca", "tsne"]

# After the first, from Okabe and Ito's set for readers who are colour-blind.
_PALETTE = (ACCENT, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777")
_LETTER, _LINE, _MARGIN = 7.0, 14.0, 48.0  # pixels, of which 96 make an inch
_RISES = (0, -11, 11)
_SIDES = ((6, "start", 0), (-6, "end", 1), (0, "middle", 0.5))  # shift, anchor, share of a label to its left
_ALIGNMENTS = {"start": "left", "end": "right", "middle": "center"}


@dataclass(frozen=True, eq=False, repr=False)
class Plot:
    """A map of words. A notebook draws it."""

    words: list[Key]
    points: np.ndarray  # (N, 2)
    method: Projection | Literal["axes"]
    groups: list[str]  # each word's, or ""
    colours: dict[str, str]  # each group's
    titles: tuple[str, ...] = ()  # of the axes that mean something
    has_arrow: bool = False  # from the first point to the second

    def save(self, path: StrPath) -> None:
        """Write the map to `path`, an SVG file."""
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(
                f"a plot is saved as SVG, so its name must end in .svg, unlike {path}; "
                "for PDF or PNG, .draw(ax) puts it on Matplotlib's axes"
            )
        with replacing(path) as stream:
            stream.write(self._repr_svg_().encode())

    def draw(self, ax: Any) -> None:
        """Draw the map on `ax`, Matplotlib's axes. Their figure's `savefig` then writes PDF or PNG."""
        groups = np.array(self.groups)
        dots = [
            ax.scatter(*self.points[groups == name].T, 16, color=colour)
            for name, colour in self.colours.items()
        ]
        if any(self.groups):
            legend = ax.legend(
                dots, self.colours, loc="lower left", bbox_to_anchor=(0, 1), ncols=4, frameon=False
            )
            for text in legend.get_texts():
                text.set_parse_math(False)
        for axis, title in itertools.zip_longest((ax.xaxis, ax.yaxis), self.titles):
            axis.set_label_text(title, parse_math=False) if title else axis.set_ticks([])
        if self.has_arrow:
            ax.annotate("", self.points[1], self.points[0], arrowprops={"arrowstyle": "->", "color": "grey"})
        ax.margins(0.12)
        ax.autoscale_view()
        scale = 96 / ax.figure.dpi
        places = (ax.transData.transform(self.points) - ax.bbox.min) * [scale, -scale]
        for i, shift, rise, anchor in _labels(self.words, places, ax.bbox.width * scale):
            style = {"size": 9, "ha": _ALIGNMENTS[anchor], "va": "center", "parse_math": False}
            offset = 0.75 * shift, -0.75 * rise  # points
            ax.annotate(str(self.words[i]), self.points[i], offset, textcoords="offset points", **style)

    def __repr__(self) -> str:
        return f"<Plot: {len(self.words):,} words by {self.method}; .save('map.svg') writes it>"

    def _repr_svg_(self) -> str:
        width = max(640, 56 * round(len(self.words) ** 0.5))
        centred = (self.points - (self.points.min(axis=0) + self.points.max(axis=0)) / 2) * [1, -1]
        # A projection keeps its proportions, while each chosen axis fills its own side.
        reach = np.abs(centred).max(axis=0 if self.titles else None)
        centred *= (width / 2 - _MARGIN) / np.where(reach > 0, reach, 1)
        if len(self.titles) == 1:
            centred[:, 1] *= _LINE * len(self.words) / (width - 2 * _MARGIN)
        height = round(2 * (centred[:, 1].max() + _MARGIN))
        places = (centred + np.array([width, height]) / 2).tolist()
        dots = (
            tag("circle", tag("title", word), cx=x, cy=y, r=3, fill=self.colours[group])
            for word, group, (x, y) in zip(self.words, self.groups, places)
        )
        labels = (
            tag("text", self.words[i], x=places[i][0] + shift, y=places[i][1] + rise + 4, text_anchor=anchor)
            for i, shift, rise, anchor in _labels(self.words, np.array(places), width)
        )
        return svg(width, height, "A map of words", *self._guides(width, height, places), *dots, *labels)

    _repr_html_ = _repr_svg_  # only inline SVG takes the notebook's own colour for its text

    def _guides(self, width: int, height: int, places: list[list[float]]) -> Iterator[Markup]:
        """The legend, the titles of the axes and the arrow."""
        if any(self.groups):
            entries = (tag("tspan", f"● {name}", dx=12, fill=colour) for name, colour in self.colours.items())
            yield tag("text", *entries, y=16)
        sides = f"translate({width / 2} {height - 8})", f"translate(14 {height / 2}) rotate(-90)"
        for title, side in zip(self.titles, sides):
            yield tag("text", title, transform=side, text_anchor="middle", opacity=0.7)
        if self.has_arrow:
            start, end = (complex(*place) for place in places[:2])
            back = 10 * np.exp(1j * np.angle(start - end))
            corners = start, end, end + back * (1 + 0.4j), end, end + back * (1 - 0.4j)
            line = " ".join(f"{corner.real:.1f},{corner.imag:.1f}" for corner in corners)
            yield tag("polyline", points=line, fill="none", stroke="currentColor", opacity=0.5)


def colours_for(groups: list[str], given: Mapping[str, str] | Sequence[str] | None) -> dict[str, str]:
    """Each group's colour: those `given`, in order or by name, and else the palette's."""
    colours = dict(zip(dict.fromkeys(groups), itertools.cycle(_PALETTE)))
    if not isinstance(given, Mapping):
        return colours | dict(zip(colours, [given] if isinstance(given, str) else given or ()))
    for name in map(str, given):
        if name not in colours:
            raise ValueError(f"there is a colour for {name!r}, but no such group")
    return colours | {str(name): colour for name, colour in given.items()}


def _labels(words: list[Key], places: np.ndarray, width: float) -> Iterator[tuple[int, int, int, str]]:
    """Each word's number, and the first free side of its dot. Earlier words choose first; none overlap."""
    taken = np.hstack([places - 2, places + 2])  # left, top, right, bottom
    for number, (word, (x, y)) in enumerate(zip(words, places.tolist())):
        size = _LETTER * sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in str(word))
        for rise, (shift, anchor, overhang) in itertools.product(_RISES, _SIDES):
            left, top = x + shift - overhang * size, y + rise - _LINE / 2
            box = [left, top, left + size, top + _LINE]
            clashes = ((taken[:, :2] < box[2:]) & (taken[:, 2:] > box[:2])).all(axis=1)
            if 0 <= left <= width - size and not clashes.any():
                taken = np.vstack([taken, box])
                yield number, shift, rise, anchor
                break
