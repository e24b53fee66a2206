"""Each of these is firth's usual kind of error, and also the kind that a Gensim program catches."""


class NotReadyError(ValueError, RuntimeError):
    """The model lacks the vocabulary or the table that a call needs."""


class WrongKindError(ValueError, AttributeError):
    """A file holds something else than the class that was asked to load it."""


class EmptyListError(ValueError, ZeroDivisionError):
    """A mean of no vectors was asked for."""
