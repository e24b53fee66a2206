import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from firth import Vectors
from firth.text import Tokenizer

pd = pytest.importorskip("pandas")

ROWS = np.array([[1, 2], [3, 4]], np.float32)
KEYS = st.one_of(st.lists(kind, min_size=1, unique=True) for kind in (st.text(), st.integers(-9, 2**62)))


@given(KEYS, st.integers(1, 12), st.sampled_from(["f2", "f4"]))
def test_vectors_come_back_from_pandas_and_arrow(keys, dim, dtype):
    matrix = np.random.default_rng(0).normal(size=(len(keys), dim)).astype(dtype)
    vectors = Vectors(keys, matrix, counts=np.arange(len(keys)))
    from_arrow = Vectors.from_arrow(vectors.to_arrow())
    for back in from_arrow, Vectors.from_pandas(vectors.to_pandas()):
        assert back.words == keys and np.array_equal(back.matrix, matrix)
    assert np.array_equal(from_arrow.counts, vectors.counts)


@pytest.mark.parametrize(
    ("frame", "keys"),
    [
        (pd.DataFrame({"x": [1, 3], "y": [2, 4]}, ["a", "b"]), ["a", "b"]),
        (pd.DataFrame(ROWS), [0, 1]),
        (pd.DataFrame(ROWS, ["a", "b"]).reset_index(), ["a", "b"]),
        (pd.DataFrame(ROWS).assign(id=[7, 8]), [7, 8]),
        (pd.DataFrame(ROWS, [7, 8]).assign(count=[5, 6]), [7, 8]),
        (pd.DataFrame({"word": ["a", "b"], "embedding": list(ROWS)}, [9, 4]), ["a", "b"]),
        (pd.DataFrame({"embedding": ROWS.tolist(), "title": ["x", "y"]}, ["a", "b"]), ["a", "b"]),
        (pd.DataFrame({"embedding": ROWS.tolist()}, [7, 8]), [7, 8]),
    ],
)
def test_frames_as_people_lay_them_out(frame, keys):
    vectors = Vectors.from_pandas(frame)
    assert vectors.words == keys and np.array_equal(vectors.matrix, ROWS)


def test_changing_a_frame_changes_no_vectors():
    vectors = Vectors(["a", "b"], ROWS.copy())
    back = Vectors.from_pandas(frame := vectors.to_pandas())
    frame.iloc[0, 0] = 9
    assert vectors["a"][0] == back["a"][0] == 1


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        (pd.DataFrame(ROWS, ["a", "a"]), "'a'"),
        (pd.DataFrame([[1, None]], ["a"], dtype="Float32"), "'a' has a value that is missing"),
        (pd.DataFrame({"key": ["a", 1], "vector": ROWS.tolist()}), "does not hold keys with vectors"),
        (pa.table({"key": ["a", "b"], "vector": [[1.0], [1.0, 2.0]]}), "row 2: the row has 2 values"),
        (pa.table({"key": ["a", "a"], "vector": ROWS.tolist()}), "'a' has 2"),
        (pa.table({"key": ["a"]}), "needs a column 'vector'"),
        (pd.DataFrame(ROWS).assign(item=[7, 8]), "may be the index or 'item'"),
        (ROWS, "not ndarray"),
    ],
)
def test_what_is_wrong_is_named(given, problem):
    with pytest.raises(ValueError, match=problem):
        (Vectors.from_pandas if isinstance(given, pd.DataFrame) else Vectors.from_arrow)(given)


@pytest.mark.parametrize("tokenizer", [Tokenizer(), None])
def test_capitals_have_vectors_in_spacy_also_once_it_is_saved(tokenizer, tmp_path):
    spacy = pytest.importorskip("spacy")
    nlp = Vectors(["king", "london"], ROWS, tokenizer=tokenizer).to_spacy()
    nlp.to_disk(tmp_path)
    for pipeline in nlp, spacy.load(tmp_path):
        king, of, london = pipeline("King of LONDON")
        assert np.array_equal([king.vector, london.vector], ROWS) and not of.has_vector
        assert not king.is_oov and pipeline.vocab["King"].has_vector
    assert nlp.vocab.strings[nlp.vocab.vectors.most_similar(ROWS)[0][0, 0]] == "king"


def test_cased_vectors_keep_their_cases_in_spacy():
    pytest.importorskip("spacy")
    nlp = Vectors(["apple", "Apple"], ROWS).to_spacy("de")
    assert np.array_equal([token.vector for token in nlp("apple Apple")], ROWS)
    nlp.add_pipe("ner")
    with pytest.raises(ValueError, match="has vectors"):
        Vectors(["a", "b"], ROWS).to_spacy(nlp)
