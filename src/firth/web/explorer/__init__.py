"""The explorer: a page of views on anyone's vectors, and the questions behind them."""

from collections.abc import Callable
from functools import lru_cache, partial
from importlib import import_module
from typing import Any

from firth.files import StrPath
from firth.formats import Embeddings
from firth.text import Key
from firth.vectors import Vectors
from firth.web.explorer import answers
from firth.web.explorer.completion import Completer
from firth.web.explorer.contextual import Encoder
from firth.web.explorer.labels import LabelledLexicon
from firth.web.explorer.overview import overview
from firth.web.page import page


def explorer(
    held: Embeddings, name: str, bert: str, index: StrPath | None = None, labels: dict[Key, str] | None = None
) -> tuple[str, dict[str, Callable[..., Any]]]:
    """The page for what a file holds, and the functions that answer it, with its `index` and `labels`."""
    vectors = Vectors.from_embeddings(held)
    if not len(vectors):
        raise ValueError(f"{name} holds no words")
    if index:
        vectors = vectors.indexed(index)
    if labels:
        vectors.lexicon = LabelledLexicon(vectors.lexicon, labels)
    completer, encoder = Completer(vectors), Encoder(bert, vectors)

    def prepare() -> dict[str, Any]:
        """The page asks for this once its first view is drawn, so that no later view pays for a start."""
        completer.complete("")
        vectors.lexicon.suggestions("")
        import_module("scipy.cluster.hierarchy")
        return {}

    questions: dict[str, Callable[..., Any]] = {
        "prepare": prepare,
        "complete": completer.complete,
        "neighbours": partial(answers.neighbours, vectors),
        "frequent": lru_cache(8)(partial(answers.frequent, vectors)),
        "neighbourhood": partial(answers.neighbourhood, vectors),
        "analogy": partial(answers.analogy, vectors),
        "senses": partial(answers.senses, vectors),
        "poles": partial(answers.poles, vectors),
        "sentences": partial(answers.sentences, vectors),
        "contextual": encoder.compare,
    }
    data = {"name": name, **overview(held, Vectors.from_embeddings(held)), "contextual": encoder.status()}
    return page("explore", data), questions
