"""Where to put some words in a figure: by projection, along chosen axes, or in two periods."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from firth.text import Key
from firth.vectors import search
from firth.vectors.alignment import align, neighbours_of
from firth.vectors.associations import Words, direction
from firth.vectors.checks import require_choice, require_count
from firth.vectors.drawing import Plot, Projection, colours_for
from firth.vectors.queries import Vectors
from firth.vectors.table import WordTable, as_list, is_batch

Groups = Iterable[Key] | Mapping[str, Iterable[Key]]
Ends = tuple[Words, Words]  # an axis: its positive words, and its negative ones
Colours = Mapping[str, str] | Sequence[str]

_MOST_FOR_PCA = 30  # PCA keeps the parallelograms of a few words, but heaps many on top of one another


def plot(
    vectors: WordTable,
    words: Groups,
    method: Projection | None,
    x: Ends | None,
    y: Ends | None,
    colours: Colours | None,
) -> Plot:
    """`Vectors.plot`."""
    from firth.vectors import projection  # loads SciPy, which no query needs

    require_choice("method", method, ["pca", "tsne", None])
    named = words.items() if isinstance(words, Mapping) else [("", words)]
    members = dict.fromkeys((word, str(name)) for name, group in named for word in as_list(group))
    require_count("the number of words", len(members), most=projection.MOST_POINTS)
    keys, groups = map(list, zip(*members))
    rows, palette = vectors.lookup(keys), colours_for(groups, colours)
    if x is None and y is None:
        method = method or ("pca" if len(keys) <= _MOST_FOR_PCA else "tsne")
        project = projection.pca if method == "pca" else projection.tsne
        return Plot(keys, project(rows), method, groups, palette)
    if x is None or method:
        raise ValueError("give x, or x and y, to place words along axes; a method does not go with them")
    axes = [x] if y is None else [x, y]
    if not all(is_batch(ends) and len(ends) == 2 for ends in axes):
        raise ValueError("an axis is two words or two lists, such as x=(['she', 'her'], ['he', 'his'])")
    cosines = search.cosines(rows, np.array([direction(vectors, *ends) for ends in axes]))
    if y is None:  # each word has a line of its own
        cosines = np.vstack([cosines, cosines[0].argsort().argsort()])
    return Plot(keys, cosines.T, "axes", groups, palette, tuple(map(_title, axes)))


def plot_change(
    first: Vectors,
    second: Vectors,
    word: Key,
    k: int = 8,
    *,
    names: Sequence[str] = ("first", "second"),
    colours: Colours | None = None,
) -> Plot:
    """One word with its neighbours in two periods, and an arrow from where it was to where it is.

    Args:
        first: The vectors of one period.
        second: Those of the other.
        word: A word that both know.
        k: How many neighbours to draw from each.
        names: What to call the two periods.
        colours: A colour for each period, in order or by name.
    """
    from firth.vectors import projection

    require_count("k", k, most=projection.MOST_POINTS // 2)
    if not is_batch(names) or len(set(names)) != 2 or len(names) != 2:
        raise ValueError(f"names must be two different names, not {names!r}")
    sides = (align(first, second), second) if first.dim <= second.dim else (first, align(second, first))
    near = [neighbours_of(side, [word], k)[0] for side in sides]
    members = [(side, [word]) for side in (0, 1)] + list(enumerate(near))  # the word's own labels come first
    rows = np.vstack([sides[side].lookup(words) for side, words in members])
    groups = [str(names[side]) for side, words in members for _ in words]
    keys = [word, word, *near[0], *near[1]]
    return Plot(keys, projection.pca(rows), "pca", groups, colours_for(groups, colours), has_arrow=True)


def _title(ends: Ends) -> str:
    positive, negative = (", ".join(map(str, as_list(words)[:3])) for words in ends)
    return f"{negative}  ←  cosine  →  {positive}"
