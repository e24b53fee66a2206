"""Gensim's `alpha` as firth's learning rate, and back. docs/gensim.md has the reasoning."""

import math
from collections.abc import Mapping
from typing import Annotated, Any

from firth.formats import Embeddings
from firth.formats.gensim_notes import SAME, shared_settings
from firth.settings import Range, Settings, checked

# CBOW's rate is raised so many times, without a tree and with one. Chosen on word similarity and analogies
# for English prose, by `python -m benchmarks.gensim_names --only alpha`.
_CBOW_GAIN = {False: 2, True: 3}
_CBOW_GOOD_RATE = {False: 0.15, True: 0.12}  # beyond which more soon does harm


def settings_of(attributes: Mapping[str, Any]) -> Settings:
    """The settings that train as a Gensim model with these attributes would."""
    settings = shared_settings(attributes)
    alpha = checked("alpha", attributes["alpha"], Annotated[float, Range(0, open_below=True)])
    last = checked("min_alpha", attributes["min_alpha"], Annotated[float, Range(0)])
    rate = _rate(alpha, settings)
    return settings.changed(learning_rate=rate, final_learning_rate=last * rate / alpha)


def stored_settings_of(attributes: Mapping[str, Any]) -> Settings:
    """For a file. A loop that lowers alpha by hand often leaves it below 0, and the model is still good."""
    spent = attributes["alpha"] <= 0 or attributes["min_alpha"] < 0
    return settings_of({**attributes, "alpha": 0.025, "min_alpha": 0} if spent else attributes)


def attributes_of(model: Embeddings) -> dict[str, Any]:
    """Gensim's view of a model that firth or fastText trained."""
    from firth.training.inherit import stored_settings

    settings = stored_settings(model)
    attributes = {theirs: getattr(settings, ours) for theirs, ours in SAME.items()}
    attributes |= {name: getattr(settings, name) for name in ("sample", "seed", "min_count")}
    if settings.learning_rate and not settings.kind.full_softmax:
        attributes["alpha"] = alpha_for(settings.learning_rate, settings)
    return attributes | {
        "sg": int(not settings.kind.cbow),
        "hs": int(settings.kind.tree),
        "negative": settings.negative if settings.kind.output_rows else 0,
        "layer1_size": settings.dim,
        "train_count": 1,
        "corpus_total_words": 0 if model.counts is None else int(model.counts.sum()),
    }


def usual_context(settings: Settings) -> int:
    """The words around a centre. Windows beyond 10 are taken to be cut short by the sentence."""
    window = min(settings.window, 10)
    return window + 1 if settings.dynamic_window else 2 * window


def _rate(alpha: float, settings: Settings) -> float:
    """The learning rate that stands for `alpha`.

    Gensim's CBOW moves each of C context rows C times as far as the true gradient would, and the output rows
    no further. Up to the scale of the two tables, that is the true gradient at √C times the rate. That is
    raised, since it is lower than is good at the usual `alpha`; past a good rate it grows as the cube root.
    """
    if not settings.kind.cbow:
        return alpha
    raised = _CBOW_GAIN[settings.kind.tree] * alpha * math.sqrt(usual_context(settings))
    return min(raised, math.cbrt(_CBOW_GOOD_RATE[settings.kind.tree] ** 2 * raised))


def alpha_for(rate: float, settings: Settings) -> float:
    """The `alpha` that stands for this learning rate."""
    if not settings.kind.cbow:
        return rate
    raised = max(rate, rate * rate * rate / _CBOW_GOOD_RATE[settings.kind.tree] ** 2)
    return raised / _CBOW_GAIN[settings.kind.tree] / math.sqrt(usual_context(settings))
