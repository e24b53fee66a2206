"""Reading what Gensim saved, and what only pretends to be that."""

import contextlib
import os
import pickle
import tracemalloc

import gensim.models as theirs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import firth
from firth import formats
from firth.gensim import models

TEXT = [["a", "bc", "def"], ["bc", "a", "a", "gh"]] * 3
TINY = {"vector_size": 2, "min_count": 1, "workers": 1}


@pytest.fixture(scope="module")
def originals():
    phrases = theirs.Phrases(TEXT, 1, 0.1, connector_words=["bc"])
    fasttext = theirs.FastText(TEXT, bucket=5, **TINY)
    return [theirs.Word2Vec(TEXT, hs=1, **TINY), fasttext, fasttext.wv, phrases, phrases.freeze()]


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz") / "file"


@pytest.mark.parametrize("kind", ["Word2Vec", "FastText"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("m", {}),
        ("m", {"sep_limit": 9}),
        ("m.gz", {"sep_limit": 9}),
        ("m", {"pickle_protocol": 2}),
        ("m", {"pickle_protocol": 5}),
    ],
)
def test_models_load_whole_and_train_on(topics, small, purity, tmp_path, kind, name, options):
    original = getattr(theirs, kind)(
        topics, hs=1, window=3, **small, **{"bucket": 99} if kind == "FastText" else {}
    )
    original.save(path := str(tmp_path / name), **options)
    model = getattr(models, kind).load(path)
    assert model.wv.index_to_key == original.wv.index_to_key and (model.window, model.hs) == (3, 1)
    np.testing.assert_allclose(firth.load(path).matrix, original.wv.vectors, atol=1e-5)
    np.testing.assert_array_equal(model.syn1neg, original.syn1neg)
    for attribute in ("count", "code", "point"):
        np.testing.assert_array_equal(*(m.wv.get_vecattr("b1", attribute) for m in (model, original)))
    model.build_vocab(topics + [["e1", "e2"]] * 30, update=True)
    model.train(topics, total_examples=1, epochs=1)
    assert purity(model.wv) > 0.9


def test_convert_keeps_a_model(originals, tmp_path, cli):
    originals[0].save(str(tmp_path / "m"))
    assert cli("convert", tmp_path / "m", tmp_path / "m.firth", "--json").json[0]["holds"] == "model"
    assert formats.holds_model(tmp_path / "m")
    assert models.Word2Vec.load(tmp_path / "m.firth").corpus_count == 6
    assert len(firth.Model.load(tmp_path / "m").train([["a", "new"]] * 9).vectors) == 5


def test_convert_keeps_phrases(originals, tmp_path, cli):
    originals[3].save(str(tmp_path / "p"))
    assert cli("convert", tmp_path / "p", tmp_path / "p.firth").status == 0
    assert models.Phrases.load(tmp_path / "p.firth").vocab == originals[3].vocab


def test_numpy_keys_attributes_and_spare_room_load(tmp_path):
    original = theirs.KeyedVectors(2, count=4)
    for key in (np.int64(7), np.str_("é"), "c"):
        original.add_vector(key, np.ones(2))
    original.set_vecattr("c", "tag", "noun")
    original.save(str(tmp_path / "kv"))
    wv = models.KeyedVectors.load(tmp_path / "kv")
    assert wv.index_to_key == [7, "é", "c"] and wv.get_vecattr("c", "tag") == "noun"
    assert not formats.holds_model(tmp_path / "kv")


def test_side_files_must_be_there_and_hold_no_pickle(originals, tmp_path):
    originals[0].save(str(tmp_path / "m"), sep_limit=0)
    side = tmp_path / "m.wv.vectors.npy"
    side.unlink()
    with pytest.raises(ValueError, match=side.name):
        firth.load(tmp_path / "m")
    np.save(side, np.array([[print]], object))
    with pytest.raises(ValueError, match="array of object"):
        firth.load(tmp_path / "m")


