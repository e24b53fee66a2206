"""Filters for English text, with a stop list and a stemmer. They need the extra `preprocessing`."""

from firth.gensim.parsing.porter import PorterStemmer
from firth.gensim.parsing.preprocessing import (
    preprocess_documents,
    preprocess_string,
    remove_stopwords,
    split_alphanum,
    stem_text,
    strip_multiple_whitespaces,
    strip_non_alphanum,
    strip_numeric,
    strip_punctuation,
    strip_short,
    strip_tags,
)

__all__ = [
    "PorterStemmer",
    "preprocess_documents",
    "preprocess_string",
    "remove_stopwords",
    "split_alphanum",
    "stem_text",
    "strip_multiple_whitespaces",
    "strip_non_alphanum",
    "strip_numeric",
    "strip_punctuation",
    "strip_short",
    "strip_tags",
]
