"""From text to vectors with no training: counts, PPMI, truncated SVD."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from firth.counts.association import ppmi
from firth.counts.decomposition import svd
from firth.counts.pairs import count_pairs
from firth.counts.settings import FactorizeSettings
from firth.finishing import finished, with_finishing_chosen
from firth.progress import Progress, Report, reporter
from firth.signatures import signature_of
from firth.text import Corpus, Source, read_corpus
from firth.vectors import Vectors

TOLERANCE = 0.1  # settling the last few directions any further takes time and gives no better vectors


@dataclass(frozen=True)
class _FactorizeCall(FactorizeSettings):
    corpus: Source | Corpus
    settings: FactorizeSettings | None = None
    _: KW_ONLY
    progress: bool | Report = False


@signature_of(_FactorizeCall)
def factorize(
    corpus: Source | Corpus,
    settings: FactorizeSettings | None = None,
    *,
    progress: bool | Report = False,
    **changes: Any,
) -> Vectors:
    """Word vectors U·Σ^p from the truncated SVD of the corpus's PPMI matrix.

    Args:
        corpus: A path, a list of Paths, or any iterable of texts or of token lists.
        settings: All the settings in one record. Those given by name replace its own.
        progress: True shows progress on standard error; a function receives it.
    """
    settings = (settings or FactorizeSettings()).changed(**changes)
    threads = settings.threads
    with reporter(progress) as report:
        text = read_corpus(corpus, settings, report=report)
        matrix = count_pairs(text, settings, report)
        report(Progress("PPMI", 0, 1, f"{matrix.nnz:,} cells"))
        matrix = ppmi(matrix, settings.smoothing, settings.shift, threads=threads)
        if not matrix.nnz:
            raise ValueError(f"no pair's PMI is above log {settings.shift:g}; lower shift (--shift)")
        matrix.data = matrix.data.astype(np.float32)  # the SVD waits on memory
        parts = svd(
            matrix, settings.dim, tolerance=TOLERANCE, seed=settings.seed, threads=threads, progress=report
        )
    power = _best_power(settings.dim, len(text.words)) if settings.power is None else settings.power
    finishing = with_finishing_chosen(settings, text.counts, text.tokenizer)
    vectors = finished(text.words, text.counts, parts.vectors(power), finishing)
    return Vectors(text.words, vectors, counts=text.counts, tokenizer=text.tokenizer)


def _best_power(dim: int, words: int) -> float:
    """A low power scores best on large vocabularies. But as `dim` nears V, U's rows turn orthogonal."""
    return 0.25 if words >= 200 * dim else 0.5
