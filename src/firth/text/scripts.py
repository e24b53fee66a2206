"""Noticing a script that puts no spaces between its words."""

import warnings
from collections.abc import Sequence

import numpy as np
import regex

from firth.text.phrasebook import Key
from firth.text.tokenizer import Tokenizer

# What `words` makes of such text: a token of each character, or of a run that is longer than words are.
_UNSEGMENTED = regex.compile(r"[\p{Han}\p{Hiragana}]\p{M}*|\p{Line_Break=Complex_Context}{15,}")
_SAMPLE = 1000  # tokens
_NOTABLE_SHARE = 0.1


def note_unsegmented(words: Sequence[Key], counts: np.ndarray, tokenizer: Tokenizer) -> None:
    """Warn if much of a text is Chinese, Japanese or Thai that was not split into words.

    Args:
        words: The text's distinct tokens.
        counts: How often each occurs.
        tokenizer: What split the text.
    """
    if tokenizer.kind != "words" or not (total := counts.sum()):
        return
    sample = counts.cumsum().searchsorted(np.arange(_SAMPLE) * total // _SAMPLE, side="right")
    share = np.mean([bool(_UNSEGMENTED.fullmatch(str(words[word]))) for word in sample])
    if share >= _NOTABLE_SHARE:
        warnings.warn(
            f"about {share:.0%} of the tokens are single characters of Chinese or Japanese, or whole clauses "
            "of a script such as Thai, and not words. Pass a segmenter as tokenizer=, such as jieba.lcut; "
            'if spaces part the words already, pass tokenizer="spaces" (--tokenizer spaces)',
            stacklevel=1,
        )
