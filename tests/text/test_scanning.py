import threading
import tracemalloc
from collections import Counter
from itertools import chain

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firth.settings import TextSettings
from firth.text import END, Tokenizer, scan

TRICKY = "abZΣé19_“”’()!?:;.,'\"-  \n\r\t\x01\x1f\u00a0\u202f\u2028\u0301\u00ad\u200dカ中นא😀"
TRICKY += "/+#=İʼ´‑❤\ufe0f\u20e3🇫"
texts = st.lists(st.text(TRICKY, max_size=6) | st.text(max_size=3) | st.just("longerthaneight")).map("".join)
tokens = st.sampled_from(["a", "B", "", "x y", "\n", "\0", "é" * 9, "7", 7, -1, 2**70])
tokenizers = st.builds(
    Tokenizer, st.sampled_from(["words", "spaces"]), st.booleans(), version=st.integers(1, 2)
)
sizes, threads = st.integers(1, 30), st.integers(1, 3)


def check(corpus, sentences, sentences_of):
    sentences = [sentence for sentence in sentences if sentence]
    counts = Counter(chain.from_iterable(sentences))
    assert sentences_of(corpus) == sentences
    assert list(zip(corpus.words, corpus.counts)) == list(counts.items())
    assert (corpus.tokens, corpus.sentences) == (counts.total(), len(sentences))


@settings(max_examples=150)
@given(texts, tokenizers, sizes, threads)
def test_text_gives_the_same_tokens_wherever_it_is_cut(
    sentences_of, tiny_chunks, text, tokenizer, size, threads
):
    with tiny_chunks(size):
        corpus = scan([text], TextSettings(threads=threads), tokenizer=tokenizer)
    check(corpus, map(tokenizer, text.replace("\r", "\n").split("\n")), sentences_of)


@given(st.text("aB  \n", max_size=40), sizes)
def test_a_function_gives_the_same_tokens_wherever_text_is_cut(sentences_of, tiny_chunks, text, size):
    with tiny_chunks(size):
        corpus = scan([text], TextSettings(tokenizer=list))
    check(corpus, (list(line.lower().replace(" ", "")) for line in text.split("\n")), sentences_of)


@settings(max_examples=80)
@given(st.lists(st.lists(tokens, max_size=9), min_size=1), sizes, threads)
def test_token_lists_are_taken_as_they_are(sentences_of, tiny_chunks, sentences, size, threads):
    with tiny_chunks(size):
        corpus = scan(sentences, TextSettings(threads=threads))
    check(corpus, sentences, sentences_of)
    assert corpus.tokenizer == Tokenizer("tokens")


@pytest.mark.filterwarnings("ignore:about .* of the tokens")
@given(st.binary(max_size=40), sizes)
def test_a_file_reads_as_its_text(sentences_of, tiny_chunks, tmp_path_factory, data, size):
    text = "".join(TRICKY[byte % len(TRICKY)] for byte in data)
    path = tmp_path_factory.getbasetemp() / "cut.txt"
    path.write_bytes(text.encode())
    with tiny_chunks(size):
        corpus = scan(path, TextSettings())
    assert sentences_of(corpus) == sentences_of(scan([text], TextSettings()))


@given(st.lists(st.lists(st.integers(0, 300) | st.integers(-(2**63), 2**64), max_size=9), min_size=1), sizes)
def test_an_integer_is_one_word_whatever_the_size_of_its_neighbours(
    sentences_of, tiny_chunks, sentences, size
):
    with tiny_chunks(size):
        check(scan(sentences, TextSettings()), sentences, sentences_of)


def test_integer_sequences(sentences_of):
    walks = np.random.default_rng(1).integers(-5, 2**40, (50, 8))
    for source in walks, walks.tolist(), [list(walk) for walk in walks], map(tuple, walks):
        corpus = scan(source, TextSettings())
        assert sentences_of(corpus) == walks.tolist()
        assert {type(word) for word in corpus.words} == {int}


@pytest.mark.parametrize("token", [1.5, None, b"a", ["a"], ("a", "DT")])
def test_other_tokens_are_refused(token):
    with pytest.raises(ValueError, match="a token must be a string or an integer"):
        scan([["a", token]], TextSettings())


def test_a_generator_may_reuse_its_list(sentences_of):
    def sentences(shared):
        for word in "abc":
            shared[:] = [word, word]
            yield shared

    assert sentences_of(scan(sentences([]), TextSettings())) == [["a", "a"], ["b", "b"], ["c", "c"]]


def test_a_million_distinct_words_that_share_their_start_and_end():
    words = [f"prefix__{number}suffix" for number in range(1_000_000)]
    corpus = scan([" ".join(words), " ".join(words[::-1000])], TextSettings())
    assert corpus.words == words
    assert corpus.read(len(words), len(corpus)).tolist() == [END, *range(999_999, 0, -1000), END]


def test_one_huge_line_is_read_whole_in_bounded_memory(tmp_path, tiny_chunks):
    path = tmp_path / "line.txt"
    path.write_text("one two three " * 500_000)
    scan(["compile first"], TextSettings())
    with tiny_chunks(30_000):
        tracemalloc.start()
        corpus = scan(path, TextSettings(threads=2))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert (corpus.sentences, corpus.counts.tolist()) == (1, [500_000] * 3)
    assert peak < path.stat().st_size / 2


@pytest.mark.parametrize("separator", ",;")
def test_a_line_of_ids_can_be_cut_at_its_commas(sentences_of, monkeypatch, tiny_chunks, separator):
    monkeypatch.setattr("firth.text.chunks._LONGEST_RUN", 1000)
    ids = list(map(str, range(900)))
    with tiny_chunks(200):
        assert sentences_of(scan([separator.join(ids)], TextSettings())) == [ids]


@pytest.mark.parametrize("text", ["我们去北京看朋友", "わたしは学生です", "วันนี้อากาศดีมากเราไปเที่ยวกัน"])
def test_a_script_without_spaces_gets_a_note(text):
    with pytest.warns(UserWarning, match="Pass a segmenter as tokenizer="):
        scan([text], TextSettings())


@pytest.mark.filterwarnings("error")
def test_segmented_text_and_a_few_characters_get_no_note():
    assert scan(["我们 去 北京"], TextSettings(tokenizer="spaces")).tokens == 3
    assert scan(["วันนี้ อากาศ ดี"], TextSettings()).tokens == 3
    assert scan(["a word or two " * 10 + "北京"], TextSettings()).tokens == 42


def test_text_with_no_place_to_split_is_refused(monkeypatch, tiny_chunks):
    monkeypatch.setattr("firth.text.chunks._LONGEST_RUN", 100)
    with tiny_chunks(10), pytest.raises(ValueError, match="no place to split"):
        scan(["a" * 200], TextSettings())


@pytest.mark.parametrize("error", [RuntimeError, KeyboardInterrupt])
def test_an_exception_of_the_source_reaches_the_caller_and_leaves_no_thread(tiny_chunks, error):
    def source():
        yield from ["a b c"] * 100
        raise error

    before = threading.active_count()
    with tiny_chunks(20), pytest.raises(error):
        scan(source(), TextSettings(threads=2))
    assert threading.active_count() == before


def test_progress_reaches_the_size_of_the_file(tmp_path):
    (path := tmp_path / "a.txt").write_text("a b c\n")
    seen = []
    scan(path, TextSettings(), report=seen.append)
    assert (seen[-1].done, seen[-1].total, seen[-1].detail) == (6, 6, "3 tokens")
