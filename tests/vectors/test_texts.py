from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.text import Tokenizer
from firth.vectors import EmptyTextWarning, Vectors, pooling, texts


def test_word_order_changes_nothing():
    vectors = Vectors(["dog", "bites", "man"], np.random.default_rng(0).normal(size=(3, 50)))
    np.testing.assert_array_equal(*vectors.embed(["dog bites man", "man bites dog"]))
    np.testing.assert_array_equal(vectors.embed("dog bites man"), vectors.embed("man bites dog"))


def test_the_models_tokeniser_reads_the_text(royal):
    expected = royal[["the", "dog", "the", "king"]].mean(axis=0)
    np.testing.assert_allclose(royal.embed("The dog—bit THE king!"), expected, rtol=1e-6)
    np.testing.assert_allclose(royal.embed([["The", "dog", "bit", "the", "king"]]), [expected], rtol=1e-6)


@given(st.lists(st.lists(st.integers(0, 12), max_size=9), max_size=12), st.sampled_from("CF"), st.booleans())
def test_each_row_is_the_weighted_mean_of_the_known_words(bags, order, sif):
    matrix, counts = np.random.default_rng(0).normal(size=(10, 3)), np.arange(10, 0, -1) ** 5
    vectors = Vectors([f"w{i}" for i in range(10)], np.asarray(matrix, order=order), counts=counts)
    scaled = matrix * (1e-3 / (1e-3 + counts / counts.sum()))[:, None] if sif else matrix
    lines = (" ".join(f"w{i}" for i in bag) for bag in bags)
    with patch.object(texts, "_BATCH", 7), patch.object(pooling, "_CELLS", 9):
        found = vectors.embed(lines, "sif" if sif else "mean", empty="zero")
    assert (found.shape, found.dtype) == ((len(bags), 3), np.float32)
    for row, bag in zip(found, bags):
        known = [i for i in bag if i < 10]
        np.testing.assert_allclose(row, scaled[known].sum(axis=0) / max(len(known), 1), atol=1e-6)


def test_sif_without_counts_follows_zipfs_law():
    shares = 1 / np.arange(1, 501)
    weights = Vectors(range(500), np.ones((500, 1))).embed([[i] for i in range(500)], "sif")[:, 0]
    np.testing.assert_allclose(weights, 1e-3 / (1e-3 + shares / shares.sum()), rtol=1e-4)


def test_a_huge_text_keeps_its_precision(royal):
    np.testing.assert_allclose(royal.embed("the " * 300_000), royal["the"], rtol=1e-6)


def test_a_text_with_no_known_word_is_reported(royal):
    column = pd.Series(["dog", "zebra", None, ""], index=[9, 8, 7, 6])
    with pytest.warns(EmptyTextWarning, match=r"3 of 4 texts \(at position 1, 2, 3\)") as caught:
        found = royal.embed(column)
    assert (caught[0].message.rows, caught[0].filename) == ([1, 2, 3], __file__)
    np.testing.assert_array_equal(found, [royal["dog"], *np.zeros((3, 4))])
    with pytest.raises(ValueError, match="no known word"):
        royal.embed(column, empty="error")


def test_unseen_words_count_through_their_ngrams(subword):
    np.testing.assert_allclose(subword.embed("Kingg dog"), subword[["kingg", "dog"]].mean(axis=0), rtol=1e-6)
    np.testing.assert_allclose(subword.embed("kingg", "sif"), subword["kingg"], rtol=1e-6)


def test_without_a_tokeniser_keys_stay_whole_and_punctuation_falls_away():
    foreign = Vectors(["u.s.", "e-mail", "man", "dog", 7], np.eye(5))
    assert foreign.embed("u.s. e-mail (man/dog) yak 7").tolist() == pytest.approx([0.2] * 5)
    assert foreign.embed(["... man.", "dog"]).tolist() == np.eye(5)[2:4].tolist()
    assert foreign.embed("Dog, E-mail", lowercase=True).tolist() == [0, 0.5, 0, 0.5, 0]
    assert foreign.embed([["man.", "dog"]]).tolist() == [[0, 0, 0, 1, 0]]


def test_a_model_that_needs_a_function_says_so(royal):
    vectors = Vectors.from_embeddings(replace(royal.to_embeddings(), tokenizer=Tokenizer("function")))
    with pytest.raises(ValueError, match="tokenizer="):
        vectors.embed("man|dog")
    np.testing.assert_array_equal(
        vectors.embed("Man|dog", tokenizer=lambda t: t.split("|")), royal.embed("man dog")
    )


