import pickle

import gensim.models.phrases as theirs
import numpy as np
import pytest

import firth
from firth.gensim.models import Word2Vec
from firth.gensim.models.phrases import FrozenPhrases, Phrases, npmi_scorer

RECIPES = [
    {"threshold": 1},
    {"threshold": 1, "connector_words": ["of"], "delimiter": " "},
    {"threshold": 0.4, "scoring": "npmi"},
]


@pytest.mark.parametrize("recipe", RECIPES)
def test_counts_scores_and_joins_are_gensims(city, recipe):
    ours, original = Phrases(city[:50], **recipe), theirs.Phrases(city, **recipe)
    ours.add_vocab(iter(city[50:]))
    assert ours.vocab == original.vocab and ours.corpus_word_count == original.corpus_word_count
    assert ours.find_phrases(city) == pytest.approx(original.find_phrases(city))
    assert list(ours[city]) == list(ours.freeze()[city]) == list(original[city]) != city
    assert dict(ours.analyze_sentence(city[1])) == pytest.approx(dict(original.analyze_sentence(city[1])))


@pytest.mark.parametrize("recipe", [*RECIPES, {"threshold": 1, "delimiter": ""}])
def test_gensims_second_pass_loads_and_counts_on(city, tmp_path, recipe):
    joined = list(theirs.Phrases(city, **recipe)[city]) + city[:9]
    original = theirs.Phrases(joined, **recipe)
    original.save(path := str(tmp_path / "p"))
    ours = Phrases.load(path)
    assert ours.vocab == original.vocab
    most = 1 if "scoring" in recipe else np.inf  # Gensim's npmi is above 1 here
    expected = {phrase: min(score, most) for phrase, score in original.find_phrases(joined).items()}
    assert ours.find_phrases(joined) == pytest.approx(expected)
    assert firth.load(path).tokenizer.join(joined[1]) == original[joined[1]]
    ours.add_vocab([["los", "angeles"]] * 9)
    ours.save(path)
    assert len(Phrases.load(path)[["los", "angeles"]]) == 1


def test_gensims_frozen_phrases_load(city, tmp_path):
    original = theirs.Phrases(city, **RECIPES[1]).freeze()
    original.save(str(tmp_path / "p"))
    assert list(FrozenPhrases.load(tmp_path / "p")[city]) == list(original[city])


def test_changes_take_effect(city):
    phrases = Phrases(city, threshold=1)
    frozen = phrases.freeze()
    assert phrases[["new", "york"]] == frozen[["new", "york"]] == ["new_york"]
    phrases.threshold = 1000
    frozen.phrasegrams["a_b"] = np.inf
    del frozen.phrasegrams["new_york"]
    assert phrases[["new", "york"]] == frozen[["new", "york"]] == ["new", "york"]
    assert frozen[["a", "b"]] == ["a_b"]


def test_phrasegrams_may_be_held_and_reading_them_is_free(city):
    frozen = pickle.loads(pickle.dumps(Phrases(city, threshold=1).freeze()))
    scores, book = frozen.phrasegrams, frozen.phrasebook
    assert "new_york" in frozen.phrasegrams and frozen.phrasebook is book
    scores.update(a_b=5)
    assert frozen[["a", "b"]] == ["a_b"]
    scores.pop("a_b")
    assert frozen[["a", "b"]] == ["a", "b"]


def test_a_joined_corpus_trains_as_its_token_lists_do(city, small):
    first = Phrases(city, threshold=1)
    second = Phrases(first[city], threshold=0.5)
    direct, listed = (
        Word2Vec(corpus, **small).wv for corpus in (second[first[iter(city)]], [*second[first[city]]])
    )
    assert direct.index_to_key == listed.index_to_key and "new_york_city" in direct
    np.testing.assert_array_equal(direct.vectors, listed.vectors)


def test_a_saved_function_still_joins_but_cannot_score(city, tmp_path):
    Phrases(city, scoring=lambda bigram_count, **_: bigram_count, threshold=70).save(tmp_path / "p")
    phrases = Phrases.load(tmp_path / "p")
    assert phrases.export_phrases() == {"new_york": 100}
    phrases.add_vocab(city)
    with pytest.raises(ValueError, match=r"set \.scoring"):
        phrases.export_phrases()


def test_npmi_stays_within_one():
    assert npmi_scorer(5, 5, 9, 10, 1, 100) == 1 and npmi_scorer(5, 5, 1, 10, 2, 100) == -np.inf
