import itertools
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import firth
from firth import counts
from firth.text import skipgram_pairs
from firth.text.sets import SetShuffler


def sets(lists):
    return firth.read_corpus(lists, ordered=False, min_count=1)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.integers(0, 9), min_size=1), min_size=1), st.integers(1, 9), st.integers(0, 2**62)
)
def test_each_set_keeps_its_items_wherever_blocks_are_cut(tiny_chunks, sentences_of, lists, size, seed):
    corpus = sets(lists)
    drawn = sentences_of(SetShuffler(corpus, 1).for_pass(seed))
    assert list(map(sorted, drawn)) == list(map(sorted, lists))
    with tiny_chunks(size):
        assert sentences_of(SetShuffler(corpus, 2).for_pass(seed)) == drawn


def test_every_order_is_as_likely_and_passes_are_independent(sentences_of):
    shuffler = SetShuffler(sets([[1, 2, 3]] * 18_000), 1)
    first, second = (map(tuple, sentences_of(shuffler.for_pass(seed))) for seed in (1, 2))
    seen = Counter(zip(first, second))
    assert len(seen) == 36
    assert list(seen.values()) == pytest.approx([500] * 36, rel=0.2)


def test_a_huge_basket_has_pairs_in_proportion_to_its_size():
    corpus = sets([list(range(10_000))])
    pairs = itertools.chain.from_iterable(zip(*batch) for batch in skipgram_pairs(corpus, window=2))
    gaps = [abs(centre - context) for centre, context in pairs]
    assert len(gaps) == 4 * 10_000 - 6
    assert sum(gaps) / len(gaps) == pytest.approx(10_000 / 3, rel=0.05)


@pytest.mark.parametrize("count", [firth.factorize, counts.cooccurrence])
def test_count_models_refuse_sets(count):
    with pytest.raises(ValueError, match="windows, which sets do not have"):
        count([[1, 2, 3]] * 9, ordered=False)
