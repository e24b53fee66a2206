"""Corpora as one pool of units, files or sentences, that can be drawn at random."""

import itertools
import os
import warnings
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from firth import machine
from firth.progress import Progress, Report
from firth.settings import Settings, checked
from firth.text import END, Corpus, Source, choose_words, scan
from firth.text.folders import list_files
from firth.text.numbering import Numbering
from firth.text.phrases import learn_phrases
from firth.text.ragged import ranges
from firth.text.stream import IdStream

Unit = Literal["file", "sentence"]

_OF_THE_WHOLE = ("phrase", "stopwords")  # settings that wait until the parts are joined
_BYTES_PER_TOKEN = 32  # at the peak, while the ids are drawn or sorted


@dataclass(frozen=True, eq=False)
class Pool:
    """Unit u is `ids[bounds[u]:bounds[u + 1]]`, and came from corpus number `origins[u]`."""

    corpus: Corpus
    unit: Unit
    ids: np.ndarray
    bounds: np.ndarray
    origins: np.ndarray

    def __len__(self) -> int:
        return len(self.origins)

    def take(self, units: np.ndarray) -> Corpus:
        """A corpus of these `units`, which may repeat. Words that none of them holds drop out."""
        ids = self.ids[ranges(self.bounds[units], np.diff(self.bounds)[units])]
        counts = np.bincount(ids[ids != END], minlength=len(self.corpus.words))
        drawn = replace(self.corpus, ids=IdStream([ids]), counts=counts)
        return drawn.select([word for word, count in zip(drawn.words, counts) if count])


def repeatable(settings: dict[str, Any]) -> Settings:
    """These `settings`. Unless they say otherwise, the same seed gives the same finding on any CPU count."""
    return Settings(deterministic=settings.get("device", "cpu") == "cpu").changed(**settings)


def read_pool(sources: list[Source], unit: Unit | None, settings: Settings, report: Report) -> Pool:
    """Read `sources` with one vocabulary. Without a `unit`, it is the file if each source has several."""
    sources = list(map(_listed, sources))
    files = [list_files(source) for source in sources]
    has_several = [len(each) > 1 and settings.group is None for each in files]
    if unit is None and any(has_several) and not all(has_several):
        warnings.warn("only one corpus has several files, so sentences are dealt, not files", stacklevel=1)
    unit = checked("unit", unit or ("file" if all(has_several) else "sentence"), Unit)
    if unit == "file" and not all(has_several):
        raise ValueError("files can be the unit only where each corpus is several files of text")
    pieces: list[list[Any]] = [
        [[file] for file in each] if unit == "file" else [source] for source, each in zip(sources, files)
    ]
    parts = [_scan_each(each, settings, report) for each in pieces]
    corpus = _joined([part for side in parts for part in side], settings, report)
    ids = corpus.read(0, len(corpus))
    ends = np.flatnonzero(ids == END) + 1
    if unit == "file":
        ends = ends[np.cumsum([part.sentences for side in parts for part in side]) - 1]
    sizes = [len(side) if unit == "file" else side[0].sentences for side in parts]
    return Pool(corpus, unit, ids, np.append(0, ends), np.repeat(np.arange(len(sizes)), sizes))


def _listed(source: Source) -> Source:
    """A set of paths or the result of `Path.glob` as a list, so that its files can be counted."""
    if not isinstance(source, Iterator | Set):
        return source
    first = next(rest := iter(source), None)
    rows = itertools.chain([first], rest)
    return sorted(rows) if isinstance(first, os.PathLike) else rows


def _scan_each(pieces: list[Source], settings: Settings, report: Report) -> list[Corpus]:
    """Those of `pieces` that hold a word. Notes that begin alike are given as one."""
    plain = {name: getattr(Settings, name) for name in vars(settings) if name.startswith(_OF_THE_WHOLE)}
    parts, alike = [], defaultdict(list)
    with warnings.catch_warnings(record=True, action="always") as notes:
        for done, piece in enumerate(pieces):
            report(Progress("reading", done, len(pieces)))
            parts.append(scan(piece, settings.changed(**plain)))
    for note in notes:
        alike[tuple(str(note.message).split()[:3])].append(note.message)
    for first, *others in alike.values():
        warnings.warn(f"{first} (and {len(others):,} more like this)" if others else first, stacklevel=1)
    if not any(part.tokens for part in parts):
        raise ValueError("a corpus is empty: it holds no word")
    return [part for part in parts if part.tokens]


def _joined(parts: list[Corpus], settings: Settings, report: Report) -> Corpus:
    """The `parts` end to end, with the phrases and the vocabulary of them all. Every sentence stays."""
    if len({part.tokenizer for part in parts}) > 1:
        raise ValueError("give texts throughout or token lists throughout, so that all are read alike")
    machine.require_memory(_BYTES_PER_TOKEN * sum(map(len, parts)), "the pooled text", "give a sample of it")
    numbering = Numbering()
    tables = [np.append(numbering.number(part.words), END) for part in parts]  # END finds the last entry
    counts = np.zeros(len(numbering), np.int64)
    for part, table in zip(parts, tables):
        counts[table[:END]] += part.counts
    corpus = replace(
        parts[0],
        words=numbering.words(),
        counts=counts,
        tokens=sum(part.tokens for part in parts),
        sentences=sum(part.sentences for part in parts),
        ids=IdStream(table[block] for part, table in zip(parts, tables) for block in part.blocks()),
    )
    if settings.phrases:
        corpus = learn_phrases(corpus, settings, report)
    corpus = scan(corpus, settings)  # without the stopwords
    return corpus.select(choose_words(corpus.words, corpus.counts, settings))
