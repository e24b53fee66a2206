"""Kinds of bad input that callers tell apart. A second base is what Gensim raises, and its users catch."""


class FormatError(ValueError):
    """A file is damaged, or is not one that firth reads."""


class CutShortError(FormatError, EOFError):
    """A file of vectors ends before its header says that it does."""


class ClassifierError(FormatError, NotImplementedError):
    """A fastText file holds a supervised model."""


class TokenError(ValueError, TypeError):
    """A token is neither a string nor an integer."""
