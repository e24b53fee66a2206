import pickle
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import firth
from firth import formats
from firth.formats.quantized import quantize
from firth.vectors.storage import Storage

WORDS = [f"w{row}" for row in range(2000)]
MATRIX = np.random.default_rng(0).standard_normal((len(WORDS), 300), np.float32)


@pytest.fixture
def saved(tmp_path):
    def save(dtype):
        firth.Vectors(WORDS, MATRIX).save(tmp_path / dtype, dtype=dtype)
        return firth.load(tmp_path / dtype)

    return save


def test_int8_takes_a_quarter_and_answers_alike(saved):
    small, full = saved("int8"), saved("float32")
    assert small.source.stat().st_size < 0.26 * full.source.stat().st_size
    assert small.stored.dtype == np.int8
    assert small["w7"].dtype == small.matrix.dtype == np.float32
    assert (
        np.abs(small.similarity(WORDS[1:], WORDS[:-1]) - full.similarity(WORDS[1:], WORDS[:-1])).max() < 0.003
    )
    pairs = zip(small.similar(WORDS[:300]), full.similar(WORDS[:300]))
    assert np.mean([len(dict(ours).keys() & dict(true)) for ours, true in pairs]) > 9.8
    for same in firth.load(small.source, limit=9), pickle.loads(pickle.dumps(small)):
        assert same.stored.dtype == np.int8
        assert np.array_equal(same["w7"], small["w7"])


@given(arrays(np.float32, (3, 5), elements=st.floats(-(2.0**126), 2.0**126, width=32)))
def test_a_value_moves_by_half_a_step_at_most(rows):
    steps = np.abs(rows).max(axis=1, keepdims=True) / 127
    assert (np.abs(np.asarray(quantize(rows)) - rows) <= 0.501 * steps + 1e-42).all()


@given(st.integers(0, 999), st.integers(1, 130), st.integers(1, 9), st.sampled_from([None, 1, 50]))
def test_the_search_by_integers_is_exact(seed, dim, count, top):
    random = np.random.default_rng(seed)
    rows = (1 + 0.05 * random.standard_normal((200, dim))).astype(np.float32)  # all nearly alike
    rows *= random.choice(np.float32([0, -1, 1e-20, 1, 1e20]), (200, 1))
    queries, table = random.standard_normal((count, dim), np.float32), quantize(rows)
    _, scores = Storage(table).nearest(queries, 5, top)
    assert scores == pytest.approx(Storage(np.asarray(table)).nearest(queries, 5, top)[1], abs=1e-6)


def test_an_int8_subword_model_serves_as_its_float32_values_do(tmp_path):
    texts = ["the king rules the land", "the queen rules the kingdom"] * 5
    firth.train(texts, dim=8, epochs=1, min_count=1, subwords=(2, 3)).vectors.save(
        tmp_path / "a", dtype="int8"
    )
    (small := firth.load(tmp_path / "a")).save(tmp_path / "b")
    full = firth.load(tmp_path / "b")
    for ask in (
        lambda vectors: vectors["kings"],
        lambda vectors: vectors.embed("the kings rule"),
        lambda vectors: vectors.analogy("king", "queen", "land", method="mul")[0][1],
        lambda vectors: firth.vectors.align(vectors, full)["kings"],
        lambda vectors: firth.train(texts, start=vectors, epochs=1, threads=1).vectors.matrix,
        lambda vectors: firth.gensim.models.KeyedVectors.load(vectors.source).get_mean_vector(["king"]),
    ):
        assert ask(small) == pytest.approx(ask(full), abs=1e-5)
    for format in "fasttext", "word2vec-text", "word2vec-binary", "glove", "parquet", "numpy":
        small.save(tmp_path / format, format)
        assert formats.read(tmp_path / format).matrix == pytest.approx(full.matrix, abs=1e-5)


@pytest.mark.parametrize(("value", "message"), [(np.nan, "'b' holds NaN"), (3e38, "up to 1e")])
def test_what_int8_cannot_hold_is_refused(tmp_path, value, message):
    with pytest.raises(ValueError, match=message):
        firth.Vectors(["a", "b"], np.float32([[1], [value]])).save(tmp_path / "a", dtype="int8")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("scales", [None, [1], [1, -1], [1, np.nan], [1, 1e37], [[1], [1]]])
def test_damaged_scales_are_refused_on_opening(tmp_path, scales):
    tensors = {"vectors": np.ones((2, 3), np.int8), "keys.lines": np.frombuffer(b"a\nb", np.uint8)}
    tensors |= {"vectors.scales": np.float32(scales)} if scales else {}
    safetensors.numpy.save_file(tensors, tmp_path / "a", {"format": "firth", "version": "2"})
    with pytest.raises(formats.FormatError, match="scale"):
        firth.load(tmp_path / "a")


@pytest.mark.parametrize(("dtype", "version"), [("float32", "1"), ("float16", "1"), ("int8", "2")])
def test_only_int8_needs_the_second_version(saved, dtype, version):
    with safetensors.safe_open(saved(dtype).source, "numpy") as file:
        assert file.metadata()["version"] == version


def test_an_int8_query_loads_no_compiler(saved):
    code = "import firth, sys; firth.load(sys.argv[1]).similar('w1'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, saved("int8").source], text=True).split()
    assert {"numba", "simsimd", "torch"}.intersection(loaded) == {"simsimd"}


@pytest.mark.parametrize("dtype", [None, "float32", "float16", "int8"])
def test_faiss_may_normalise_the_matrix_in_place(saved, dtype):
    faiss = pytest.importorskip("faiss")
    vectors = saved(dtype) if dtype else firth.Vectors(WORDS, MATRIX.copy())
    before, row, units = vectors.similar("w1"), vectors["w1"], vectors.normalized()
    faiss.normalize_L2(vectors.matrix)
    assert np.allclose(vectors.matrix, units, atol=1e-6)
    units[:] = 0
    assert vectors.similar("w1") == before
    assert np.array_equal(vectors["w1"], row)
    if dtype:
        assert np.array_equal(firth.load(vectors.source)["w1"], row)


@pytest.mark.skipif(sys.platform == "win32", reason="replaces a mapped file")
def test_the_matrix_is_that_of_the_opened_file_though_it_was_replaced(saved):
    vectors = saved("float32")
    firth.Vectors(["a"], np.ones((1, 2))).save(vectors.source)
    assert np.array_equal(vectors.matrix, MATRIX)


def test_normalized_keeps_zeros():
    assert firth.Vectors(["a", "b"], np.float32([[0, 0], [0, 4]])).normalized().tolist() == [[0, 0], [0, 1]]
