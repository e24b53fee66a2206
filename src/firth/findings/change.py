"""Which words two corpora use differently, beyond what chance would give. docs/change.md has the method."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

import numpy as np
from scipy.stats import false_discovery_control

from firth.findings.contexts import Contexts
from firth.findings.dealing import chance_distance, permutation_tests
from firth.findings.pool import Pool, Unit, read_pool, repeatable
from firth.progress import Report, reporter
from firth.settings import Range, Settings, checked
from firth.signatures import signature_of
from firth.text import END, Key, Source
from firth.training import train
from firth.vectors import Vectors
from firth.vectors.alignment import neighbours_of
from firth.vectors.checks import require_count
from firth.vectors.table import as_list

FDR, AT_LEAST = 0.05, 20


@dataclass(frozen=True)
class WordChange:
    """How differently two corpora use one word, and whether chance would explain it."""

    word: Key
    counts: tuple[int, int]  # how often it occurs in each corpus
    distance: float  # between its mean contexts, where two unrelated words are about 1 apart
    chance: float  # the mean distance when its uses are dealt at random
    p: float
    q: float  # the lowest false discovery rate at which it is significant
    significant: bool
    first: tuple[Key, ...]  # its neighbours in each corpus
    second: tuple[Key, ...]


class Changes(list[WordChange]):
    """Every word that was tested: the significant ones first, and then by distance beyond chance."""

    unit: Unit  # what was dealt
    first: Vectors  # the words as each corpus uses them, in one space
    second: Vectors


@dataclass(frozen=True)
class _ChangesCall(Settings):
    first: Source
    second: Source
    _: KW_ONLY
    words: Iterable[Key] | None = None
    fdr: float = FDR
    unit: Unit | None = None
    at_least: int = AT_LEAST
    neighbours: int = 5
    progress: bool | Report = False


@signature_of(_ChangesCall)
def changes(
    first: Source,
    second: Source,
    *,
    words: Iterable[Key] | None = None,
    fdr: float = FDR,
    unit: Unit | None = None,
    at_least: int = AT_LEAST,
    neighbours: int = 5,
    progress: bool | Report = False,
    **settings: Any,
) -> Changes:
    """Test each word for a difference in use, against the same text dealt at random into two parts.

    Args:
        first: A path, a list of Paths, or any iterable of texts or of token lists.
        second: The corpus to compare it with.
        words: Test only these.
        fdr: The false discovery rate: the share of the significant words that may be so by chance.
        unit: What is dealt. By default "file" if both corpora have several, and else "sentence".
        at_least: Test the words that occur this often in each corpus.
        neighbours: How many of each word's neighbours to give, from each corpus.
        progress: True shows progress on standard error; a function receives it.
    """
    checked("fdr", fdr, Annotated[float, Range(0.001, 1)])
    require_count("at_least", at_least)
    require_count("neighbours", neighbours)
    chosen = repeatable(settings)
    with reporter(progress) as report:
        pool = read_pool([first, second], unit, chosen, report)
        counts = _counts(pool)
        # In random order, so that nothing in the model tells which corpus a unit came from.
        shuffled = pool.take(np.random.default_rng(chosen.seed).permutation(len(pool)))
        model = train(shuffled, progress=report, **vars(chosen))
        vectors, contexts = model.vectors, Contexts(pool, model.vectors, model.settings)
        means, holders = contexts.mean_uses(counts.max(axis=0) >= at_least)
        is_common = (counts >= at_least) & (holders > 1)
        rows = _tested(vectors, is_common[0] & is_common[1], words, pool, at_least)
        _note_few_units(pool, len(rows), fdr)
        p = permutation_tests(contexts.of, rows, fdr, chosen.seed, report)
    q = false_discovery_control(p)
    unrelated = 2 * means[is_common].var(axis=0).sum() or 1  # the mean squared distance between two words
    distances = np.square(means[0, rows] - means[1, rows]).sum(axis=1) / unrelated
    chance = np.array([chance_distance(*contexts.of(row)) for row in rows]) / unrelated
    sides = _in_one_space(vectors, means, counts, is_common)
    keys = [vectors.words[row] for row in rows]
    near = (neighbours_of(side, keys, neighbours) for side in sides)
    numbers = (column.tolist() for column in (distances, chance, p, q, q <= fdr))
    records = map(WordChange, keys, zip(*counts[:, rows].tolist()), *numbers, *near)
    found = Changes(sorted(records, key=lambda word: (not word.significant, word.chance - word.distance)))
    found.unit, (found.first, found.second) = pool.unit, sides
    return found


def _counts(pool: Pool) -> np.ndarray:
    """(2, V): how often each word occurs in each corpus."""
    halves = np.split(pool.ids, [pool.bounds[np.count_nonzero(pool.origins == 0)]])
    return np.array([np.bincount(ids[ids != END], minlength=len(pool.corpus.words)) for ids in halves])


def _tested(
    vectors: Vectors, is_common: np.ndarray, words: Iterable[Key] | None, pool: Pool, at_least: int
) -> np.ndarray:
    """The rows of the words to test."""
    rule = f"{at_least} times (at_least, --at-least), in two {pool.unit}s or more, in each corpus"
    if words is None:
        if not is_common.any():
            raise ValueError(f"no word occurs {rule}")
        return np.flatnonzero(is_common)
    require_count("the number of words", len(words := as_list(words)))
    rows = np.unique([vectors.index(vectors.lexicon.typed(str(word))) for word in words])
    if rare := [vectors.words[row] for row in rows if not is_common[row]]:
        raise ValueError(f"a word must occur {rule}, unlike {', '.join(map(repr, rare))}")
    return rows


def _note_few_units(pool: Pool, tests: int, fdr: float) -> None:
    m, n = np.bincount(pool.origins).clip(max=100_000).tolist()
    least = (2 if m == n else 1) / math.comb(m + n, min(m, n, 50))
    if least > fdr / tests:
        warnings.warn(
            f"with {m} and {n} {pool.unit}s no p-value can be below {least:.2g}, so real changes may be "
            "missed. If files are only arbitrary parts of a corpus, pass --unit sentence (unit='sentence')",
            stacklevel=1,
        )


def _in_one_space(
    vectors: Vectors, means: np.ndarray, counts: np.ndarray, is_common: np.ndarray
) -> list[Vectors]:
    """Each corpus's common words, by the linear map that best takes mean contexts to the trained vectors."""
    sides, rows = is_common.nonzero()
    mapping = np.linalg.lstsq(means[sides, rows], vectors.normalized()[rows])[0]
    return [
        Vectors(
            [vectors.words[row] for row in np.flatnonzero(kept).tolist()],
            mean[kept] @ mapping,
            counts=count[kept],
            tokenizer=vectors.tokenizer,
        )
        for mean, count, kept in zip(means, counts, is_common)
    ]
