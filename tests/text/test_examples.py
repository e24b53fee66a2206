import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth import cbow_bags, read_corpus, skipgram_pairs


def pairs_of(corpus, *window, **options):
    batches = skipgram_pairs(corpus, *window, **options)
    return [(corpus.words[a], corpus.words[b]) for batch in batches for a, b in zip(*batch)]


def test_the_worked_example():
    corpus = read_corpus(["the cat sat on the mat"], min_count=1)
    pairs = pairs_of(corpus, 2)
    assert len(pairs) == 18
    assert [context for centre, context in pairs if centre == "sat"] == ["the", "cat", "on", "the"]
    ((centres, bags),) = cbow_bags(corpus, window=2)
    assert (corpus.words[centres[2]], bags.shape) == ("sat", (6, 4))
    assert [corpus.words[word] for word in bags[2]] == ["the", "cat", "on", "the"]
    assert bags[0].tolist() == [-1, -1, 1, 2]


@given(st.lists(st.lists(st.integers(0, 5), min_size=1), min_size=1), st.integers(1, 6), st.integers(1, 20))
def test_no_window_crosses_a_sentence_end_or_stops_at_a_block(tiny_chunks, sentences, window, size):
    expected = [
        (sentence[i], sentence[j])
        for sentence in sentences
        for i in range(len(sentence))
        for j in range(len(sentence))
        if 0 < abs(i - j) <= window
    ]
    corpus = read_corpus(sentences, min_count=1)
    with tiny_chunks(size):
        assert pairs_of(corpus, window) == expected


def test_a_dynamic_window_favours_near_words():
    corpus = read_corpus([range(20_000)], min_count=1)
    distances = [abs(a - b) for a, b in pairs_of(corpus, 4, dynamic_window=True)]
    np.testing.assert_allclose(np.bincount(distances)[1:] / 40_000, [1, 0.75, 0.5, 0.25], atol=0.02)


def test_subsampling_is_seeded_and_thins_frequent_words():
    corpus = read_corpus([[word for number in range(4000) for word in ("the", number)]], min_count=1)
    pairs = pairs_of(corpus, 1, sample=40)
    assert pairs == pairs_of(corpus, 1, sample=40) != pairs_of(corpus, 1, sample=40, seed=2)
    assert sum(centre == "the" for centre, _ in pairs) / 8000 == pytest.approx(0.11, abs=0.02)


def test_mistakes_are_refused_at_the_call():
    with pytest.raises(ValueError, match="read_corpus"):
        skipgram_pairs(["a b"])
    with pytest.raises(ValueError, match="window must be"):
        cbow_bags(read_corpus(["a b"], min_count=1), window=0)
