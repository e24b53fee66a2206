"""What no window learns of ordered items: how fast the past fades, and how often items return."""

from dataclasses import replace

import numpy as np

from firth.formats import Embeddings
from firth.settings import Settings
from firth.text import END, Corpus
from firth.training.recommending import AGES, Habits, Recommender, by_age, recommender_of

_SAMPLE = 1 << 20  # ids
_FASTEST, _SLOWEST = 0.2, 0.9  # fading
# Each trial costs a prediction, so a small log or a large catalogue gets fewer.
_MOST_TRIALS, _IDS_PER_TRIAL, _MOST_CHANCES = 2000, 200, 1 << 23
_LONGEST_PAST = 200
_PRIOR = 5  # made-up cases that draw an estimate towards the default, where real ones are few
_MOST_RETURN = 4


def keep_habits(model: Embeddings, settings: Settings, corpus: Corpus) -> None:
    """Measure them at the start of the `corpus` that a `model` was trained on, and record them in it."""
    assert model.network
    fading = fading_of(corpus)
    returns = _returns(_sample(corpus), replace(recommender_of(model, settings), habits=Habits(fading)))
    model.network.state["habits"] = {"fading": fading, "returns": list(returns)}


def _sample(corpus: Corpus) -> np.ndarray:
    """A cluster's ids are not on this machine, so its habits stay the defaults."""
    return corpus.read(0, _SAMPLE) if len(corpus.ids) else np.empty(0, np.int32)


def fading_of(corpus: Corpus) -> float:
    """How often pairs that stand two apart recur, over how often pairs of neighbours do."""
    near, far = (_recurrence(_sample(corpus), distance) for distance in (1, 2))
    return round(min(max(far / near, _FASTEST), _SLOWEST), 2) if near and far else Habits.fading


def _recurrence(ids: np.ndarray, distance: int) -> float:
    """The chance that two pairs of different items at that distance are the same pair."""
    groups, first, second = np.cumsum(ids == END), ids[:-distance], ids[distance:]
    is_pair = (groups[:-distance] == groups[distance:]) & (first != END) & (first != second)
    _, counts = np.unique(first[is_pair].astype(np.int64) << 32 | second[is_pair], return_counts=True)
    return float(counts @ (counts - 1) / max(counts.sum(), 1) ** 2)


def _returns(ids: np.ndarray, recommender: Recommender) -> tuple[float, ...]:
    """For each span of ages, how often such an item came next, over how often the model expected it to."""
    places = np.flatnonzero((ids[:-1] != END) & (ids[1:] != END)) + 1
    trials = min(_MOST_TRIALS, len(places) // _IDS_PER_TRIAL, _MOST_CHANCES // len(recommender.counts))
    if not trials:
        return Habits.returns
    places = np.random.default_rng(0).choice(places, trials, replace=False)
    starts = np.append(0, np.flatnonzero(ids == END) + 1)
    firsts = np.maximum(starts[starts.searchsorted(places, side="right") - 1], places - _LONGEST_PAST)
    pasts = [ids[first:place].tolist() for first, place in zip(firsts, places)]
    seen, expected = np.full((2, len(AGES)), _PRIOR, float)
    for past, chances, actual in zip(pasts, recommender.mixtures(pasts, [True] * trials), ids[places]):
        rows, spans = by_age(past)
        np.add.at(seen, spans, rows == actual)
        np.add.at(expected, spans, chances[rows])
    return tuple((seen / expected).clip(1 / _MOST_RETURN, _MOST_RETURN).round(1).tolist())
