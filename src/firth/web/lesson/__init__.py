"""The lesson: every number that it shows, from the reference back end and `firth.counts`."""

import itertools
from collections.abc import Callable
from typing import Any, get_args

from firth.backends.optimizers import OPTIMIZERS
from firth.web.lesson import counting, network, training
from firth.web.lesson.sentence import Sentence
from firth.web.page import page


def numbers(sentence: str) -> dict[str, Any]:
    """All that depends on the sentence, but for the training runs."""
    text = Sentence.read(sentence)
    return {
        "sentence": sentence,
        **counting.tokens(text),
        "tfidf": counting.documents(text),
        "counts": counting.cooccurrences(text),
        "network": network.steps(text),
        "transforms": training.transforms(text),
        "limits": network.limits(text),
    }


def lesson(sentence: str) -> tuple[str, dict[str, Callable[..., Any]]]:
    """The page as a server gives it, and the functions that answer it."""
    return page("explain", _data(sentence)), {"numbers": numbers, "run": training.run}


def standalone(sentence: str) -> str:
    """The page as a file, which holds every training run that its reader could ask for."""
    data = _data(sentence)
    choices = itertools.product(get_args(training.Text), OPTIMIZERS, get_args(training.Batch))
    runs = {" ".join(choice): training.run(sentence, *choice) for choice in choices}
    return page("explain", data | {"runs": runs})


def _data(sentence: str) -> dict[str, Any]:
    return {
        "numbers": numbers(sentence),
        "blanks": counting.blanks(),
        "costs": network.costs(),
        "optimizers": list(OPTIMIZERS),
        "batches": get_args(training.Batch),
        "epochs": training.EPOCHS,
    }
