"""Gensim's filters for text. Each takes a text `s`, as a string or UTF-8 bytes, and returns a string."""

import re
import string
from collections.abc import Callable, Collection, Iterable

from firth import extras
from firth.gensim.parsing.porter import PorterStemmer
from firth.gensim.utils import to_unicode

extras.require("preprocessing", "sklearn", "snowballstemmer")

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS  # noqa: E402

Text = str | bytes
STOPWORDS: frozenset[str] = ENGLISH_STOP_WORDS
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]+")
_STEMMER = PorterStemmer()


def remove_stopword_tokens(tokens: Iterable[str], stopwords: Collection[str] | None = None) -> list[str]:
    """The `tokens` that are not among `stopwords`, by default `STOPWORDS`."""
    stopwords = STOPWORDS if stopwords is None else stopwords
    return [token for token in tokens if token not in stopwords]


def remove_stopwords(s: Text, stopwords: Collection[str] | None = None) -> str:
    """`s` without `stopwords`, by default `STOPWORDS`."""
    return " ".join(remove_stopword_tokens(to_unicode(s).split(), stopwords))


def remove_short_tokens(tokens: Iterable[str], minsize: int = 3) -> list[str]:
    """The `tokens` of at least `minsize` characters."""
    return [token for token in tokens if len(token) >= minsize]


def strip_short(s: Text, minsize: int = 3) -> str:
    """`s` without the words of under `minsize` characters."""
    return " ".join(remove_short_tokens(to_unicode(s).split(), minsize))


def strip_punctuation(s: Text) -> str:
    """`s` with a space for each run of ASCII punctuation."""
    return _PUNCTUATION.sub(" ", to_unicode(s))


def strip_tags(s: Text) -> str:
    """`s` without whatever stands in angle brackets."""
    body, last, rest = to_unicode(s).rpartition(">")  # or each "<" after the last ">" would scan to the end
    return re.sub("<[^>]+>", "", body + last) + rest


def strip_numeric(s: Text) -> str:
    """`s` without the digits 0 to 9."""
    return re.sub("[0-9]+", "", to_unicode(s))


def strip_non_alphanum(s: Text) -> str:
    """`s` with a space for each character other than letters, digits and the underscore."""
    return re.sub(r"\W", " ", to_unicode(s))


def strip_multiple_whitespaces(s: Text) -> str:
    """`s` with one space for each run of white space."""
    return re.sub(r"\s+", " ", to_unicode(s))


def split_alphanum(s: Text) -> str:
    """`s` with a space wherever a digit meets a letter from a to z."""
    return re.sub("(?<=[a-z])(?=[0-9])|(?<=[0-9])(?=[a-z])", " ", to_unicode(s))


def lower_to_unicode(text: Text, encoding: str = "utf8", errors: str = "strict") -> str:
    """The `text` in lower case. `encoding` and `errors` are those of `bytes.decode`."""
    return to_unicode(text, encoding, errors).lower()


def stem_text(text: Text) -> str:
    """The `text` with each word cut to its lower-case stem."""
    return _STEMMER.stem_sentence(to_unicode(text))


stem = stem_text
DEFAULT_FILTERS: list[Callable[[str], str]] = [
    str.lower,
    strip_tags,
    strip_punctuation,
    strip_multiple_whitespaces,
    strip_numeric,
    remove_stopwords,
    strip_short,
    stem_text,
]


def preprocess_string(s: Text, filters: Iterable[Callable[[str], str]] = DEFAULT_FILTERS) -> list[str]:
    """The words of `s`, after each of `filters` in turn."""
    text = to_unicode(s)
    for step in filters:
        text = step(text)
    return text.split()


def preprocess_documents(docs: Iterable[Text]) -> list[list[str]]:
    """The words of each text of `docs`, after `DEFAULT_FILTERS`."""
    return [preprocess_string(text) for text in docs]
