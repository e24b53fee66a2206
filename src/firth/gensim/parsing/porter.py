"""Porter's (1980) stemmer for English, from the Snowball library."""

import re
from collections.abc import Iterable
from functools import lru_cache

from firth import extras

# Two rules that Porter added after his paper, and Gensim has: -logi becomes -log, and -bli becomes -ble.
_LATER_RULES = re.compile("(?>.*?(?:[aeiou]|[^aeiou]y)[^aeiou]).*(logi|bli)")


@lru_cache(1 << 16)
def _stem(word: str) -> str:
    from snowballstemmer import stemmer

    if len(word) <= 2:
        return word
    porter = stemmer("porter")  # one serves one thread at a time
    stem = porter.stemWord(word)
    if later := _LATER_RULES.fullmatch(stem):
        return stem[:-1] if later[1] == "logi" else porter.stemWord(f"{stem[:-1]}e")
    return stem


class PorterStemmer:
    """Cuts words to their lower-case stems."""

    def __init__(self) -> None:
        extras.require("preprocessing", "snowballstemmer")

    def stem(self, w: str) -> str:
        """The stem of the word `w`."""
        return _stem(w.lower())

    def stem_sentence(self, txt: str) -> str:
        """The text `txt` with each word stemmed."""
        return " ".join(map(self.stem, txt.split()))

    def stem_documents(self, docs: Iterable[str]) -> list[str]:
        """Each text of `docs` with its words stemmed."""
        return list(map(self.stem_sentence, docs))
