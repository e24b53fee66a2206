import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes

from firth.vectors import Vectors, align, compare
from firth.vectors.alignment import procrustes


def turned(vectors, dim):
    """The same geometry in other axes, with the rows reversed."""
    axes = np.linalg.qr(np.random.default_rng(5).normal(size=(dim, vectors.dim))).Q
    return vectors.words[::-1], 3 * vectors.matrix[::-1] @ axes.T


def test_procrustes_agrees_with_scipy():
    source, target = np.random.default_rng(0).normal(size=(2, 40, 6))
    np.testing.assert_allclose(
        procrustes(source, target), orthogonal_procrustes(source, target)[0], atol=1e-6
    )


@pytest.mark.parametrize("dim", [12, 20])
@pytest.mark.parametrize("swapped", [False, True])
def test_the_word_that_moved_comes_first(noise, dim, swapped):
    words, matrix = turned(noise, dim)
    matrix[words.index("w7")] = -matrix[words.index("w7")]
    models = (noise, Vectors([*words[:-1], "new"], matrix))[:: -1 if swapped else 1]
    moved, next_most = compare(*models, k=2)
    assert (moved.word, moved.first) == ("w7", tuple(word for word, _ in models[0].similar("w7", 5)))
    assert moved.distance > 1.9
    assert next_most.distance < 0.01
    assert [change.word for change in compare(*models, k=1, words=["w3", "w7"])] == ["w7", "w3"]


def test_alignment_turns_the_ngrams_too(subword):
    aligned = align(subword, target := Vectors(*turned(subword, 6)))
    np.testing.assert_allclose(3 * aligned["king"], target["king"], atol=1e-4)
    assert aligned.similarity("kingg", "dog") == pytest.approx(subword.similarity("kingg", "dog"), abs=1e-5)
    with pytest.raises(ValueError, match="other way round"):
        align(target, subword)


def test_models_must_share_words(noise, royal):
    with pytest.raises(ValueError, match="these share 0"):
        compare(noise, royal)


def test_rare_words_do_not_lead():
    rng = np.random.default_rng(0)
    words, matrix = [f"w{i}" for i in range(2000)], rng.normal(size=(2000, 30))
    noise = np.linspace(0.1, 1, 2000)
    noise[50] = 0.5
    other = Vectors(words, matrix + noise[:, None] * rng.normal(size=matrix.shape))
    first, *others = compare(Vectors(words, matrix), other, 100)
    assert first.word == "w50"
    assert sum(int(change.word[1:]) >= 1500 for change in others) < 45


@pytest.mark.parametrize("separator", [None, " ", "\t", ",", "; "])
def test_a_dictionary_aligns_two_languages(noise, tmp_path, separator):
    words, matrix = turned(noise, 12)
    foreign = Vectors([f"f{word}" for word in words], matrix)
    dictionary = {word: f"f{word}" for word in noise.words[:100]} | {"yak": "fw0"}
    if separator:
        (tmp_path / "pairs").write_text("\r\n\r\n".join(map(separator.join, dictionary.items())), "utf-8-sig")
    with pytest.warns(UserWarning, match="100 of the dictionary's 101"):
        aligned = align(noise, foreign, tmp_path / "pairs" if separator else dictionary)
    assert (aligned.precision.at_1, aligned.precision.held_out) == (1, 20)
    assert foreign.similar(aligned["w250"], 1)[0][0] == "fw250"


def test_precision_is_measured_on_pairs_that_the_rotation_never_saw():
    rows = np.random.default_rng(0).normal(size=(2, 60, 60))  # a rotation can fit all of these by rote
    source, target = (Vectors(range(60), matrix) for matrix in rows)
    aligned = align(source, target, [(word, word) for word in range(60)])
    assert target.similar(aligned[7], 1)[0][0] == 7
    assert aligned.precision.at_1 < 0.3


@pytest.mark.parametrize(("dictionary", "message"), [(100, "top="), (["w1"], "unlike"), ([], "0 of the")])
def test_a_bad_dictionary(noise, dictionary, message):
    with pytest.raises(ValueError, match=message):
        align(noise, noise, dictionary)
