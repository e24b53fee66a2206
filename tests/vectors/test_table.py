import copy
import pickle
import random
import tracemalloc
from unittest.mock import patch

import numpy as np
import pytest

import firth
from firth.formats import NgramTable, compose
from firth.text import Tokenizer
from firth.vectors import UnknownWordError, Vectors, evaluate
from firth.vectors.lexicon import Lexicon
from firth.vectors.sets import PairSet


def test_the_matrix_is_a_read_only_view():
    matrix = np.eye(2, dtype=np.float32)
    vectors = Vectors("ab", matrix)
    assert np.shares_memory(vectors.stored, matrix)
    with pytest.raises(ValueError, match="read-only"):
        vectors.matrix[0] = 5
    vectors["a"][0] = 5
    assert vectors["a"].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("words", "shape", "message"),
    [("ab", (3, 2), "2 words need"), ("ab", (2,), "2 words need"), ("aba", (3, 2), "'a' has 2")],
)
def test_words_and_rows_must_match(words, shape, message):
    with pytest.raises(ValueError, match=message):
        Vectors(words, np.ones(shape))


def test_an_integer_is_a_key_and_never_a_row(noise):
    with pytest.raises(KeyError, match="7 is not in the vocabulary"):
        noise[7]
    items = Vectors([7, 0, "0"], np.eye(3))
    assert [items.index(key) for key in (7, np.int64(0), "0")] == [0, 1, 2]
    assert [items.lexicon.typed(text) for text in ("7", "0", "8")] == [7, "0", "8"]


def test_the_exact_key_comes_before_the_models_normalisation():
    words = ["paris", "Paris", "café"]
    model, foreign = Vectors(words, np.eye(3), tokenizer=Tokenizer()), Vectors(words, np.eye(3))
    queries = ["Paris", "PARIS", "Cafe\u0301"] * 3
    assert [model.index(word) for word in queries] == model.lexicon.rows(queries).tolist() == [1, 0, 2] * 3
    assert "PARIS" in model
    assert "PARIS" not in foreign


def test_an_unknown_word_suggests_spellings(royal):
    with pytest.raises(UnknownWordError, match=r"^'qeuen' is not in the vocabulary; did you mean 'queen'\?$"):
        royal["qeuen"]
    assert royal.lexicon.suggestions("zebra") == []
    assert Vectors(["NASA"], np.ones((1, 1))).lexicon.suggestions("nasa") == ["NASA"]


def test_policies_for_unknown_words(royal):
    words = ["man", "zebra", "king"]
    np.testing.assert_array_equal(royal.lookup(words, "skip"), royal.matrix[[1, 3]])
    np.testing.assert_array_equal(royal.lookup(words, "zero"), [royal["man"], np.zeros(4), royal["king"]])
    with pytest.raises(KeyError, match="zebra"):
        royal[words]
    with pytest.raises(ValueError, match="missing must be"):
        royal.lookup(words, "ignore")


def test_an_unseen_word_comes_from_its_ngrams_after_a_save_too(subword, tmp_path):
    subword.save(tmp_path / "v.firth")
    for vectors in (subword, firth.load(tmp_path / "v.firth"), pickle.loads(pickle.dumps(subword))):
        np.testing.assert_array_equal(vectors["Kingg"], compose(["kingg"], subword.ngrams)[0])
        assert "kingg" not in vectors
        assert not vectors.matrix.flags.writeable


def test_a_word_with_no_stored_ngram_is_unknown(royal):
    ngrams = NgramTable(3, 4, 64, np.empty(0, np.int32), np.empty((0, 4), np.float32))
    with pytest.raises(KeyError, match="did you mean 'king'"):
        Vectors(royal.words, royal.matrix, ngrams=ngrams)["kingg"]


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_queries_never_copy_a_mapped_table(dtype, tmp_path):
    matrix = np.random.default_rng(0).normal(size=(8000, 500)).astype(dtype)
    Vectors(map(str, range(8000)), matrix).save(tmp_path / "v.firth", dtype=dtype)
    expected = Vectors(map(str, range(8000)), matrix.astype("f4")).similar("5")
    tracemalloc.start()
    vectors = copy.deepcopy(firth.load(tmp_path / "v.firth"))
    row, found = vectors["5"], vectors.similar("5")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < matrix.nbytes / 2
    assert dict(found) == pytest.approx(dict(expected), abs=1e-6)
    assert row.dtype == vectors.matrix.dtype == np.float32


