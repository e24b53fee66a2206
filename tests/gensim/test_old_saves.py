"""What Gensim 0.12 to 3.8 saved, some of it under Python 2. The files are those that Gensim installs."""

import pickle
import shutil
from pathlib import Path

import gensim.models as theirs
import numpy as np
import pytest
from gensim.test.utils import common_texts, datapath

import firth
from firth import formats
from firth.gensim import models

DATA = Path(datapath(""))
MODELS = [
    *(f"old_w2v_models/w2v_{release}.mdl" for release in ["0.13.4", "1.0.0", "2.3.0", "3.2.0", "3.4.0"]),
    *("word2vec_old_sep", "word2vec_3.3", "model-from-gensim-3.8.0.w2v", "compatible-hash-true.model"),
]
BEFORE_WV = [
    "w2v-lee-v0.12.0",
    "old_w2v_models/w2v_0.13.0.mdl",
    "word2vec_pre_kv_sep_py2",
    "word2vec_pre_kv_py3",
]
OLD_HASH = ["fasttext_old", "fasttext_old_sep", "ft_kv_3.6.0.model.gz", "ft_model_2.3.0", "lee_fasttext"]


def unpickled(name):
    return pickle.loads((DATA / name).read_bytes(), encoding="latin-1")


def trains_on(model):
    before = model.wv.vectors.copy()
    text = [[*model.wv.index_to_key[:9], "newcomer"]] * 200
    model.build_vocab(text, update=True)
    model.train(text, total_examples=len(text), epochs=5)
    return "newcomer" in model.wv.key_to_index and not np.array_equal(model.wv.vectors[: len(before)], before)


def assert_same_vectors(wv, original):
    assert wv.index_to_key == original.index_to_key
    np.testing.assert_array_equal(wv.vectors, original.vectors)
    np.testing.assert_array_equal(wv.expandos["count"], original.expandos["count"])


@pytest.mark.parametrize("name", MODELS)
def test_models_are_those_that_gensim_4_loads(name):
    model, original = models.Word2Vec.load(DATA / name), theirs.Word2Vec.load(datapath(name))
    assert_same_vectors(model.wv, original.wv)
    np.testing.assert_array_equal(model.syn1neg, original.syn1neg)
    for attribute in ("epochs", "sample", "min_count", "seed", "hs", "sg", "corpus_total_words"):
        assert getattr(model, attribute) == getattr(original, attribute)
    assert type(model).__name__ == type(original).__name__
    assert formats.holds_model(DATA / name) and trains_on(model)


def test_vectors_are_those_that_gensim_4_loads():
    path = datapath("old_keyedvectors_320.dat")
    assert_same_vectors(models.KeyedVectors.load(path), theirs.KeyedVectors.load(path))


@pytest.mark.parametrize("name", BEFORE_WV)
def test_models_from_before_keyed_vectors_load_whole(name):
    model, original = models.Word2Vec.load(DATA / name), unpickled(name)
    table = np.load(DATA / f"{name}.syn0.npy") if "sep" in name else original.syn0
    np.testing.assert_array_equal(model.wv[original.index2word], table)
    for key, entry in original.vocab.items():
        for attribute in ("count", "code", "point") if original.hs else ("count",):
            np.testing.assert_array_equal(model.wv.get_vecattr(key, attribute), getattr(entry, attribute))
    assert trains_on(model)


def test_buckets_that_were_packed_find_their_rows():
    wv, original = (
        load("compatible-hash-true.model").wv
        for load in (lambda name: models.FastText.load(DATA / name), unpickled)
    )
    for bucket, row in original.hash2index.items():
        np.testing.assert_array_equal(wv.vectors_ngrams[bucket], original.vectors_ngrams[row])
    wv.adjust_vectors()
    np.testing.assert_allclose(wv.vectors, original.vectors, atol=1e-6)


@pytest.mark.parametrize("name", OLD_HASH)
def test_ngrams_of_another_hash_are_left_out_with_a_note(name):
    with pytest.warns(UserWarning, match="only its words' vectors"):
        wv = models.KeyedVectors.load(DATA / name)
    assert len(wv) in (12, 1762, 1763) and wv.get_vecattr(0, "count") > 3 and "unseenword" not in wv


@pytest.mark.parametrize("name", sorted(path.name for path in DATA.glob("phrase[rs]-[3ns]*")))
def test_phrases_are_those_that_gensim_4_loads(name):
    phrases, original = models.Phrases.load(DATA / name), theirs.Phrases.load(datapath(name))
    assert phrases.find_phrases(common_texts) == pytest.approx(original.find_phrases(common_texts))
    assert list(phrases[common_texts]) == list(original[common_texts]) != common_texts
    assert firth.load(DATA / name).tokenizer.join(["graph", "minors"]) == ["graph_minors"]


@pytest.mark.parametrize(("spelling", "key"), [(b"caf\xc3\xa9", "café"), (b"caf\xe9s", "cafés")])
def test_byte_strings_of_python_2_become_text(tmp_path, spelling, key):
    content = (DATA / "word2vec_old").read_bytes()
    assert content.count(b"U\x05graph") == 1
    (tmp_path / "m").write_bytes(content.replace(b"U\x05graph", b"U\x05" + spelling))
    np.testing.assert_array_equal(firth.load(tmp_path / "m")[key], firth.load(DATA / "word2vec_old")["graph"])


def test_a_model_without_its_output_rows_trains_on(tmp_path):
    original = unpickled("model-from-gensim-3.8.0.w2v")
    del original.trainables.syn1, original.trainables.syn1neg
    (tmp_path / "m").write_bytes(pickle.dumps(original, 2))
    assert trains_on(models.Word2Vec.load(tmp_path / "m"))


def test_saves_of_python_3_4_load_although_it_misnames_a_module():
    assert trains_on(models.Word2Vec.load(DATA / "word2vec_pre_kv_sep_py3_4"))


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(formats.FormatError, match=r"py2\.syn0\.npy"):
        firth.load(shutil.copy(DATA / "word2vec_pre_kv_sep_py2", tmp_path))
