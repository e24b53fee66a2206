"""How often a word's neighbours recur when the corpus is resampled (Antoniak and Mimno 2018)."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from firth.findings.pool import Unit, read_pool, repeatable
from firth.progress import Progress, Report, reporter
from firth.settings import Settings
from firth.signatures import signature_of
from firth.text import Key, Source
from firth.training import train
from firth.training.defaults import with_defaults_chosen
from firth.vectors.checks import require_count, require_limit
from firth.vectors.lexicon import Lexicon
from firth.vectors.table import as_list

_FEWEST_RUNS, _MOST_RUNS = 5, 20
_TOKENS_IN_ALL = 2e9  # over all the epochs of all the runs: a few minutes on two cores


@dataclass(frozen=True)
class Neighbour:
    """A word that was among another's nearest in some of the runs."""

    word: Key
    share: float  # of the runs
    cosine: float  # the mean over those runs


@dataclass(frozen=True)
class _StableCall(Settings):
    corpus: Source
    words: Key | Iterable[Key]
    k: int = 10
    _: KW_ONLY
    runs: int | None = None
    unit: Unit | None = None
    progress: bool | Report = False


@signature_of(_StableCall)
def stable_neighbours(
    corpus: Source,
    words: Key | Iterable[Key],
    k: int = 10,
    *,
    runs: int | None = None,
    unit: Unit | None = None,
    progress: bool | Report = False,
    **settings: Any,
) -> dict[Key, list[Neighbour]]:
    """For each word, all that were ever among its `k` nearest, the most often seen first.

    Args:
        corpus: A path, a list of Paths, or any iterable of texts or of token lists.
        words: One word, or several.
        k: How many neighbours count in each run.
        runs: How many models to train. By default 20, and down to 5 for a large corpus.
        unit: What is drawn, with replacement. By default "file" if there are several, and else "sentence".
        progress: True shows progress on standard error; a function receives it.
    """
    require_count("k", k)
    require_limit("runs", runs, 2)
    require_count("the number of words", len(asked := as_list(words)))
    chosen = repeatable(settings)
    rng = np.random.default_rng(chosen.seed)
    with reporter(progress) as report:
        pool = read_pool([corpus], unit, chosen, report)
        text, lexicon = pool.corpus, Lexicon(pool.corpus.words, pool.corpus.tokenizer)
        keys = {word: lexicon.typed(str(word)) for word in asked}
        for key in keys.values():
            if lexicon.row(key) < 0:
                raise lexicon.unknown(key)
        epochs = with_defaults_chosen(chosen, text.counts, text.tokenizer, text.holds).epochs or 1
        runs = runs or min(max(int(_TOKENS_IN_ALL / (epochs * text.tokens)), _FEWEST_RUNS), _MOST_RUNS)
        cosines: dict[Key, dict[Key, list[float]]] = {word: defaultdict(list) for word in asked}
        for run in range(runs):
            report(Progress("training", run, runs, f"run {run + 1}/{runs}"))
            drawn = pool.take(rng.integers(len(pool), size=len(pool)))
            vectors = train(drawn, **vars(chosen.changed(seed=rng.integers(2**32)))).vectors
            for word, found in zip(keys, vectors.similar(list(keys.values()), k, missing="skip")):
                for neighbour, cosine in found:
                    cosines[word][neighbour].append(cosine)
        report(Progress("training", runs, runs, f"{runs} runs on {len(pool):,} {pool.unit}s"))
    return {word: _ranked(seen, runs) for word, seen in cosines.items()}


def _ranked(cosines: dict[Key, list[float]], runs: int) -> list[Neighbour]:
    found = (Neighbour(word, len(seen) / runs, sum(seen) / len(seen)) for word, seen in cosines.items())
    return sorted(found, key=lambda neighbour: (-neighbour.share, -neighbour.cosine))
