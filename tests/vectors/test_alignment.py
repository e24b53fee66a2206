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
