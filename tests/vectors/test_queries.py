from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from firth.vectors import Vectors, compare, search, senses


def words(found):
    return [word for word, _ in found]


def assert_same(found, expected):
    assert words(found) == words(expected)
    assert dict(found) == pytest.approx(dict(expected), abs=1e-5)


def test_queries_agree_with_gensim(noise, in_gensim):
    peer, (a, b, c) = in_gensim(noise), ("w1", "w2", "w3")
    assert_same(noise.similar(a), peer.most_similar(a))
    assert_same(noise.similar(noise[a]), peer.most_similar(noise[a]))
    assert_same(noise.similar("w99", top=50), peer.most_similar("w99", restrict_vocab=50))
    assert_same(noise.similar(positive=[b, c], negative=a), peer.most_similar([b, c], [a]))
    assert_same(noise.similar(b, positive=c, negative=a), peer.most_similar([b, c], [a]))
    assert_same(noise.analogy(a, b, c, 10), peer.most_similar([b, c], [a]))
    assert_same(noise.analogy(a, b, c, 10, method="mul"), peer.most_similar_cosmul([b, c], [a]))
    assert noise.similarity(a, b) == pytest.approx(peer.similarity(a, b), abs=1e-6)
    assert noise.odd_one_out(noise.words[:9]) == peer.doesnt_match(noise.words[:9])


@pytest.mark.parametrize("method", ["add", "mul"])
def test_king_is_to_queen(royal, method):
    assert words(royal.analogy("Man", "king", "woman", method=method)) == ["queen"]
    batch = royal.analogy(["man", "king"], ["king", "man"], ["woman", "queen"], method=method)
    assert list(map(words, batch)) == [["queen"], ["woman"]]
    assert royal.analogy([], [], [], method=method) == []


def test_a_list_is_a_batch_and_only_an_array_is_a_vector(royal):
    assert_same(royal.similar(["dog"])[0], royal.similar("dog"))
    assert list(map(words, royal.similar(["dog", royal["dog"]], 1))) == [["cat"], ["dog"]]
    assert list(map(words, royal.similar(royal[["dog", "king"]], 1))) == [["dog"], ["king"]]
    assert list(map(words, royal.similar(np.array(["dog"]), 1))) == [["cat"]]
    assert royal.similar([]) == []
    with pytest.raises(ValueError, match="give a vector as a NumPy array"):
        royal.similar([0.5, 1.0, 0.0, 0.0])


ITEMS = Vectors(range(20), np.random.default_rng(0).normal(size=(20, 4)))


@pytest.mark.parametrize("array", [np.array, np.uint8, pd.Series, pa.array])
@pytest.mark.parametrize(
    "ask",
    [
        lambda ids: ITEMS.similar(ids),
        lambda ids: ITEMS.similar(positive=ids),
        lambda ids: ITEMS.similar(19, negative=ids),
        lambda ids: ITEMS.similar(19, among=ids),
        lambda ids: ITEMS.analogy(ids, 18, ids, method="mul"),
        lambda ids: ITEMS.similarity(ids, 19).tolist(),
        lambda ids: ITEMS.similarities(ids, ids).tolist(),
        lambda ids: ITEMS.odd_one_out(ids),
        lambda ids: ITEMS[ids].tolist(),
        lambda ids: compare(ITEMS, ITEMS, words=ids),
    ],
)
@settings(max_examples=5)
@given(st.lists(st.integers(0, 17), min_size=3, max_size=5, unique=True))
@example([3, 1, 4, 5])  # as long as a vector
def test_an_array_of_integers_is_a_batch_of_keys(array, ask, ids):
    assert ask(array(ids)) == ask(ids)


def test_an_integer_without_an_axis_is_one_key():
    for key in np.array(7), np.int32(7):
        assert ITEMS.similar(key) == ITEMS.similar(7)
        assert ITEMS.analogy(key, 8, 9) == ITEMS.analogy(7, 8, 9)
        assert ITEMS.similarity(key, 8) == ITEMS.similarity(7, 8)
        assert ITEMS[key].shape == (4,)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: ITEMS.similar(np.ones((2, 4), int)), "NumPy array"),
        (lambda: ITEMS.similar([np.arange(4)]), "NumPy array"),
        (lambda: senses(ITEMS, np.arange(4)), "NumPy array"),
        (lambda: ITEMS.similar(np.ones(4, bool)), "not a mask"),
        (lambda: ITEMS[np.arange(20) < 5], "not a mask"),
    ],
)
def test_other_arrays_are_neither_vectors_nor_keys(ask, message):
    with pytest.raises(ValueError, match=message):
        ask()


def test_similarity_pairs_batches_up(royal):
    assert royal.similarity("man", "woman") == pytest.approx(0, abs=1e-6)
    np.testing.assert_allclose(royal.similarity("man", ["man", "woman"]), [1, 0], atol=1e-6)
    np.testing.assert_allclose(royal.similarities(["man"], ["man", "woman"]), [[1, 0]], atol=1e-6)
    with pytest.raises(ValueError, match="one length"):
        royal.similarity(["man"], ["man", "king"])


