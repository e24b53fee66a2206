import numpy as np
import pytest

import firth
from firth.counts import cooccurrence, ppmi, svd


def topics(words_each):
    """Sentences that each draw on the words of one of four topics."""
    random = np.random.default_rng(0)
    return [
        [f"{topic}_{word}" for word in random.integers(words_each, size=8)]
        for topic in random.integers(4, size=40 * words_each)
    ]


@pytest.mark.parametrize(("words_each", "dim"), [(10, 4), (10, 100), (150, 10), (150, 100)])
def test_defaults_tell_topics_apart_at_any_size(words_each, dim):
    vectors = firth.factorize(topics(words_each), dim=dim, centre=False)
    assert vectors.matrix.shape == (4 * words_each, dim)
    unit = vectors.matrix / vectors.norms[:, None]
    topic = np.array([word[0] for word in vectors.words])
    cosines, same = unit @ unit.T, topic[:, None] == topic
    assert cosines[same].mean() > 0.3
    assert np.abs(cosines[~same]).mean() < 0.05


def cycle(groups, size, skew, rare):
    """Symbols whose groups mostly follow one another in turn, with `rare` others strewn in."""
    random, tokens = np.random.default_rng(0), 300_000
    steps = np.where(random.random(tokens) < 0.7, 1, random.integers(groups, size=tokens))
    shares = 1 / np.arange(1, size + 1) ** skew
    symbols = steps.cumsum() % groups * size + random.choice(size, tokens, p=shares / shares.sum())
    if rare:
        symbols = np.where(random.random(tokens) < 0.03, 1000 + random.integers(rare, size=tokens), symbols)
    return firth.read_corpus(symbols.reshape(-1, 100))


@pytest.mark.parametrize(
    ("groups", "size", "skew", "rare"),
    [(2, 2, 0, 0), (5, 4, 2, 0), (8, 8, 0, 0), (5, 4, 0, 400), (20, 10, 0, 0)],
)
def test_few_symbols_keep_their_order(groups, size, skew, rare):
    corpus = cycle(groups, size, skew, rare)
    vectors = firth.factorize(corpus, dim=20)
    np.testing.assert_array_equal(vectors.matrix, firth.factorize(corpus, dim=20, sample=0).matrix)
    assert all(vectors.similar(word, k=1)[0][0] // size == word // size for word in range(groups * size))
    assert not np.array_equal(vectors.matrix, firth.factorize(corpus, dim=20, sample=250).matrix)


def test_a_long_tail_of_words_is_thinned():
    corpus = firth.read_corpus(np.random.default_rng(0).zipf(1.05, (1000, 50)) % 1000)
    default, thinned = (firth.factorize(corpus, dim=4, sample=sample).matrix for sample in (None, 250))
    np.testing.assert_array_equal(default, thinned)


def test_six_tokens_give_vectors_that_can_be_queried(capsys):
    vectors = firth.factorize(["The cat sat on the mat"], min_count=1)
    assert vectors.matrix.shape == (5, 100)
    assert vectors.matrix.dtype == np.float32
    assert vectors.counts.tolist() == [2, 1, 1, 1, 1]
    assert vectors.similarity("Cat", "cat") == pytest.approx(1)
    assert capsys.readouterr() == ("", "")


def test_factorize_is_the_three_stages():
    counting = {"window": 2, "dynamic_window": False, "sample": 0.01, "seed": 3}
    table = cooccurrence(topics(10), **counting)
    vectors = firth.factorize(topics(10), dim=6, smoothing=0.9, shift=2, power=1, **counting)
    assert vectors.words == table.words
    np.testing.assert_allclose(vectors.matrix, svd(ppmi(table.matrix, 0.9, 2), 6).vectors(1), atol=1e-4)


def test_the_same_seed_gives_the_same_vectors_on_any_number_of_threads():
    corpus = firth.text.read_corpus((np.random.default_rng(0).zipf(1.05, (4000, 50)) % 3000).tolist())
    one, many = (firth.factorize(corpus, dim=10, threads=threads) for threads in (1, 3))
    np.testing.assert_array_equal(one.matrix, many.matrix)


def test_each_stage_reports_progress():
    reports = []
    firth.factorize(topics(10), progress=reports.append)
    assert list(dict.fromkeys(report.stage for report in reports)) == ["reading", "counting", "PPMI", "SVD"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dim": 0}, "dim must be"),
        ({"threads": -1}, "threads must be"),
        ({"epochs": 5}, "no setting 'epochs'"),
        ({"min_count": 5}, "no word reaches min_count=5"),
        ({"shift": 1000}, "lower shift"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        firth.factorize(["the cat sat on the mat"], **{"min_count": 1} | settings)
