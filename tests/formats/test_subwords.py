import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth.formats import NgramTable, compose, subwords
from firth.text import ngram_buckets


@given(
    st.lists(st.text(max_size=12) | st.integers(), max_size=9),
    st.sampled_from([(50, 1), (50, 3), (5000, 2), (50, None)]),
    st.booleans(),
    st.sampled_from([0, 5000]),
)
def test_a_vector_is_the_mean_of_its_rows_with_zeros_for_absent_buckets(words, layout, own, most_indexed):
    buckets, step = layout
    rng = np.random.default_rng(0)
    ids = np.arange(0, buckets if step else 0, step, np.int32)
    full = np.zeros((buckets, 3), np.float32)
    full[ids] = rng.standard_normal((len(ids), 3))
    own_rows = rng.standard_normal((len(words), 3), np.float32) if own else None
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subwords, "_HASHES", 60)
        patch.setattr(subwords, "_CELLS", 40)
        patch.setattr(subwords, "_MOST_INDEXED", most_indexed)
        result = compose(words, NgramTable(3, 5, buckets, ids, full[ids]), own_rows)
    assert result.shape == (len(words), 3)
    for number, word in enumerate(words):
        rows = [*full[ngram_buckets([word], 3, 5, buckets)[1]], *([own_rows[number]] if own else [])]
        np.testing.assert_allclose(result[number], np.mean(rows, axis=0) if rows else 0, atol=1e-6)


def test_own_rows_are_recovered_from_composed_vectors():
    random = np.random.default_rng(0)
    ngrams = NgramTable(3, 5, 64, np.arange(0, 64, 2, dtype=np.int32), random.random((32, 4), np.float32))
    words, own = ["king", "é", "</s>", 7], random.random((4, 4), np.float32)
    recovered = subwords.recover_own_rows(words, ngrams, compose(words, ngrams, own))
    np.testing.assert_allclose(recovered, own, atol=1e-5)
