import numpy as np
import pytest

from firth.vectors import Vectors, senses


@pytest.fixture
def topics():
    """`bank` is nearer to each of 30 words of money than to any of 20 of rivers."""
    rng = np.random.default_rng(0)
    money, river = np.eye(2, 60) * 20
    words = ["bank", *(f"money{i}" for i in range(30)), *(f"river{i}" for i in range(20))]
    words += [f"other{i}" for i in range(400)]
    centres = np.array([2 * money + river, *[money] * 30, *[river] * 20, *[np.zeros(60)] * 400])
    return Vectors(words, centres + rng.normal(size=centres.shape))


@pytest.mark.parametrize("k", [None, 2])
def test_two_senses_come_apart(topics, k):
    found = sorted(senses(topics, "bank", k, size=100), key=lambda sense: sense.words)
    assert [{word[:5] for word in sense.words} for sense in found] == [{"money"}, {"river"}]
    assert [len(sense.words) for sense in found] == [30, 20]
    assert found[0].similarity == pytest.approx(topics.similarity("bank", found[0].words).mean(), abs=1e-5)


def test_a_word_of_one_topic_has_one_sense(topics):
    (sense,) = senses(topics, "money3")
    assert [word[:5] for word in sense.words if word != "bank"][:9] == ["money"] * 9


@pytest.mark.parametrize("size", [1, 2, 3])
def test_tiny_vocabularies(size):
    found = senses(Vectors("abc"[:size], np.ones((size, 2))), "a")
    assert sorted(word for sense in found for word in sense.words) == list("abc"[1:size])


def test_an_unseen_word_has_senses(subword):
    assert senses(subword, "kingg") == senses(subword, subword["kingg"]) != []


def test_too_many_neighbours_are_refused(topics):
    with pytest.raises(ValueError, match="at most 10,000"):
        senses(topics, "bank", neighbours=10**6)
