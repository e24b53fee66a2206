"""The methods of `KeyedVectors` that evaluate: firth's scores, in the shapes that Gensim returns."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from firth.files import StrPath
from firth.gensim.models.store import Store
from firth.vectors import scores, search
from firth.vectors.checks import require_choice
from firth.vectors.evaluation import index_in_capitals
from firth.vectors.sets import AnalogySet, PairSet, read_set
from firth.vectors.storage import Storage

_METHODS: dict[str, search.Method] = {"most_similar": "add", "most_similar_cosmul": "mul"}


def evaluate_word_pairs(
    wv: Store,
    pairs: StrPath,
    delimiter: str = "\t",
    encoding: str = "utf8",
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    dummy4unknown: bool = False,
) -> tuple[Any, Any, float]:
    """Pearson's and Spearman's correlation, with p-values, and the percentage of pairs left out."""
    from scipy import stats

    if not isinstance(rated := read_set(pairs), PairSet):
        raise ValueError(f"{pairs} holds analogies; use evaluate_word_analogies")
    rows, _ = _locate(wv, rated.pairs, restrict_vocab, case_insensitive)
    known = rows.min(axis=1) >= 0
    if known.sum() < 2:
        raise ValueError(f"{known.sum()} of the {len(rows)} pairs of {pairs} have vectors, too few to score")
    cosines = np.zeros(len(rows))
    cosines[known] = search.paired_cosines(*wv._vectors[rows[known].T])
    sides = np.array([rated.ratings, cosines])[:, known | dummy4unknown]
    return stats.pearsonr(*sides), stats.spearmanr(*sides), float(100 * (1 - known.mean()))


def evaluate_word_analogies(
    wv: Store,
    analogies: StrPath,
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    dummy4unknown: bool = False,
    similarity_function: str = "most_similar",
) -> tuple[float, list[dict[str, Any]]]:
    """The accuracy, and the right and wrong questions of each section and then of all."""
    require_choice("similarity_function", similarity_function, list(_METHODS))
    if not isinstance(asked := read_set(analogies), AnalogySet):
        raise ValueError(f"{analogies} holds word pairs; use evaluate_word_pairs")
    rows, groups = _locate(wv, asked.questions, restrict_vocab, case_insensitive)
    known, right = rows.min(axis=1) >= 0, np.zeros(len(rows), bool)
    table, method = wv._vectors[: len(groups)], _METHODS[similarity_function]
    right[known] = scores.answer_analogies(Storage(table), rows[known, :3], method, groups) == rows[known, 3]
    sections = {name: _section(name) for name in dict.fromkeys(asked.sections)}
    total = _section("Total accuracy")
    for place in np.flatnonzero(known | dummy4unknown).tolist():
        question = asked.questions[place]
        question = tuple(map(str.upper, question)) if case_insensitive else question
        for section in (sections[asked.sections[place]], total):
            section["correct" if right[place] else "incorrect"].append(question)
    answered = len(total["correct"]) + len(total["incorrect"])
    return len(total["correct"]) / max(answered, 1), [*sections.values(), total]


def _locate(
    wv: Store, items: Sequence[tuple[str, ...]], top: int | None, any_case: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The row of each word or −1, and for each of the `top` rows the first that spells the same word."""
    keys = wv.index_to_key[:top]
    index, groups = (
        index_in_capitals(keys) if any_case else (dict(zip(keys, range(len(keys)))), np.arange(len(keys)))
    )
    rows = [[index.get(word.upper() if any_case else word, -1) for word in item] for item in items]
    return np.array(rows), groups


def _section(name: str) -> dict[str, Any]:
    return {"section": name, "correct": [], "incorrect": []}
