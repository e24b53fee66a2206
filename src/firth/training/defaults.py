"""The settings that follow from the corpus. docs/training.md has the rules and their measurements."""

import math

import numpy as np

from firth.finishing import with_finishing_chosen
from firth.settings import Settings
from firth.text import Holds, Tokenizer
from firth.text.subsampling import default_sample
from firth.training.schedule import default_rate
from firth.training.walk_defaults import with_walk_defaults

BY_SIZE = ("epochs", "sample", "weight_decay")

_FEWEST_EPOCHS, _MOST_EPOCHS = 5, 50


def with_defaults_chosen(
    settings: Settings, counts: np.ndarray, tokenizer: Tokenizer | None, holds: Holds = "text"
) -> Settings:
    """`settings`, with a value for each that was left open, for a corpus whose words have these counts."""
    if holds == "walks":
        settings = with_walk_defaults(settings, counts)
    tokens = max(int(counts.sum()), 1)
    # Subwords learn the same in half the epochs, since words share their n-grams.
    usual = min(47_000 / math.sqrt(tokens), _MOST_EPOCHS) / (2 if settings.subwords else 1)
    usual = round(max(usual, _FEWEST_EPOCHS))
    # The epochs of full softmax cost hundreds of times as much.
    epochs = settings.epochs or (_FEWEST_EPOCHS if settings.kind.full_softmax else usual)
    # Full decay would flatten words that are all seen seldom, and hold back a run that is cut short.
    evidence = min(max(tokens / len(counts) - 1, 0) / 30, 1)
    decay = settings.kind.weight_decay * evidence * min(epochs / usual, 1)
    sample = default_sample(counts, 3e-4 if settings.subwords else 1e-4)
    # Over a long run at the full rate, each word's own row takes over from its n-grams.
    rate = default_rate(settings) / (2 if settings.subwords and settings.epochs is None else 1)
    chosen = {
        "epochs": epochs,
        "sample": float(f"{sample:.2g}"),
        "weight_decay": float(f"{decay:.2g}"),
        "learning_rate": rate,
    }
    left_open = {name: value for name, value in chosen.items() if getattr(settings, name) is None}
    if settings.subwords:
        return settings.changed(**left_open, centre=False, spelling=0)
    return with_finishing_chosen(settings.changed(**left_open), counts, tokenizer)


def summary(settings: Settings) -> str:
    """The settings that may have been chosen, as a user would give them."""
    unusual = [name for name in ("window", "negative") if getattr(settings, name) != getattr(Settings, name)]
    return ", ".join(
        f"{name}={getattr(settings, name)}" for name in (*BY_SIZE, "centre", "spelling", *unusual)
    )
