from collections import Counter
from itertools import chain

import pytest
from gensim.models.phrases import Phrases
from hypothesis import given, settings
from hypothesis import strategies as st

from firth import read_corpus
from firth.settings import TextSettings
from firth.text import PhraseCounts, join_phrases, scan

corpora = st.lists(st.lists(st.sampled_from(["a", "b", "c", "of", "the"]), min_size=1), min_size=1)
connector_sets = st.sampled_from([frozenset(), frozenset(["of", "the"])])
NEWS = [f"W{n} New York City w{n + 1}, w{n + 2} Bank of America w{n + 3}" for n in range(0, 120, 4)]


def count(sentences, connectors=frozenset(), **options):
    return PhraseCounts(connectors).add(scan(sentences, TextSettings()), **options)


@settings(max_examples=80)
@given(corpora, connector_sets, st.booleans(), st.integers(1, 20), st.integers(1, 2))
def test_counts_phrases_and_joined_text_are_gensims(
    sentences_of, tiny_chunks, sentences, connectors, npmi, size, threads
):
    theirs = Phrases(sentences, 1, 0.0625, scoring="npmi" if npmi else "default", connector_words=connectors)
    corpus = scan(sentences, TextSettings())
    with tiny_chunks(size):
        counts = PhraseCounts(connectors).add(corpus, threads=threads)
        book = counts.phrasebook("npmi" if npmi else "word2phrase", 0.0625, 1)
        joined = join_phrases(corpus, book, threads)
    assert dict(counts.items()) == theirs.vocab
    assert (len(counts), counts.tokens) == (len(theirs.vocab), theirs.corpus_word_count)
    scores = {book.token_for(phrase): score for phrase, score in book.scores.items()}
    assert scores == pytest.approx(theirs.export_phrases())

    expected = [theirs[sentence] for sentence in sentences]
    assert sentences_of(joined) == [book.join(sentence) for sentence in sentences] == expected
    assert list(zip(joined.words, joined.counts)) == list(Counter(chain.from_iterable(expected)).items())
    assert joined.tokens == sum(map(len, expected))


@given(corpora, corpora, connector_sets)
def test_counts_can_be_added_to(first, second, connectors):
    second = [*second, list("defghijklmnopq")]  # enough new words to widen the keys
    added = count(first, connectors).add(scan(second, TextSettings()))
    assert dict(added.items()) == dict(count(first + second, connectors).items())


@given(st.lists(st.lists(st.sampled_from(["a", "b", "a_b"]), min_size=2), min_size=1))
def test_npmi_stays_within_its_range_even_where_a_word_looks_like_a_phrase(sentences):
    sentences = [*sentences, ["a", "b"], ["a_b"] * 9]
    scores = count(sentences).phrasebook("npmi", -2, 1).scores
    assert scores and all(-1 <= score <= 1 for score in scores.values())


def test_a_custom_scorer_gets_the_counts():
    book = count([["a", "b", "b"]]).phrasebook(lambda first, last, both: 100 * first + 10 * last + both, 0, 0)
    assert list(book.scores.items()) == [(("b", "b"), 221), (("a", "b"), 121)]


def test_the_rarest_pairs_are_forgotten_first():
    counts = count([["a", "b"]] * 3 + [["c", "d"]] * 2 + [["e", "f"], ["g", "h"]], most_pairs=3)
    assert set(counts.phrasebook(threshold=-1, min_count=0).scores) == {("a", "b"), ("c", "d")}


def test_passes_make_longer_phrases_which_later_texts_and_queries_get(sentences_of):
    options = {"phrases": True, "phrase_scoring": "npmi", "phrase_connectors": ["Of"]}
    assert set(read_corpus(NEWS, **options).words) == {"new_york", "city", "bank_of_america"}
    corpus = read_corpus(NEWS, **options, phrase_passes=3)
    assert corpus.words == ["new_york_city", "bank_of_america"]
    assert corpus.tokenizer.normalize("New York City") == "new_york_city"
    more = read_corpus(["to New York City, new_york_city"], tokenizer=corpus.tokenizer, min_count=1)
    assert (sentences_of(more), more.counts.tolist()) == ([["to", "new_york_city", "new_york_city"]], [2, 1])


def test_no_phrase_is_learnt_that_min_count_would_drop():
    lines = ["new york"] * 8 + ["new", "york"] * 2 + [f"w{n}" for n in range(1000)]
    assert read_corpus(lines, phrases=True).words == ["new_york"]
    assert read_corpus(lines, phrases=True, min_count=10).words == ["new", "york"]


def test_integers_join_with_the_delimiter():
    walks = [[n, 1000, 1001] for n in range(30)]
    assert read_corpus(walks, phrases=True, phrase_threshold=1, phrase_delimiter="+").words == ["1000+1001"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"phrase_passes": 2}, "phrase_passes does nothing unless phrases are on"),
        ({"phrases": True, "phrase_scoring": "npmi", "phrase_threshold": 10}, "must be below 1"),
        ({"phrases": True, "phrase_connectors": 3}, "list of words"),
    ],
)
def test_settings_that_cannot_work_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        TextSettings(**options)
