import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.spatial.distance import pdist, squareform

from firth.vectors import projection
from firth.vectors.search import unit


@pytest.mark.parametrize("count", [9, 30])
def test_pca_keeps_the_distances_of_a_plane(count):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(count, 2)) @ random.normal(size=(2, 20))
    np.testing.assert_allclose(pdist(projection.pca(vectors)), pdist(unit(vectors)), atol=1e-5)


@pytest.mark.parametrize("each", [4, 25, 100])
def test_tsne_keeps_clusters_together(each):
    labels = np.arange(10).repeat(each)
    vectors = np.eye(30)[labels] + np.random.default_rng(0).normal(0, 0.08, (len(labels), 30))
    nearest = squareform(pdist(projection.tsne(vectors))).argsort(axis=1)[:, 1]
    assert (labels[nearest] == labels).all()


def test_regions_follow_the_gaps():
    points = np.array([[0, 0], [9, 9], [0, 1], [9, 8], [-9, 9], [1, 0]], float)
    assert projection.regions(points, 3).tolist() == [0, 1, 0, 1, 2, 0]


@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2, max_side=8), elements=st.integers(-2, 2)))
def test_any_rows_give_finite_points(vectors):
    for points in projection.tsne(vectors), projection.onto(vectors, vectors[0], vectors[-1]):
        assert points.shape == (len(vectors), 2)
        assert np.isfinite(points).all()


@pytest.mark.parametrize("vectors", [np.ones((40, 30)), np.eye(30).repeat(30, axis=0), np.eye(40, 30)])
def test_equal_and_empty_rows_give_finite_points(vectors):
    assert np.isfinite(projection.tsne(vectors)).all()


@pytest.mark.parametrize("vectors", [np.eye(2), np.eye(3), np.eye(30).repeat(3, axis=0)])
def test_equal_axes_give_the_same_map_each_time(vectors):
    np.testing.assert_array_equal(projection.pca(vectors), projection.pca(vectors))