def test_limits(royal):
    assert len(royal.similar("dog", 10**12)) == len(royal) - 1
    assert words(royal.similar("king", among={"dog", "Queen", "king"})) == ["queen", "dog"]
    assert words(royal.similar("king", among=["dog", "queen"], top=5)) == ["queen"]
    assert royal.similar("king", among=[]) == []
    with pytest.raises(KeyError, match="zebra"):
        royal.similar("king", among=["zebra"])


def test_skipping_keeps_each_querys_place(royal):
    found = royal.similar(["zebra", "dog"], 1, among=["cat", "yak"], missing="skip")
    assert list(map(words, found)) == [[], ["cat"]]
    assert royal.odd_one_out(["zebra", "king", "dog", "queen"], missing="skip") == "dog"


def test_unseen_words_work_in_every_query(subword):
    vector = subword["kingg"]
    assert_same(subword.similar("kingg"), subword.similar(vector))
    assert_same(subword.similar(positive=["kingg", "man"]), subword.similar(positive=[vector, "man"]))
    assert_same(subword.analogy("man", "kingg", "woman"), subword.analogy("man", vector, "woman"))
    assert subword.similarity("kingg", vector) == pytest.approx(1)
    assert subword.odd_one_out(["kingg", "dog", "kingg"]) == "dog"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give a word"),
        ({"query": "man", "k": 0}, "k must be"),
        ({"query": "man", "k": None}, "k must be"),
        ({"query": "man", "top": -1}, "top must be"),
        ({"query": np.ones(3)}, "needs 4 numbers"),
        ({"query": np.full(4, np.nan)}, "NaN"),
        ({"query": np.zeros(4)}, "is zero"),
        ({"positive": "man", "negative": "man"}, "is zero"),
    ],
)
def test_mistakes_are_named(royal, arguments, message):
    with pytest.raises(ValueError, match=message):
        royal.similar(**arguments)


def test_a_row_that_is_not_finite_is_named():
    with pytest.raises(ValueError, match="'b' holds NaN or infinity"):
        Vectors("abc", np.array([[1.0], [np.nan], [2.0]])).similar("a")


def test_an_invertible_change_of_basis_changes_cosines_and_a_rotation_does_not(noise):
    basis = np.random.default_rng(3).normal(size=(12, 12))
    skewed, turned = (
        Vectors(noise.words, noise.matrix @ change) for change in (basis, np.linalg.qr(basis).Q)
    )
    assert_same(turned.similar("w1"), noise.similar("w1"))
    assert words(skewed.similar("w1")) != words(noise.similar("w1"))


@pytest.mark.parametrize("k", [1, 3, 7, 50])
def test_one_word_gets_the_neighbours_that_it_gets_in_a_batch(k):
    matrix = np.array([[1, 0], [2, 0], [0, 0], [0, 1], [0, -3], [-1, 0], [4, 0], [0, 2]])  # ties and a zero
    vectors = Vectors("abcdefgh", matrix)
    for word in "abdefgh":
        assert vectors.similar(word, k) == vectors.similar([word], k)[0]


@given(
    st.sampled_from(["float32", "float16"]),
    st.integers(1, 400),
    st.none() | st.integers(1, 310),
    st.none() | st.lists(st.integers(0, 299).map("w{}".format), max_size=40),
    st.integers(1, 2000),
)
def test_one_query_gets_the_answer_that_it_gets_in_a_batch(dtype, k, top, among, cells):
    matrix = np.random.default_rng(0).normal(size=(300, 12)).astype(dtype)
    vectors, scope = Vectors([f"w{i}" for i in range(300)], matrix), {"k": k, "top": top, "among": among}
    for ask in (
        lambda term: vectors.similar(term, **scope),
        lambda term: vectors.similar(term, positive=["w2", matrix[3]], negative=matrix[4:6], **scope),
        lambda term: vectors.analogy(term, "w2", matrix[3], **scope),
        lambda term: vectors.analogy(term, "w2", "w3", method="mul", **scope),
    ):
        with patch.multiple(search, _CELLS=cells, _COPIED=cells):
            alone = ask("w1")
        (batched,) = ask(["w1"])
        assert [score for _, score in alone] == pytest.approx([s for _, s in batched], rel=1e-4, abs=1e-6)
        assert dict(alone) == pytest.approx(dict(batched), rel=1e-4, abs=1e-6)


@pytest.mark.parametrize("query", ["zero", ["one", "zero"]])
def test_a_query_of_zeros_is_named_or_skipped(query):
    vectors = Vectors(["one", "zero"], np.array([[1], [0]]))
    with pytest.raises(ValueError, match="'zero' is zero"):
        vectors.similar(query)
    assert vectors.similar("zero", positive="one", missing="skip") == []
