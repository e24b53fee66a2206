"""Which words a model keeps, by Gensim's limits and rules."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from firth.formats.gensim_notes import whole
from firth.gensim.utils import RULE_DISCARD, RULE_KEEP
from firth.vectors.checks import require_limit

TrimRule = Callable[[Any, int, int], int]


def least_count(counts: np.ndarray, min_count: int, max_final_vocab: int | None) -> int:
    """Words of one count stay or go together, so `max_final_vocab` is met by raising `min_count`."""
    require_limit("max_final_vocab", most := whole(max_final_vocab))
    if most is None or len(counts) <= most:
        return min_count
    return max(min_count, int(np.sort(counts)[-most - 1]) + 1)


def kept_words(
    words: list[Any], counts: np.ndarray, least: int, max_vocab_size: int | None, rule: TrimRule | None
) -> np.ndarray:
    """For each word, whether it stays."""
    require_limit("max_vocab_size", most := whole(max_vocab_size) or None)
    kept = counts >= least
    if most is not None:
        kept[(-counts).argsort(kind="stable")[most:]] = False
    if rule is None:
        return kept
    answers = np.array([rule(word, count, least) for word, count in zip(words, counts.tolist())])
    return (kept | (answers == RULE_KEEP)) & (answers != RULE_DISCARD)


def why_none_is_kept(counts: Mapping[Any, int], least: int) -> str:
    if not counts:
        return "the corpus is empty: it holds no word"
    top = max(counts, key=counts.__getitem__)
    return (
        f"no word is kept at min_count={least}: the most frequent, {top!r:.60}, has a count of "
        f"{counts[top]}; lower min_count or give more text"
    )
