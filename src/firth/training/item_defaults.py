"""The settings that suit items. docs/recommend.md has the rules and their measurements."""

import re
from collections.abc import Collection

import numpy as np

from firth.settings import Settings
from firth.text import Corpus
from firth.training.defaults import with_defaults_chosen
from firth.training.habits import fading_of

_NARROWEST, _WIDEST = 3, 8  # where there is an order: the slower the past fades, the wider the window
_WINDOW_IN_A_SET = 1  # in a wider one, an item of a large set would have more contexts than one of a pair
_NEGATIVES = 15
_ID = re.compile(r"^-?\d+$|\d{3}")  # 7, 85123A and sku-104, but not h2o or mp3
_COMMONEST = 10_000  # tokens that tell ids from words


def holds_items(corpus: Corpus) -> bool:
    """Whether it is a log, or sets, or most of its tokens are ids."""
    if corpus.holds == "walks":
        return False
    if corpus.holds == "log" or not corpus.ordered:
        return True
    rows = np.argsort(-corpus.counts, kind="stable")[:_COMMONEST]
    are_ids = [bool(_ID.search(str(corpus.words[row]))) for row in rows.tolist()]
    return bool(np.average(are_ids, weights=corpus.counts[rows]) > 0.5)


def with_item_defaults(settings: Settings, corpus: Corpus, given: Collection[str]) -> Settings:
    """`settings`, with values for those that were left open, and a window and negatives unless `given`."""
    if "window" not in given:
        window = max(round(_WIDEST * fading_of(corpus)), _NARROWEST) if corpus.ordered else _WINDOW_IN_A_SET
        settings = settings.changed(window=window)
    if "negative" not in given:
        settings = settings.changed(negative=_NEGATIVES)
    # The decay of text is for its window. It must keep up with the number of contexts.
    decay = with_defaults_chosen(settings, corpus.counts, corpus.tokenizer).weight_decay or 0
    decay *= (min(settings.window, _WIDEST) + 1) / (Settings.window + 1)
    rate = settings.kind.learning_rate
    chosen = {
        "sample": 0,  # thinning out best sellers would make the model expect them too seldom
        "weight_decay": float(f"{decay:.2g}"),
        "learning_rate": rate and rate / 2,
        "spelling": 0,
    }
    return settings.changed(**{name: chosen[name] for name in chosen if getattr(settings, name) is None})
