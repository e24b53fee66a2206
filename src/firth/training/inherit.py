"""Which settings further training takes over from the model or vectors that it starts from."""

from typing import Any

from firth.formats import Embeddings
from firth.formats.checks import require_finite
from firth.settings import Settings
from firth.training.schedule import FURTHER_TRAINING, default_rate

_OF_ONE_RUN = ("column", "encoding", "device", "final_learning_rate", "threads")


def stored_settings(model: Embeddings) -> Settings:
    """The settings of a model, or as much of them as vectors alone show."""
    stored = {**(model.network.settings if model.network else {}), **_shown_by_tables(model)}
    return Settings.from_json(stored)


def inherited_settings(base: Embeddings, changes: dict[str, Any]) -> Settings:
    """Those of `base`, with `changes`. A change that its tables or its tokeniser rule out is refused."""
    require_finite(base, "the model or vectors to start from")
    stored = stored_settings(base)
    defaults = {name: getattr(Settings, name) for name in _OF_ONE_RUN}
    defaults["deterministic"] = stored.deterministic and changes.get("device", "cpu") == "cpu"
    settings = stored.changed(**defaults | changes)
    fixed = list(_shown_by_tables(base))
    if base.network:
        fixed += ["objective", "subwords"]
    if base.tokenizer:
        fixed += [name for name in changes if name.startswith("phrase")]
    for name in fixed:
        was, now = getattr(stored, name), getattr(settings, name)
        if now != was:
            raise ValueError(f"further training cannot change {name}: the model has {was!r}, not {now!r}")
    if base.tokenizer and "tokenizer" in changes:
        kind = "function" if callable(settings.tokenizer) else settings.tokenizer
        if kind != base.tokenizer.kind:
            raise ValueError(
                f"further training cannot change tokenizer: the model's is {base.tokenizer.kind!r}"
            )
    if changes.get("learning_rate") is not None:
        return settings
    return settings.changed(learning_rate=FURTHER_TRAINING * first_rate(base, settings))


def first_rate(base: Embeddings, settings: Settings) -> float:
    """The rate that `base` began with, unless that was chosen for another kind of step."""
    stored = stored_settings(base)
    same_step = (settings.architecture, settings.optimizer) == (stored.architecture, stored.optimizer)
    return (same_step and stored.learning_rate) or default_rate(settings)


def _shown_by_tables(model: Embeddings) -> dict[str, Any]:
    """The tables have the last word, so that no kernel can be led to read outside them."""
    shown: dict[str, Any] = {"dim": model.matrix.shape[1]}
    if ngrams := model.ngrams:
        shown |= {"subwords": (ngrams.shortest, ngrams.longest), "buckets": ngrams.buckets}
    elif model.network:
        shown["subwords"] = None
    if (tokenizer := model.tokenizer) and tokenizer.kind != "tokens":
        shown["lowercase"] = tokenizer.lowercase
    if (network := model.network) and network.tree:
        shown["objective"] = "hierarchical" if network.outputs is None else "hierarchical+negative"
    elif network:
        shown["objective"] = "softmax" if network.settings.get("objective") == "softmax" else "negative"
    return shown
