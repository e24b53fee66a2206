from gensim.models.fasttext import ft_ngram_hashes
from gensim.models.fasttext_inner import compute_ngrams_bytes, ft_hash_bytes
from hypothesis import given
from hypothesis import strategies as st

from firth.text import ngram_buckets
from firth.text.ngrams import ngrams

word_lists = st.lists(st.text("abéя中😀", min_size=1, max_size=9), max_size=6)


def test_ngrams_go_by_start_and_then_by_length():
    assert ngrams("añb", 3, 4) == ["<añ", "<añb", "añb", "añb>", "ñb>"]
    assert ngrams("ab", 1, 1) == ["a", "b"]


def test_the_sentence_end_and_integers_have_none():
    assert ngrams("</s>", 3, 6) == ngrams(1234, 3, 6) == []
    assert ngram_buckets(["</s>", 1234, "a"], 1, 6, 100)[0].tolist() == [0, 0, 0, 4]


@given(word_lists, st.integers(1, 5), st.integers(0, 12), st.sampled_from([7, 2_000_000, 2**31 - 1]))
def test_buckets_are_gensims(words, shortest, longest, buckets):
    offsets, ids = ngram_buckets(words, shortest, longest, buckets)
    assert (offsets.dtype, ids.dtype, len(offsets)) == ("int64", "int32", len(words) + 1)
    for word, start, stop in zip(words, offsets, offsets[1:]):
        grams = [gram.encode() for gram in ngrams(word, shortest, longest)]
        assert grams == compute_ngrams_bytes(word, shortest, longest)
        assert ids[start:stop].tolist() == [ft_hash_bytes(gram) % buckets for gram in grams]


def test_many_words():
    words = [f"wörd{number}" for number in range(10_000)]
    offsets, ids = ngram_buckets(words, 3, 6, 2_000_000)
    assert ids[offsets[-2] :].tolist() == ft_ngram_hashes(words[-1], 3, 6, 2_000_000)
