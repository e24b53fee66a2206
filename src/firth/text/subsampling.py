"""How much to thin out frequent words where the user has not said."""

import numpy as np

# English text of a million tokens has a perplexity of 1,300, and even one of 25,000 tokens has 180.
_FEW_SYMBOLS = 128


def default_sample(counts: np.ndarray, share: float) -> float:
    """The `sample` for words with these counts: `share`, but at least that of an average word.

    It is 0 for a corpus of few symbols, where windows would close over the gaps and join symbols that stood
    far apart. Perplexity tells such a corpus even if many rare symbols are strewn among the few.
    """
    shares = counts[counts > 0] / counts.sum()
    perplexity = np.exp(-shares @ np.log(shares))
    return 0.0 if perplexity < _FEW_SYMBOLS else max(share, 1 / len(shares))
