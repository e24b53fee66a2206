"""Which words a model keeps, and how often it looks at each."""

import warnings
from collections.abc import Sequence

import numpy as np

from firth.settings import TextSettings
from firth.text.phrasebook import Key

_LEAST_THRESHOLD = 5  # in a tiny corpus every word has a large share, and thinning them would leave nothing


def choose_words(
    words: Sequence[Key], counts: np.ndarray, settings: TextSettings, known: Sequence[Key] = ()
) -> list[Key]:
    """The known words, then the others that reach `min_count`, by falling count and then as given.

    Args:
        words: A corpus's distinct tokens.
        counts: How often each occurs.
        settings: `min_count` and `max_vocabulary` apply.
        known: The words of the model that training starts from.
    """
    ranked = rank_words(words, counts, settings.min_count, allow_none=len(known) > 0)
    old = set(known)
    new = [word for word in map(words.__getitem__, ranked.tolist()) if word not in old]
    room = None if settings.max_vocabulary is None else max(settings.max_vocabulary - len(known), 0)
    if len(known) and room is not None and len(new) > room:
        warnings.warn(
            f"{len(new) - room:,} new words, such as {new[room]!r:.60}, are left out, since the vocabulary "
            f"is full at max_vocabulary={settings.max_vocabulary}; raise it (--max-vocabulary) to let them "
            "join",
            stacklevel=1,
        )
    return [*known, *new[:room]]


def rank_words(
    words: Sequence[Key], counts: np.ndarray, min_count: int, allow_none: bool = False
) -> np.ndarray:
    """The ids of the `words` whose `counts` reach `min_count`, by falling count and then as given."""
    frequent = np.flatnonzero(counts >= min_count)
    if not len(frequent) and not allow_none:
        if not counts.any():
            raise ValueError("the corpus is empty: it holds no word")
        top = int(counts.argmax())
        raise ValueError(
            f"no word reaches min_count={min_count}: the most frequent, {words[top]!r:.60}, has a "
            f"count of {counts[top]}; lower min_count (--min-count) or give more text"
        )
    return frequent[np.argsort(-counts[frequent], kind="stable")]


def keep_probability(counts: np.ndarray, sample: float) -> np.ndarray:
    """The chance that subsampling keeps a token of each word, as word2vec.c computes it.

    Args:
        counts: How often each word occurs.
        sample: The threshold: a share of the corpus or, from 1 up, a count. 0 keeps every token.
    """
    counts = np.asarray(counts, np.float64)
    if sample == 0:
        return np.ones(len(counts))
    threshold = sample if sample >= 1 else max(sample * counts.sum(), _LEAST_THRESHOLD)
    ratio = threshold / np.maximum(counts, threshold)
    return np.minimum(np.sqrt(ratio) + ratio, 1)
