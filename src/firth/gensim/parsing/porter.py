"""Porter's (1980) stemmer for English, from the Snowball library."""

from collections.abc import Iterable
from functools import lru_cache

from firth import extras


@lru_cache(1 << 16)
def _stem(word: str) -> str:
    from snowballstemmer import stemmer

    return word if len(word) <= 2 else stemmer("porter").stemWord(word)  # a stemmer serves one thread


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
