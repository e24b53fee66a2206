"""How well models recommend on a held-out log, beside two baselines that need no training."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from firth.counts.pairs import count_pairs
from firth.counts.settings import CountSettings
from firth.progress import silent
from firth.text import END, Corpus, Key
from firth.training.habits import fading_of
from firth.training.recommending import Habits, Mix, Recommender
from firth.vectors.lexicon import Lexicon
from firth.vectors.scores import accuracy_interval


class Question(NamedTuple):
    """One group of a log, cut in two."""

    given: list[Key]
    hidden: set[Key]


@dataclass(frozen=True)
class LogScore:
    """How one recommender did. A hidden item that it does not know is a miss."""

    name: str
    hit_rate: float  # the share of the questions in which a hidden item was recommended
    low: float  # its 95% confidence interval
    high: float
    ndcg: float
    coverage: float  # the share of the hidden items that it knows
    catalogue: float  # the share of its items that it ever recommended
    questions: int


def questions_of(groups: Iterable[list[Key]], ordered: bool, repeats: bool) -> list[Question]:
    """Hide the last item of each sequence, or a random half of each set.

    Without `repeats`, what is given cannot be recommended, and so is not asked for.
    """
    random, questions = np.random.default_rng(0), []
    for group in groups:
        if ordered:
            given, hidden = group[:-1], set(group[-1:])
        else:
            items = list(dict.fromkeys(group))
            items = [items[place] for place in random.permutation(len(items))]
            given, hidden = items[: len(items) // 2], set(items[len(items) // 2 :])
        questions.append(Question(given, hidden if repeats else hidden.difference(given)))
    return questions


def answerable(questions: list[Question], most: int) -> list[Question]:
    """Those that give something and hide something: a random choice of them, if there are over `most`."""
    whole = [question for question in questions if question.given and question.hidden]
    if not whole:
        raise ValueError("no group of the held-out log has an item to give and a different one to hide")
    return [whole[place] for place in np.sort(np.random.default_rng(0).permutation(len(whole))[:most])]


def baselines(log: Corpus) -> dict[str, Recommender]:
    """The most popular items of a `log`, and the mixture of its plain counts of what goes with what."""
    mixes: dict[str, Mix] = {
        "counts": _mix_windows(log) if log.ordered else _mix_sets(log),
        "popularity": lambda shares: np.zeros(shares.shape, np.float32),
    }
    lexicon = Lexicon(log.words, log.tokenizer)
    habits = Habits(fading_of(log))
    return {name: Recommender(lexicon, log.counts, log.ordered, mix, habits) for name, mix in mixes.items()}


def _mix_windows(log: Corpus) -> Mix:
    if log.tokens == log.sentences:  # no item has a neighbour
        return _mix_sets(log)
    following = _rows_summing_to_one(count_pairs(log, CountSettings(dynamic_window=True), silent))
    return lambda shares: (shares @ following).toarray()


def _mix_sets(log: Corpus) -> Mix:
    """From items to the sets that hold them, and back. The pairs of a large set would not fit in memory."""
    ids = log.read(0, len(log))
    is_item = ids != END
    cells = np.cumsum(~is_item)[is_item], ids[is_item]
    members = csr_array((np.ones(is_item.sum(), np.float32), cells), (cells[0][-1] + 1, len(log.words)))
    pairs = members.T @ members.sum(axis=1)  # that each item is part of
    holders = (diags_array(1 / np.maximum(pairs, 1)) @ members.T).tocsr()
    return lambda shares: (shares @ holders @ members).toarray()


def _rows_summing_to_one(table: csr_array) -> csr_array:
    totals = table.sum(axis=1)
    return (diags_array(1 / np.where(totals, totals, 1)) @ table).tocsr()


def score(name: str, recommender: Recommender, questions: list[Question], k: int, repeats: bool) -> LogScore:
    """From its first `k` answers to each question."""
    answers = recommender.recommend([question.given for question in questions], k, repeats)
    longest = min(k, max(len(recommender.counts), *(len(question.hidden) for question in questions)))
    discounts = 1 / np.log2(np.arange(longest) + 2)
    gains, known, offered = [], 0, set()
    for (_, hidden), answer in zip(questions, answers):
        wanted, rows = set(recommender.rows(hidden)), recommender.rows([item for item, _ in answer])
        gain = sum(discount for discount, row in zip(discounts, rows) if row in wanted)
        gains.append(gain / discounts[: len(hidden)].sum())
        known += len(wanted)
        offered.update(rows)
    hits, asked = int(np.count_nonzero(gains)), len(questions)
    return LogScore(
        name,
        hits / asked,
        *accuracy_interval(hits, asked),
        ndcg=float(np.mean(gains)),
        coverage=known / sum(len(question.hidden) for question in questions),
        catalogue=len(offered) / len(recommender.counts),
        questions=asked,
    )
