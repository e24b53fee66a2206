import math

import numpy as np
import pytest
from gensim.test.utils import datapath

from firth.vectors import Vectors, evaluate, read_sets
from firth.vectors.sets import AnalogySet, PairSet


@pytest.mark.parametrize("name", ["wordsim353.tsv", "simlex999.txt"])
@pytest.mark.parametrize("top", [None, 300])
def test_pairs_agree_with_gensim_on_a_cased_model(name, top, in_gensim):
    (pairs,) = read_sets(datapath(name))
    rng = np.random.default_rng(0)
    spellings = sorted({spell(word) for pair in pairs.pairs for word in pair for spell in (str, str.upper)})
    words = rng.permutation(spellings)[:700]
    vectors = Vectors(words, rng.normal(size=(len(words), 5)))
    _, rho, unknown = in_gensim(vectors).evaluate_word_pairs(datapath(name), restrict_vocab=top)
    (score,) = evaluate(vectors, datapath(name), pair_top=top)
    assert score.score == pytest.approx(rho.statistic, abs=1e-5)
    assert score.coverage == pytest.approx(1 - unknown / 100)
    assert score.low < score.score < score.high


@pytest.mark.parametrize("top", [None, 70])
def test_analogies_agree_with_gensim_on_a_cased_model(top, tmp_path, in_gensim):
    rng = np.random.default_rng(0)
    stems = rng.normal(size=(30, 8))
    words = [f"{letter}{i}" for letter in "abAB" for i in range(30)][:100]
    matrix = np.concatenate([stems, stems + 1] * 2)[:100] + rng.normal(0, 0.4, (100, 8))
    order = rng.permutation(100)
    vectors, path = Vectors([words[i] for i in order], matrix[order]), tmp_path / "questions.txt"
    lines = [f": s{i}\n" + "".join(f"a{i} B{i} a{j} b{j}\n" for j in range(32) if j != i) for i in range(12)]
    path.write_text("".join(lines))
    accuracy, sections = in_gensim(vectors).evaluate_word_analogies(path, restrict_vocab=top)
    (score,) = evaluate(vectors, [path], top=top)
    assert 0.2 < score.score == accuracy < 0.95
    assert (score.searched, score.total) == (top or 100, 12 * 31)
    assert [(part.name, part.covered) for part in score.sections] == [
        (part["section"], len(part["correct"] + part["incorrect"])) for part in sections[:-1]
    ]


@pytest.mark.parametrize("method", ["add", "mul"])
def test_coverage_stands_beside_the_score(royal, method):
    questions = [("man", "king", "woman", answer) for answer in ("queen", "dog", "empress")]
    (score,) = evaluate(royal, AnalogySet("q", questions, [""] * 3), method=method)
    assert (score.score, score.covered, score.total, score.sections) == (0.5, 2, 3, ())


def test_a_set_with_no_known_word_has_no_score(royal):
    sets = [PairSet("p", [("x", "y")], [1.0]), AnalogySet("q", [("w", "x", "y", "z")], ["s"])]
    assert [(math.isnan(score.score), score.coverage) for score in evaluate(royal, sets)] == [(True, 0)] * 2


def test_unseen_words_are_scored_on_request(subword):
    pairs = [("king", "queen"), ("kingg", "dog"), ("catt", "mann"), ("man", "dog")]
    ratings = PairSet("p", pairs, [subword.similarity(*pair) for pair in pairs])
    assert evaluate(subword, ratings)[0].covered == 2
    (score,) = evaluate(subword, ratings, unseen=True)
    assert (score.covered, score.score) == (4, 1)


@pytest.mark.parametrize(
    ("key", "typed"),
    [("strasse", "Straße"), ("straße", "STRASSE"), ("ırmak", "Irmak"), ("οδοσ", "Οδος"), ("ﬁn", "Fin")],
)
def test_letter_case_is_folded_as_gensim_folds_it(key, typed, tmp_path, in_gensim):
    vectors = Vectors(["a", "b", "c", key], np.array([[1, 0, 0], [1, 0, 1], [0, 2, 0], [0, 1, 2]]))
    (questions := tmp_path / "questions.txt").write_text(f": s\na b c {typed}\n", "utf-8")
    (pairs := tmp_path / "pairs.txt").write_text(f"a\t{typed}\t1\nb\t{typed}\t2\n", "utf-8")
    answered, rated = evaluate(vectors, [questions, pairs])
    assert answered.score == in_gensim(vectors).evaluate_word_analogies(questions)[0] == 1
    assert rated.covered == 2


def test_semantic_and_syntactic_analogies_are_scored_apart(royal):
    questions = [("man", "king", "woman", answer) for answer in ("queen", "queen", "dog", "queen", "yak")]
    named, unnamed, syntactic = (
        evaluate(royal, AnalogySet("q", questions, sections))[0]
        for sections in (["family", "rank", "gram1-a", "Gram2-b", "gram2-b"], ["JJ_JJR"] * 5, ["gram1"] * 5)
    )
    kinds = [(kind.score, kind.covered, kind.total) for kind in (named, named.semantic, named.syntactic)]
    assert kinds == [(0.75, 4, 5), (1, 2, 2), (0.5, 2, 3)]
    assert unnamed.semantic is unnamed.syntactic is syntactic.semantic is None
