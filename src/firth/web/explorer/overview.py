"""What the explorer knows before its first question: the model's facts, and examples that suit its words."""

from math import isfinite
from typing import Any

from firth.formats import Embeddings
from firth.vectors import Vectors
from firth.vectors.display import facts, settings_in_use
from firth.web.explorer.keys import shown

_ANALOGIES = ["man king woman", "france paris italy", "good better bad", "walk walked swim", "dog dogs mouse"]
_POLES = ["money loan credit deposit cash", "river shore stream water lake"]
_SENTENCES = ["dog bites man", "man bites dog"]


def overview(held: Embeddings, vectors: Vectors) -> dict[str, Any]:
    settings, history = {}, []
    if held.network:
        from firth.training import Model

        model = Model(held)
        settings, history = settings_in_use(model.settings), [_losses(vars(e)) for e in model.history]
    return {
        "size": len(vectors),
        "facts": facts(vectors),
        "settings": settings,
        "history": history,
        "examples": _examples(vectors),
    }


def _examples(vectors: Vectors) -> dict[str, Any]:
    """English examples where the model has their words, and otherwise words of its own."""

    def knows(*texts: str) -> bool:
        return all(word in vectors for text in texts for word in text.split())

    start = min(100, len(vectors) // 10)  # past the function words
    own = [shown(vectors.words[(start + i) % len(vectors)]) for i in range(7)]
    poles = [[word for word in pole.split() if word in vectors] for pole in _POLES]
    if not (ambiguous := knows("bank") and all(poles)):
        poles = [own[1:4], own[4:]]
    return {
        "word": "guitar" if knows("guitar") else own[0],
        "analogies": [text.split() for text in _ANALOGIES if knows(text)] or [own[:3]],
        "ambiguous": "bank" if ambiguous else own[0],
        "poles": [", ".join(pole) for pole in poles],
        "sentences": _SENTENCES if knows("dog man") else [" ".join(own[:3]), " ".join(own[2::-1])],
    }


def _losses(epoch: dict[str, Any]) -> dict[str, Any]:
    """What the loss curve draws of an epoch. JSON cannot hold NaN."""
    names = "epoch", "loss", "validation_loss"
    return {name: epoch[name] for name in names if epoch[name] is not None and isfinite(epoch[name])}
