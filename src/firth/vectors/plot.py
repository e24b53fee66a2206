"""A labelled map of some words, as SVG."""

import itertools
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from firth.files import StrPath, replacing
from firth.text import Key
from firth.vectors import projection
from firth.vectors.checks import require_choice, require_count
from firth.vectors.display import ACCENT
from firth.vectors.markup import Markup, svg, tag
from firth.vectors.table import WordTable, as_list

Projection = Literal["pca", "tsne"]

_MOST_FOR_PCA = 30  # PCA keeps the parallelograms of a few words, but heaps many on top of one another
_LETTER, _LINE, _MARGIN = 7.0, 14.0, 48.0  # pixels
_RISES = (0, -11, 11)
_SIDES = ((6, "start", 0), (-6, "end", 1), (0, "middle", 0.5))  # shift, anchor, share of a label to its left


@dataclass(frozen=True, eq=False, repr=False)
class Plot:
    """A map of words. A notebook draws it."""

    words: list[Key]
    points: np.ndarray  # (N, 2)
    method: Projection

    def save(self, path: StrPath) -> None:
        """Write the map to `path`, an SVG file."""
        if Path(path).suffix.lower() != ".svg":
            raise ValueError(f"a plot is saved as SVG, so its name must end in .svg, unlike {path}")
        with replacing(path) as stream:
            stream.write(self._repr_svg_().encode())

    def __repr__(self) -> str:
        return f"<Plot: {len(self.words):,} words by {self.method}; .save('map.svg') writes it>"

    def _repr_svg_(self) -> str:
        width = max(640, 56 * round(len(self.words) ** 0.5))
        centred = (self.points - (self.points.min(axis=0) + self.points.max(axis=0)) / 2) * [1, -1]
        centred *= (width / 2 - _MARGIN) / (np.abs(centred).max() or 1)
        height = round(2 * (centred[:, 1].max() + _MARGIN))
        places = centred + np.array([width, height]) / 2
        dots = (
            tag("circle", tag("title", word), cx=x, cy=y, r=3, fill=ACCENT)
            for word, (x, y) in zip(self.words, places.tolist())
        )
        return svg(width, height, "A map of words", *dots, *_labels(self.words, places, width))

    _repr_html_ = _repr_svg_  # only inline SVG takes the notebook's own colour for its text


def plot(vectors: WordTable, words: Iterable[Key], method: Projection | None) -> Plot:
    require_choice("method", method, ["pca", "tsne", None])
    words = list(dict.fromkeys(as_list(words)))
    require_count("the number of words", len(words), most=projection.MOST_POINTS)
    method = method or ("pca" if len(words) <= _MOST_FOR_PCA else "tsne")
    project = projection.pca if method == "pca" else projection.tsne
    return Plot(words, project(vectors.lookup(words)), method)


def _labels(words: list[Key], places: np.ndarray, width: float) -> Iterator[Markup]:
    """Each word on the first free side of its dot. Earlier words choose first, and none overlap."""
    taken = np.hstack([places - 2, places + 2])  # left, top, right, bottom
    for word, (x, y) in zip(words, places.tolist()):
        size = _LETTER * sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in str(word))
        for rise, (shift, anchor, overhang) in itertools.product(_RISES, _SIDES):
            left, top = x + shift - overhang * size, y + rise - _LINE / 2
            box = [left, top, left + size, top + _LINE]
            clashes = ((taken[:, :2] < box[2:]) & (taken[:, 2:] > box[:2])).all(axis=1)
            if 0 <= left <= width - size and not clashes.any():
                taken = np.vstack([taken, box])
                yield tag("text", word, x=x + shift, y=y + rise + 4, text_anchor=anchor)
                break