def test_a_limit_keeps_the_first_rows(royal, tmp_path):
    royal.save(tmp_path / "v", format="word2vec-binary")
    assert firth.load(tmp_path / "v", limit=2).words == ["the", "man"]


@pytest.mark.parametrize(
    "passed_on",
    [
        lambda vectors: vectors,
        lambda vectors: pickle.loads(pickle.dumps(vectors)),
        lambda vectors: firth.vectors.align(vectors, vectors),
        copy.copy,
        copy.deepcopy,
    ],
)
def test_a_save_never_replaces_its_own_input(royal, tmp_path, passed_on):
    royal.save(path := tmp_path / "v.firth")
    with pytest.raises(ValueError, match="also an input"):
        passed_on(firth.load(path, limit=2)).save(path)
    assert len(firth.load(path)) == len(royal)


@pytest.mark.parametrize("name", ["v.bin", "v.BIN.gz", "v.csv"])
def test_a_name_that_promises_another_format_asks_for_it(royal, tmp_path, name):
    with pytest.raises(ValueError, match=r"format=.*word2vec-binary"):
        royal.save(tmp_path / name)
    assert not list(tmp_path.iterdir())
    royal.save(tmp_path / name, format="firth")


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize(
    "use",
    [
        lambda vectors: vectors["bad"],
        lambda vectors: vectors.lookup(["w1", "bad", "unknown"], "zero"),
        lambda vectors: vectors.similarity("w1", "bad"),
        lambda vectors: vectors.similarities(["w1"], ["bad"]),
        lambda vectors: vectors.similar("w1"),
        lambda vectors: vectors.embed(["w1 bad"]),
        lambda vectors: vectors.embed(vectors.words),
        lambda vectors: evaluate(vectors, PairSet("pairs", [("w1", "bad")], [1.0])),
    ],
)
def test_a_damaged_row_of_a_mapped_file_is_named_when_it_is_used(tmp_path, dtype, value, use):
    matrix = np.ones((5000, 2))
    matrix[0, 1] = 777
    Vectors(["bad", *(f"w{i}" for i in range(1, 5000))], matrix).save(path := tmp_path / "v", dtype=dtype)
    good, bad = (np.array([1, number], dtype).tobytes() for number in (777, value))
    path.write_bytes(path.read_bytes().replace(good, bad))
    with pytest.raises(ValueError, match="v: the vector of 'bad' holds NaN or infinity"):
        use(firth.load(path))


@pytest.mark.parametrize("function", ["align", "compare", "evaluate", "senses"])
def test_a_path_in_place_of_vectors_is_refused_with_the_fix(royal, function):
    with pytest.raises(ValueError, match=r"firth\.load, not str"):
        getattr(firth.vectors, function)("words.firth", royal)


def test_catching_an_unknown_word_seeks_no_spelling(royal):
    with patch.object(Lexicon, "suggestions", side_effect=AssertionError), pytest.raises(KeyError):
        royal["qeuen"]


def test_an_unknown_word_reads_alike_in_every_form_and_process(royal):
    with pytest.raises(UnknownWordError) as caught:
        royal["qeuen"]
    packed = pickle.dumps(caught.value)
    assert b"woman" not in packed
    for error in caught.value, pickle.loads(packed):
        assert (error.word, error.suggestions, error.args) == ("qeuen", ["queen"], (str(error),))
        assert "did you mean" in repr(error)


@pytest.mark.parametrize("change", [random.shuffle, lambda words: words.sort(), lambda words: words.pop(0)])
def test_the_words_cannot_be_parted_from_their_rows(royal, change):
    with pytest.raises(ValueError, match="read-only"):
        change(royal.words)
    for own in royal.words[:], copy.deepcopy(royal.words), pickle.loads(pickle.dumps(royal.words)):
        assert own == royal.words
        change(own)


def test_a_repeated_look_up_is_a_fresh_copy_of_an_exact_key():
    items = Vectors([7, "a"], np.eye(2))
    for _ in range(3):
        items[7][0] = 5
        assert items[[7, "a"]].tolist() == [[1, 0], [0, 1]]
    assert 7.0 not in items
    with pytest.raises(ValueError, match="not float"):
        items[7.0]


def test_an_arrow_column_is_a_batch_and_a_list_of_booleans_is_refused():
    import pyarrow as pa

    items = Vectors([0, 1, 2], np.eye(3))
    assert items.similar(pa.chunked_array([[2, 0], [1]])) == items.similar([2, 0, 1])
    with pytest.raises(ValueError, match="not a mask"):
        items[[True, False, True]]
