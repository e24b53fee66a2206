"""Dictionaries of word pairs, and how well one space's words find their translations in another."""

import csv
import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from firth.files import StrPath
from firth.remote import local_copy
from firth.text import Key
from firth.text.decoding import read_blocks, split_lines
from firth.vectors.table import WordTable, as_list, is_batch

Dictionary = StrPath | Mapping[Key, Key | Iterable[Key]] | Iterable[Sequence[Key]]


@dataclass(frozen=True)
class Precision:
    """The share of held-out words with a translation among their 1, 5 or 10 nearest in the target."""

    at_1: float
    at_5: float
    at_10: float
    held_out: int  # source words


def known_pairs(source: WordTable, target: WordTable, dictionary: Dictionary) -> np.ndarray:
    """(N, 2): the rows of the pairs whose words both have one."""
    pairs = _pairs(dictionary)
    rows = np.array(
        [
            [side.lexicon.row(side.lexicon.typed(str(word))) for side, word in zip((source, target), pair)]
            for pair in pairs
        ],
        np.int64,
    ).reshape(-1, 2)
    rows = rows[(rows >= 0).all(axis=1)]
    told = f"{len(rows):,} of the dictionary's {len(pairs):,} pairs have both their words in the vectors"
    if len(np.unique(rows[:, 0])) < 2:
        raise ValueError(f"{told}; the source's word comes first in each, and two such words are needed")
    if len(rows) < len(pairs):
        warnings.warn(told, stacklevel=3)
    return np.unique(rows, axis=0)


def precision(source: WordTable, target: WordTable, rotation: np.ndarray, rows: np.ndarray) -> Precision:
    """That of the `rotation` on the pairs of `rows`. Any of a word's translations counts."""
    translations = defaultdict(list)
    for word, translation in rows.tolist():
        translations[word].append(translation)
    nearest, _ = target.storage.nearest(source.storage[np.array(list(translations))] @ rotation, 10)
    hits = np.array([np.isin(near, right) for near, right in zip(nearest, translations.values())])
    at_1, at_5, at_10 = (float(hits[:, :k].any(axis=1).mean()) for k in (1, 5, 10))
    return Precision(at_1, at_5, at_10, len(hits))


def _pairs(dictionary: Dictionary) -> list[list[Key]]:
    if isinstance(dictionary, str | os.PathLike):
        dictionary = _read(dictionary)
    elif isinstance(dictionary, Mapping):
        dictionary = [(word, one) for word, several in dictionary.items() for one in as_list(several)]
    elif not is_batch(dictionary):
        raise ValueError(f"a dictionary is pairs of words or a file, not {dictionary!r:.60}; is top= meant?")
    pairs = list(map(as_list, dictionary))
    for pair in pairs:
        if len(pair) != 2:
            raise ValueError(f"each entry of a dictionary is a word and its translation, unlike {pair!r:.99}")
    return pairs


def _read(name: StrPath) -> list[list[str]]:
    """A pair on each line, parted as the first lines show: by a tab, a semicolon, a comma or spaces."""
    with local_copy(name) as path:
        lines = [
            line.strip() for line in split_lines(read_blocks(Path(path), "utf-8")) if line.strip(" \t,;")
        ]
    separator = next((mark for mark in "\t;," if all(mark in line for line in lines[:100])), None)
    quoting: Literal[0, 3] = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
    rows = csv.reader(lines, delimiter=separator, quoting=quoting) if separator else map(str.split, lines)
    return [[cell.strip() for cell in row] for row in rows]