@pytest.mark.parametrize("wrong", [pd.DataFrame({"man": ["dog"]}), b"man", {"man": 1}, 5])
def test_what_is_not_texts_is_refused(royal, wrong):
    with pytest.raises(ValueError, match="one column of texts"):
        royal.embed(wrong)


def test_an_arrow_column_embeds_as_its_texts(royal):
    import pyarrow as pa

    texts = ["the king", None, "a dog"]
    column = pa.table({"text": texts})["text"]
    np.testing.assert_array_equal(royal.embed(column, empty="zero"), royal.embed(texts, empty="zero"))


@given(
    st.lists(st.sampled_from(["man", "Man.", "u.s.", "7", "dog/man", "...", "yak", "\n"]), max_size=12),
    st.sampled_from([None, Tokenizer("tokens"), Tokenizer()]),
    st.sampled_from(["mean", "sif"]),
    st.sampled_from(["float32", "float16"]),
)
def test_a_text_alone_gets_the_vector_that_it_gets_in_a_batch(pieces, tokenizer, weights, dtype):
    matrix = np.random.default_rng(0).normal(size=(4, 9)).astype(dtype)
    vectors = Vectors(["u.s.", "man", "dog", 7], matrix, tokenizer=tokenizer)
    for text in " ".join(pieces), pieces:
        alone, batched = (texts.look_up_tokens(vectors, [text] * count) for count in (1, 20))
        for one, many in zip(alone.means(weights), batched.means(weights)):
            np.testing.assert_allclose(one[0], many[0], atol=1e-7)
        assert len(alone.of_text(0)) == len(batched.of_text(0))


def test_the_tokens_that_are_shown_are_those_that_are_averaged():
    foreign = Vectors(["an", "anti", "protest"], np.eye(3))
    tokens = texts.look_up_tokens(foreign, ["protest", "an anti-Brexit protest"]).of_text(1)
    assert [(word, row is not None) for word, row in tokens] == [
        ("an", True),
        ("anti", True),
        ("Brexit", False),
        ("protest", True),
    ]
    mean = np.mean([row for _, row in tokens if row is not None], axis=0)
    np.testing.assert_allclose(foreign.embed("an anti-Brexit protest"), mean)


def test_a_generator_may_reuse_its_list():
    def rows(shared):
        for word in "ab":
            shared[:] = [word]
            yield shared

    assert Vectors(["a", "b"], np.eye(2)).embed(rows([])).tolist() == [[1, 0], [0, 1]]


def test_capitals_are_found_among_foreign_keys_that_have_none():
    lower = Vectors(["<UNK>", "paris", "u.s."], np.eye(3))
    assert (lower.index("Paris"), lower.index("<UNK>")) == (1, 0)
    assert lower[["PARIS"] * 20].tolist() == [[0, 1, 0]] * 20
    assert lower.embed("(Paris), U.S.").tolist() == [0, 0.5, 0.5]
    assert "Bill" not in Vectors(["Paris", "bill"], np.eye(2))
    assert "Bill" not in Vectors(["bill"], np.eye(1), tokenizer=Tokenizer("tokens"))


def tokens_of(vectors, text):
    return [word for word, _ in texts.look_up_tokens(vectors, [text]).of_text(0)]


def test_foreign_keys_decide_whether_a_code_stays_whole():
    foreign = Vectors(["COVID-19", "B", "52", "don’t", "can't"], np.eye(5))
    assert tokens_of(foreign, "COVID-19, B-52 don’t, can’t") == ["COVID-19", "B", "52", "don’t", "can't"]


@pytest.mark.parametrize("tokenizer", [None, Tokenizer("tokens")])
def test_commas_part_integer_ids(tokenizer):
    items = Vectors([1001, 1002], np.eye(2), tokenizer=tokenizer)
    assert tokens_of(items, "1001, 1002,1001;7") == [1001, 1002, 1001, "7"]
    assert tokens_of(items, "[1001, 1002] (1001|1002)") == [1001, 1002] * 2


def test_commas_part_foreign_ids_that_are_strings():
    assert tokens_of(Vectors(["1001", "1002"], np.eye(2)), "1001,9999,1002") == ["1001", "9999", "1002"]
