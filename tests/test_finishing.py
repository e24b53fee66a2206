import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth import finishing
from firth.settings import VectorSettings

keys = st.one_of(
    st.text("abé", min_size=1, max_size=9), st.text("ab7-_", min_size=1, max_size=6), st.integers()
)


def finish(words, matrix, counts=None, **settings):
    counts = np.full(len(words), 100) if counts is None else counts
    return finishing.finished(words, counts, np.float32(matrix), VectorSettings(**settings))


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@given(st.lists(keys, min_size=1, max_size=60, unique=True))
def test_spelling_keeps_lengths_and_spares_codes_numbers_and_items(words):
    matrix = np.float32(np.random.default_rng(0).normal(1, 1, (len(words), 4)))
    result = finish(words, matrix, spelling=1)
    assert np.linalg.norm(result, axis=1) == pytest.approx(np.linalg.norm(matrix, axis=1), rel=1e-5)
    spared = [not (isinstance(word, str) and word.isalpha()) for word in words]
    assert result[spared].tobytes() == matrix[spared].tobytes()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finishing, "_BLOCK", 2)
        assert finish(words, matrix, spelling=1, threads=2) == pytest.approx(result, abs=1e-5)


def test_words_that_begin_alike_and_agree_come_closer_and_rhymes_do_not():
    words = ["walk", "walked", "night", "right", "concert", "concrete"]
    matrix = np.float32([[1, 0, 1], [0, 1, 1], [1, 0, 1], [0, 1, 1], [1, 0, 0], [-1, 1, 0]])
    result = finish([*words, *range(6)], [*matrix, *-matrix], spelling=0.3)[:6]  # with a mean of 0
    assert cosine(*result[:2]) > cosine(*matrix[:2]) + 0.2
    assert result[2:] == pytest.approx(matrix[2:])


def test_centring_takes_off_the_mean_and_weakens_the_strongest_directions_of_many_words():
    matrix = np.random.default_rng(0).normal(5, [9, 8, 7, *[1] * 29], (6000, 32))
    few, many = (finish(range(size), matrix[:size], centre=True) for size in (1000, 6000))
    assert unit(few) == pytest.approx(unit(matrix[:1000] - matrix[:1000].mean(axis=0)), abs=1e-3)
    weakened = (matrix - matrix.mean(axis=0)) * [*[0.6] * 3, *[1] * 29]
    assert (unit(many) * unit(weakened)).sum(axis=1).min() > 0.995
    assert np.linalg.norm(many, axis=1) == pytest.approx(np.linalg.norm(matrix, axis=1), rel=1e-4)


@pytest.fixture(scope="module")
def prose():
    random = np.random.default_rng(0)
    words = np.array([[f"{stem * 3}{a}{b}" for a in "aeiou" for b in "stn"] for stem in "bcdfghjk"])
    return [" ".join(random.choice(words[topic], 10)) for topic in random.integers(8, size=1000)]


def test_a_model_keeps_its_table_as_trained_and_goes_on_from_that(prose, tmp_path):
    run = {"dim": 8, "epochs": 2, "threads": 1}
    plain = firth.train(prose, centre=False, spelling=0, **run)
    finished = firth.train(prose, output=tmp_path / "model", **run)
    loaded = firth.Model.load(tmp_path / "model")
    assert firth.load(tmp_path / "model").matrix.tobytes() == finished.vectors.matrix.tobytes()
    assert not np.allclose(finished.vectors.matrix, plain.vectors.matrix, atol=0.01)
    assert loaded.predict("bbbas") == plain.predict("bbbas")
    for name in "input", "sum":
        assert loaded.table(name).matrix.tobytes() == plain.table(name).matrix.tobytes()
    again = [model.train(prose, threads=1).table("input").matrix.tobytes() for model in (loaded, plain)]
    assert again[0] == again[1]


def test_frozen_words_keep_their_finished_vectors(prose):
    model = firth.train(prose, dim=8, epochs=2)
    before = model.vectors.matrix
    after = model.train([f"{line} bbbzz" for line in prose], freeze=True).vectors.matrix
    assert after[:-1].tobytes() == before.tobytes()


def test_factorize_finishes_its_vectors_the_same_way(prose):
    plain = firth.factorize(prose, dim=8, centre=False, spelling=0)
    expected = finish(plain.words, plain.matrix, plain.counts, centre=True, spelling=0.3)
    assert firth.factorize(prose, dim=8).matrix == pytest.approx(expected, abs=1e-4)


def test_subwords_cannot_be_finished():
    with pytest.raises(ValueError, match="do not go with subwords"):
        firth.Settings(subwords=(3, 6), spelling=0.2)