def test_another_name_is_refused_and_never_called(tmp_path):
    class Intruder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    wv = theirs.KeyedVectors(2)
    wv.extra = Intruder()
    wv.save(str(tmp_path / "kv"))
    for load in (firth.load, models.KeyedVectors.load):
        with pytest.raises(ValueError, match=r"names '\w+\.mkdir'"):
            load(tmp_path / "kv")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "body",
    [
        b"}r\xff\xff\xff\x7f",  # a memo with two thousand million places
        b"}\x8e" + (2**40).to_bytes(8, "little"),  # a terabyte of bytes
        b"})" + b"\x85" * 20_000 + b"Ns",  # a deep tuple as a key
        b"})" + b"".join(b"\x94h%c\x86" % n for n in range(200)) + b"Ns",  # a key of 2²⁰⁰ leaves
    ],
    ids=["memo", "bytes", "deep", "wide"],
)
def test_small_files_cost_little(scratch, body):
    scratch.write_bytes(b"\x80\x04" + body + b".")
    tracemalloc.start()
    with pytest.raises(formats.FormatError):
        firth.load(scratch)
    assert tracemalloc.get_traced_memory()[1] < 20e6
    tracemalloc.stop()


def test_one_value_cannot_be_repeated_without_end(scratch):
    wv = theirs.KeyedVectors(2)
    wv.index_to_key = ["x" * 10_000] * 10_000
    scratch.write_bytes(pickle.dumps(wv))
    with pytest.raises(ValueError, match="times its size"):
        firth.load(scratch)


@settings(max_examples=15)
@given(
    st.lists(st.text(st.characters(), max_size=70) | st.integers(-(2**63), 2**63), unique=True, max_size=40)
)
def test_any_keys_load(scratch, keys):
    keys = list(dict.fromkeys([*keys, *map(str, range(8000))]))  # enough to cross the pickle's frames
    original = theirs.KeyedVectors(1)
    original.index_to_key, original.key_to_index = keys, dict(zip(keys, range(len(keys))))
    original.vectors, original.expandos = np.ones((len(keys), 1)), {"twin": np.array(keys, object)}
    original.save(str(scratch))
    wv = models.KeyedVectors.load(scratch)
    assert wv.index_to_key == keys == wv.expandos["twin"].tolist()


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("generator", [np.random.RandomState, np.random.default_rng])
def test_saves_of_loaded_models_load_whatever_their_seed(tmp_path, seed, mmap, generator):
    original = theirs.Word2Vec(TEXT, seed=seed, **TINY)
    original.random = generator(seed)
    original.save(str(tmp_path / "first"), sep_limit=0)
    theirs.Word2Vec.load(str(tmp_path / "first"), mmap=mmap).save(str(tmp_path / "second"))
    for name in ("first", "second"):
        model = models.Word2Vec.load(tmp_path / name)
        np.testing.assert_array_equal(model.wv.vectors, original.wv.vectors)
        assert model.train(TEXT, total_examples=6, epochs=1)[1] == 21


@pytest.mark.parametrize("part", ["wv.vectors", "syn1", "syn1neg"])
def test_a_table_from_a_larger_save_is_refused(originals, tmp_path, part):
    originals[0].save(str(tmp_path / "m"), sep_limit=0)
    np.save(tmp_path / f"m.{part}.npy", np.ones((9, 2), np.float32))
    with pytest.raises(formats.FormatError, match="9"):
        models.Word2Vec.load(tmp_path / "m")


def test_vectors_and_their_counts_are_old_or_new_together_at_every_moment(tmp_path, monkeypatch):
    paths, seen, rename = (tmp_path / "v.txt", tmp_path / "v.vocab"), set(), os.replace

    def save(value):
        wv = models.KeyedVectors(1)
        wv.add_vectors(["a"], [[value]], {"count": [value]})
        wv.save_word2vec_format(*paths)

    def look():
        with contextlib.suppress(FileNotFoundError):
            wv = models.KeyedVectors.load_word2vec_format(*paths)
            seen.add((wv["a"][0], wv.get_vecattr("a", "count")))

    save(1)
    monkeypatch.setattr(os, "replace", lambda *names: (look(), rename(*names), look()))
    save(2)
    assert seen == {(1, 1), (2, 2)}


def test_another_programs_pickle_says_what_it_is(scratch):
    scratch.write_bytes(pickle.dumps(range(3)))
    with pytest.raises(ValueError, match=r"a Python pickle of builtins\.range"):
        firth.load(scratch)
