import pytest

from firth import read_corpus
from firth.text import Tokenizer

TEXT = ["d c b a", "a b c a", "e"]


def test_words_go_by_falling_count_then_first_appearance(sentences_of):
    assert read_corpus(TEXT, min_count=1).words == ["a", "c", "b", "d", "e"]
    corpus = read_corpus(TEXT, min_count=2, max_vocabulary=2)
    assert (corpus.words, corpus.counts.tolist(), corpus.tokens) == (["a", "c"], [3, 2], 9)
    assert sentences_of(corpus) == [["c", "a"], ["a", "c", "a"], []]


def test_known_words_keep_their_ids():
    corpus = read_corpus(TEXT, min_count=2, known=["z", "d", "b"])
    assert (corpus.words, corpus.counts.tolist()) == (["z", "d", "b", "a", "c"], [0, 1, 2, 3, 2])
    assert read_corpus(TEXT, min_count=2, max_vocabulary=1, known=["z", "d"]).words == ["z", "d"]
    assert read_corpus(TEXT, min_count=9, known=["d"]).words == ["d"]


def test_further_text_is_read_by_the_stored_tokenizer(sentences_of):
    assert sentences_of(read_corpus(["A, b"], min_count=1, tokenizer=Tokenizer("tokens"))) == [["A,", "b"]]
    assert sentences_of(read_corpus([["A,", "b"]], min_count=1, tokenizer=Tokenizer())) == [["A,", "b"]]
    with pytest.raises(ValueError, match="give the function again"):
        read_corpus(["ab"], tokenizer=Tokenizer("function"))


def test_a_function_is_a_setting_like_the_others(sentences_of):
    corpus = read_corpus(["Ab"], tokenizer=list, min_count=1)
    assert (sentences_of(corpus), corpus.tokenizer.kind) == ([["a", "b"]], "function")


def test_a_file_of_numbers_goes_on_a_model_of_integers():
    assert read_corpus(["7 8 9"], min_count=1, tokenizer=Tokenizer("tokens"), known=[8]).words == [8, 7, 9]


def test_a_corpus_passes_through_unless_it_must_be_renumbered():
    corpus = read_corpus(TEXT, min_count=1)
    assert read_corpus(corpus) is read_corpus(corpus, known=["a", "c"]) is corpus
    assert read_corpus(corpus, known=["e"], min_count=3).words == ["e", "a"]


def test_too_little_text_is_explained():
    with pytest.raises(ValueError, match=r"min_count=5: the most frequent, 'a', has a count of 3; lower"):
        read_corpus(TEXT)
    for empty in [], [""], [[]], ["?!"]:
        with pytest.raises(ValueError, match="the corpus is empty"):
            read_corpus(empty)
