import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from firth.counts import bag_of_words, one_hot, tfidf
from firth.text import batches

TEXTS = st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=12), min_size=1, max_size=10)


def test_a_one_hot_row_looks_up_its_word():
    table = one_hot(["The cat sat", "on the mat"])
    assert table.words == ["the", "cat", "sat", "on", "mat"]
    np.testing.assert_array_equal(table.matrix.toarray(), np.eye(5)[[0, 1, 2, 3, 0, 4]])
    inputs = np.arange(15).reshape(5, 3)
    np.testing.assert_array_equal((table.matrix @ inputs)[2], inputs[2])


@given(TEXTS.filter(any), st.integers(1, 12), st.booleans())
def test_tfidf_equals_scikit_learns(token_lists, batch_rows, as_text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "_BATCH_ROWS", batch_rows)
        table = tfidf(map(" ".join, token_lists) if as_text else token_lists)
    expected = TfidfVectorizer(analyzer=list, vocabulary=table.words).fit_transform(token_lists)
    assert set(table.words) == set().union(*token_lists)
    np.testing.assert_allclose(table.matrix.toarray(), expected.toarray())


def test_each_text_keeps_its_one_row():
    table = bag_of_words(["b a\na", "", None, "?!", "rare", "b a"], min_count=2)
    assert table.words == ["a", "b"]
    assert table.matrix.toarray().tolist() == [[2, 1], [0, 0], [0, 0], [0, 0], [0, 0], [1, 1]]


def test_each_line_of_a_file_is_a_text(tmp_path):
    (tmp_path / "texts.txt").write_bytes(b"a a\r\n\r\nb a\r\n")
    assert bag_of_words(tmp_path / "texts.txt").matrix.toarray().tolist() == [[2, 0], [0, 0], [1, 1]]


def test_phrases_are_learnt_from_a_generator():
    texts = (f"w{i} new york w{i + 50}" for i in range(20))
    table = bag_of_words(texts, phrases=True, phrase_scoring="npmi")
    assert table.words[0] == "new_york"
    assert table.matrix.sum(axis=1).tolist() == [3] * 20


@pytest.mark.parametrize("stage", [one_hot, bag_of_words, tfidf])
@pytest.mark.parametrize("texts", [[], ["", "?"]])
def test_a_corpus_with_no_word_says_so(stage, texts):
    with pytest.raises(ValueError, match="empty"):
        stage(texts)


def test_text_without_spaces_gets_a_note():
    with pytest.warns(UserWarning, match="tokenizer"):
        bag_of_words(["河流穿过古老的磨坊"] * 20)


@pytest.mark.filterwarnings("error")
def test_token_lists_are_not_told_to_pass_a_segmenter():
    assert tfidf([["我", "去"]]).words == ["我", "去"]
    with pytest.warns(UserWarning, match="segmenter"):
        tfidf(["我去"])
