import numpy as np
import pytest

import firth
from firth import formats
from firth.formats import NgramTable, compose, mapping, subwords
from firth.text import Tokenizer
from firth.text.ngrams import ngram_buckets
from firth.text.phrasebook import Phrasebook
from firth.vectors import shrinking

RANDOM = np.random.default_rng(0)
WORDS = list(dict.fromkeys("".join(RANDOM.choice(list("abcdef"), 6)) for _ in range(400)))
BASIS = np.linalg.qr(RANDOM.standard_normal((16, 4)))[0].T  # all rows lie in these 4 of 16 dimensions
BUCKETS = 5000


@pytest.fixture(scope="module")
def full():
    rows = np.float32((RANDOM.standard_normal((BUCKETS, 4)) + 0.2) @ BASIS)
    table = NgramTable(3, 4, BUCKETS, np.arange(BUCKETS, dtype=np.int32), rows)
    counts = np.arange(len(WORDS), 0, -1)
    return firth.Vectors(WORDS, compose(WORDS, table), counts=counts, ngrams=table)


def buckets_of(words):
    return set(ngram_buckets(words, 3, 4, BUCKETS)[1].tolist())


def test_fewer_words_keep_their_rows_and_as_many_ngrams_as_they_have(full):
    small = full.shrink(words=20)
    assert small.words == WORDS[:20]
    assert np.array_equal(small.matrix, full.matrix[:20])
    assert np.array_equal(small.counts, full.counts[:20])
    assert len(small.ngrams.ids) == len(buckets_of(WORDS[:20]))


def test_chosen_words_stay_in_order(full):
    small = full.shrink([WORDS[9], WORDS[2], WORDS[9]], ngrams=0)
    assert (small.words, small.ngrams) == ([WORDS[2], WORDS[9]], None)
    assert np.array_equal(small[WORDS[9]], full[WORDS[9]])


def test_the_ngrams_that_words_use_go_last(full):
    used = buckets_of(WORDS)
    assert set(full.shrink(ngrams=len(used)).ngrams.ids.tolist()) == used
    half = full.shrink(words=1, ngrams=len(used) // 2)
    assert full.similarity(half[WORDS[1:]], WORDS[1:]).mean() > 0.9


@pytest.mark.parametrize("words", [None, 2])
def test_dimensions_that_hold_nothing_go_at_no_cost(full, words):
    small, asked = full.shrink(words, dim=4, ngrams=BUCKETS), [*WORDS[:5], "unseen"]
    assert small.dim == 4
    assert small.similarities(asked, asked) == pytest.approx(full.similarities(asked, asked), abs=1e-5)


def test_a_dropped_phrase_gives_way_to_its_words():
    books = Phrasebook({("new", "york"): 1, ("red", "wine"): 1}), Phrasebook({("new_york", "times"): 1})
    words = ["red", "wine", "new_york_times", "new_york", "red_wine"]
    small = firth.Vectors(words, np.eye(5), tokenizer=Tokenizer(phrases=books)).shrink(3)
    assert small.tokenizer("New York Times red wine") == ["new_york_times", "red", "wine"]


def test_a_limit_above_the_size_changes_nothing(full):
    same = full.shrink(10**9, 16, 10**9)
    assert np.array_equal(same[["unseen", *WORDS]], full[["unseen", *WORDS]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": 0}, "words must be"),
        ({"words": 0.5}, "words must be"),
        ({"words": "abc"}, "words must be"),
        ({"words": []}, "number of words"),
        ({"words": ["nowhere"]}, "nowhere"),
        ({"dim": 17}, "at most 16"),
        ({"ngrams": -1}, "ngrams must be"),
    ],
)
def test_mistakes_are_named(full, options, message):
    with pytest.raises((ValueError, KeyError), match=message):
        full.shrink(**options)


def test_the_source_is_not_replaced_by_what_was_cut_from_it(full, tmp_path):
    full.save(path := tmp_path / "full")
    with pytest.raises(ValueError, match="input"):
        firth.load(path).shrink(5).save(path)


def test_neighbours_kept_is_the_true_share(full):
    small = full.shrink(dim=2)
    pairs = zip(full.similar(WORDS), small.similar(WORDS))
    share = np.mean([len(dict(true).keys() & dict(found)) / 10 for true, found in pairs])
    assert shrinking.neighbours_kept(full.stored, small.stored) == pytest.approx(share, abs=0.005)
    assert share < 0.5 < shrinking.neighbours_kept(full.stored, full.stored, "int8") < 1
    assert shrinking.neighbours_kept(full.stored[:1], full.stored[:1]) is None


@pytest.mark.parametrize("format", ["firth", "fasttext"])
@pytest.mark.parametrize("options", [{"words": 90}, {"dim": 4}, {"words": 30, "dim": 4, "ngrams": 900}, {}])
def test_the_command_streams_to_the_same_result(full, cli, tmp_path, monkeypatch, format, options):
    source, target = tmp_path / "full", tmp_path / "small"
    full.save(source, format)
    monkeypatch.setattr(shrinking, "_SAMPLE", 50)
    expected = firth.load(source).shrink(**options)
    monkeypatch.setattr(mapping, "RESIDENT", 5000)
    monkeypatch.setattr(subwords, "_FEW_ROWS", 0)
    flags = [f"--{name}={value}" for name, value in options.items()]
    (facts,) = cli("convert", source, target, *flags, "--dtype", "int8", "--json").json
    small, asked = firth.load(target), [*WORDS[:30], *WORDS[-5:]]
    assert (small.words, small.dim, small.stored.dtype) == (expected.words, expected.dim, np.int8)
    assert np.array_equal(small.ngrams.ids, expected.ngrams.ids)
    assert small.similarities(asked, asked) == pytest.approx(expected.similarities(asked, asked), abs=0.05)
    assert (facts["source_bytes"], facts["bytes"]) == (source.stat().st_size, target.stat().st_size)
    assert facts["neighbours_kept"] > 0.95


def test_the_command_tells_the_sizes_and_the_neighbours_kept(full, cli, tmp_path):
    full.save(tmp_path / "full")
    told = cli("convert", tmp_path / "full", tmp_path / "small", "--words", 50, "--ngrams", 100).err
    assert "50 words × 16 and 100 n-grams" in told
    assert " kB, from 3" in told
    assert "neighbours kept: 100.0%" in told
    assert formats.read(tmp_path / "small").ngrams.matrix.shape == (100, 16)
    assert "n-grams" not in cli("convert", tmp_path / "full", tmp_path / "small.vec", "--words", 50).err
