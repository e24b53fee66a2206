"""The settings and counts that further training takes over from the model or vectors it starts from."""

import dataclasses
from typing import Any, get_args

import numpy as np

from firth.formats import Embeddings
from firth.formats.checks import require_finite
from firth.settings import TEXTBOOK, Settings
from firth.text import Holds, Tokenizer
from firth.text.tokenizer import all_lower_case
from firth.training.defaults import BY_SIZE
from firth.training.schedule import FURTHER_TRAINING, default_rate

_OF_ONE_RUN = (
    "column",
    "group",
    "order",
    "quoting",
    "encoding",
    "unwrap",
    "device",
    "final_learning_rate",
    "threads",
)


def stored_settings(model: Embeddings) -> Settings:
    """The settings of a model, or as much of them as vectors alone show."""
    stated = model.network.settings if model.network else {"shuffle": True}
    return Settings.from_json(TEXTBOOK | stated | _shown_by_tables(model))


def inherited_settings(base: Embeddings, changes: dict[str, Any]) -> Settings:
    """Those of `base`, with `changes`. A change that its tables or its tokeniser rule out is refused."""
    require_finite(base, "the model or vectors to start from")
    stored = stored_settings(base)
    defaults = {name: getattr(Settings, name) for name in (*_OF_ONE_RUN, *chosen_settings(base))}
    defaults["deterministic"] = stored.deterministic and changes.get("device", "cpu") == "cpu"
    if stored.ordered or changes.get("group") is not None:  # only a model of sets reads lists as sets
        defaults["ordered"] = None
    if base.tokenizer is None:
        defaults["lowercase"] = all_lower_case(base.keys)
    settings = stored.changed(**defaults | changes)
    fixed = list(_shown_by_tables(base))
    if base.network:
        fixed += ["objective", "subwords"]
    if base.tokenizer:
        fixed += [name for name in changes if name.startswith(("phrase", "stopwords"))]
    for name in fixed:
        was, now = getattr(stored, name), getattr(settings, name)
        if now != was:
            raise ValueError(
                f"further training cannot change {name}: the model has {was!r:.80}, not {now!r:.80}"
            )
    if base.tokenizer and "tokenizer" in changes:
        own, asked = base.tokenizer, Tokenizer.of(settings)
        if asked.kind != own.kind or asked.version < own.version:
            raise ValueError(f"further training cannot change tokenizer: the model's is {own.kind!r}")
    if changes.get("learning_rate") is not None:
        return settings
    return settings.changed(learning_rate=FURTHER_TRAINING * first_rate(base, settings))


def chosen_settings(model: Embeddings) -> list[str]:
    """The names of those that followed from the corpus's size. Further training chooses them again."""
    chosen = model.network.state.get("chosen") if model.network else None
    return [name for name in BY_SIZE if isinstance(chosen, list) and name in chosen]


def trained_on(model: Embeddings) -> Holds:
    """What the corpus of the model's last run held."""
    holds: Any = model.network.state.get("holds") if model.network else None
    if holds in get_args(Holds):
        return holds
    return "tokens" if model.tokenizer and model.tokenizer.kind == "tokens" else "text"


def first_rate(base: Embeddings, settings: Settings) -> float:
    """The rate that `base` began with, unless that was chosen for another kind of step."""
    stored = stored_settings(base)
    same_step = (settings.architecture, settings.optimizer) == (stored.architecture, stored.optimizer)
    return (same_step and stored.learning_rate) or default_rate(settings)


def observed_counts(model: Embeddings) -> np.ndarray | None:
    """How often the model met each word, without what `with_implied_counts` added."""
    observed = model.network.arrays.get("observed_counts") if model.network else None
    if observed is None:
        return model.counts
    if observed.shape != (len(model.keys),) or observed.dtype != np.int64 or observed.min(initial=0) < 0:
        raise ValueError("the model is damaged: its observed counts do not fit its words")
    return observed


def with_implied_counts(model: Embeddings, base: Embeddings) -> Embeddings:
    """`model`, in which the words of a `base` that came without counts have those that their ranks imply.

    Weights such as SIF need them. Subsampling and negatives must follow the text, so its counts are kept too.
    """
    assert model.network and model.counts is not None
    if base.counts is None or not base.counts.any():
        implied = _zipf_counts(len(base.keys), model.counts.sum())
    else:
        implied = base.counts - observed_counts(base)
    if not implied.any():
        return model
    network = dataclasses.replace(model.network, arrays={"observed_counts": model.counts})
    counts = model.counts + np.pad(implied, (0, len(model.keys) - len(implied)))
    return dataclasses.replace(model, counts=counts, network=network)


def _zipf_counts(words: int, tokens: int) -> np.ndarray:
    """Counts in proportion to 1 / rank. They sum to at least `tokens`, and all reach the usual min_count."""
    ranks = np.arange(1, words + 1)
    first = max(Settings.min_count * words, tokens / max((1 / ranks).sum(), 1))
    return np.ceil(first / ranks).astype(np.int64)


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
