import inspect
import pickle
import subprocess
import sys
from unittest.mock import Mock

import gensim.models as theirs
import numpy as np
import pytest

import firth
from firth.gensim import models, utils
from firth.gensim.models import FastText, KeyedVectors, Word2Vec
from firth.gensim.models.callbacks import CallbackAny2Vec
from firth.gensim.models.word2vec import LineSentence
from firth.gensim.sentences import read_once

PROGRAM = """
import sys
from firth.gensim.models import Word2Vec

assert "numba" not in sys.modules
lines = ["a king rules the land", "a queen rules the land", "the king met the queen"]
model = Word2Vec([line.split() for line in lines], vector_size=50, window=2, min_count=1,
                 sg=1, negative=5, hs=0, workers=1, seed=42, epochs=20)
print(model.wv["king"].shape)
assert "gensim" not in sys.modules
"""


def train(model, corpus, **arguments):
    return model.train(corpus, total_examples=1, epochs=2, **arguments)


def test_a_gensim_program_runs_with_one_import_changed():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("(50,)\n", "")


@pytest.mark.parametrize("name", ["Word2Vec", "FastText", "KeyedVectors", "Phrases"])
def test_constructors_have_gensims_order_and_defaults(name):
    def parameters(package):
        return [(p.name, p.default) for p in inspect.signature(getattr(package, name)).parameters.values()]

    assert parameters(models) == parameters(theirs)


@pytest.mark.parametrize("recipe", [{}, {"sg": 1}, {"hs": 1}, {"hs": 1, "negative": 0}, {"cbow_mean": 0}])
def test_each_recipe_learns_the_topics(topics, small, purity, recipe):
    model = Word2Vec(topics, **small, **recipe)
    assert purity(model.wv) == 1
    assert hasattr(model, "syn1") == bool(model.hs) and hasattr(model, "syn1neg") == bool(model.negative)
    assert all(getattr(model, name).any() for name in ("syn1", "syn1neg") if hasattr(model, name))


def test_every_kind_of_corpus_gives_the_same_model(topics, small, tmp_path):
    expected = Word2Vec(topics, **small).wv.vectors
    for name in ("text.txt.gz", "text.csv"):
        utils.save_as_line_sentence(topics, tmp_path / name)
        np.testing.assert_array_equal(Word2Vec(corpus_file=tmp_path / name, **small).wv.vectors, expected)
    for corpus in (iter(topics), [" ".join(row) for row in topics], LineSentence(tmp_path / "text.txt.gz")):
        np.testing.assert_array_equal(Word2Vec(corpus, **small).wv.vectors, expected)
    model, generator = Word2Vec(**small), (row for row in topics)
    model.build_vocab(generator)
    model.train(generator, total_examples=model.corpus_count, epochs=5)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).wv.vectors, expected)


def test_each_call_reads_once(topics, small):
    class Counted:
        readings = 0

        def __iter__(self):
            self.readings += 1
            return iter(topics)

    Word2Vec(corpus := Counted(), **small)
    assert corpus.readings == 1
    (model := Word2Vec(**small)).build_vocab(corpus)
    train(model, corpus, callbacks=[CallbackAny2Vec()])
    assert corpus.readings == 3


@pytest.mark.parametrize(
    ("change", "readings"),
    [
        (lambda rows: None, 1),
        (lambda rows: rows.reverse(), 2),
        (lambda rows: rows[5].reverse(), 2),
        (lambda rows: rows[5].append(rows[6].pop(0)), 2),
    ],
)
def test_token_lists_are_read_again_only_if_they_changed(topics, small, monkeypatch, change, readings):
    model, twin, rows = Word2Vec(**small), Word2Vec(**small), [list(row) for row in topics]
    twin.build_vocab(iter(topics))
    monkeypatch.setattr("firth.gensim.sentences.read_once", read := Mock(wraps=read_once))
    model.build_vocab(rows)
    change(rows)
    train(model, rows)
    assert read.call_count == readings
    train(twin, rows)
    np.testing.assert_array_equal(model.wv.vectors, twin.wv.vectors)


def test_the_end_of_a_long_sentence_trains(small):
    model, sentence = Word2Vec(**small), ["a", "b"] * 15_000 + ["y", "z"]
    model.build_vocab([sentence])
    before = model.wv["z"].copy()
    assert train(model, [sentence]) == (60_004, 60_004)
    assert (model.wv["z"] != before).any()


def test_integer_tokens_come_before_positions(small, tmp_path):
    Word2Vec([[70, 1, 70, 90]] * 5, **small).save(tmp_path / "m")
    wv = Word2Vec.load(tmp_path / "m").wv
    assert wv.index_to_key == [70, 1, 90]
    assert [wv.get_index(key) for key in (70, np.int64(90), 0)] == [0, 2, 0]
    assert {key for key, _ in wv.most_similar(70)} == {1, 90}


@pytest.mark.parametrize("name", ["workers", "vector_size", "window", "epochs", "alpha"])
@pytest.mark.parametrize("value", [0, -1])
def test_a_setting_that_would_train_nothing_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        Word2Vec(**{name: value})


@pytest.mark.parametrize(
    ("corpus", "cause"),
    [([], "empty"), ([["a", "b", "a"]], "min_count=5.*count of 2"), (["a", "b"] * 5, r"pass \[tokens\]")],
)
def test_a_corpus_that_cannot_train_says_why(corpus, cause):
    with pytest.raises(ValueError, match=cause):
        Word2Vec(corpus)


def test_an_error_in_the_corpus_reaches_the_caller(topics):
    with pytest.raises(ZeroDivisionError):
        Word2Vec(topics[1 // row] for row in range(9, -1, -1))


def test_divergence_leaves_the_model_alone(topics, small):
    model = Word2Vec(topics, **small)
    before = model.wv.vectors.copy()
    with pytest.raises(ValueError, match="alpha=900"):
        train(model, topics, start_alpha=900)
    np.testing.assert_array_equal(model.wv.vectors, before)


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_an_update_keeps_rows_and_tree(topics, small, kind):
    model = kind(topics, hs=1, **small)
    vectors, nodes, path = model.wv.vectors.copy(), model.syn1.copy(), model.wv.get_vecattr("a1", "point")
    model.build_vocab([["a1", "e1", "e2"]], update=True)
    assert model.wv.index_to_key[40:] == ["e1", "e2"]
    np.testing.assert_array_equal(model.wv.vectors[:40], vectors)
    np.testing.assert_array_equal(model.syn1[:39], nodes[:39])
    assert set(path) <= set(model.wv.get_vecattr("a1", "point"))
    with pytest.warns(UserWarning, match="nothing was trained"):
        train(model, [["never", "seen"]])


def test_assigned_vectors_train_on_and_locked_ones_stay(topics, small):
    model = Word2Vec(hs=1, **small)
    model.wv = KeyedVectors(8)
    model.wv[["a1", "a2", "a3"]] = start = np.eye(3, 8, dtype=np.float32)
    model.wv.vectors_lockf = np.array([0, 1], np.float32)
    model.wv.most_similar("a1")
    train(model, topics)
    assert (model.wv.vectors != start).any(axis=1).tolist() == [False, True, True]
    np.testing.assert_allclose(dict(model.wv.most_similar("a1"))["a3"], model.wv.similarity("a1", "a3"), 1e-5)


def test_sorting_the_keys_keeps_the_tables_matched(topics, small):
    model = Word2Vec(topics, hs=1, **small)
    before = model.predict_output_word(["a1"]), model.score(topics[:3]).tolist()
    model.wv.set_vecattr(39, "count", 9999)
    model.wv.sort_by_descending_frequency()
    assert model.wv.get_vecattr(0, "count") == 9999 and model.score(topics[:3]).tolist() == before[1]
    assert dict(model.predict_output_word(["a1"])) == pytest.approx(dict(before[0]))


def test_callbacks_see_and_change_the_model(topics, small):
    class Recorder(CallbackAny2Vec):
        def on_train_begin(self, model):
            self.losses, self.tables = [], []

        def on_epoch_end(self, model):
            self.losses.append(model.get_latest_training_loss())
            self.tables.append(model.wv.vectors.copy())

    class Freezer(Recorder):
        def on_epoch_end(self, model):
            super().on_epoch_end(model)
            model.wv.vectors[0], model.wv.vectors_lockf[:] = 0.5, 0

    model = Word2Vec(topics, compute_loss=True, callbacks=[seen := Recorder()], **small)
    np.testing.assert_array_equal(model.wv.vectors, Word2Vec(topics, **small).wv.vectors)
    each = np.diff(seen.losses, prepend=0)
    assert len(each) == 5 and each[0] > each[-1] > 0 and type(seen.losses[0]) is float
    train(model, topics, callbacks=[seen := Freezer()])
    assert (seen.tables[1][0] == 0.5).all() and (seen.tables[1][1:] == seen.tables[0][1:]).all()


def test_callbacks_see_and_change_the_rate(topics, small):
    class Brake(CallbackAny2Vec):
        def on_epoch_end(self, model):
            seen.append((model.min_alpha_yet_reached, model.wv.vectors.copy()))
            model.alpha = model.min_alpha = 1e-12

    seen = []
    Word2Vec(topics, alpha=0.04, min_alpha=0.02, epochs=2, callbacks=[Brake()], **small)
    assert [rate for rate, _ in seen] == pytest.approx([0.03, 1e-12])
    np.testing.assert_allclose(seen[0][1], seen[1][1], atol=1e-7)


def test_a_token_of_another_type_is_a_type_error():
    with pytest.raises(TypeError, match="string or an integer"):
        Word2Vec([["a", 1.5]])


def test_a_trim_rule_keeps_and_discards(topics):
    answers = {"rare": utils.RULE_KEEP, "a1": utils.RULE_DISCARD}
    model = Word2Vec(
        [*topics, ["rare", "odd"]], trim_rule=lambda word, *_: answers.get(word, utils.RULE_DEFAULT)
    )
    assert [word in model.wv for word in ("rare", "odd", "a1", "a2")] == [True, False, False, True]


@pytest.mark.parametrize("recipe", [{"sg": 1}, {"sg": 0}, {"cbow_mean": 0, "epochs": 1, "alpha": 0.01}])
def test_scores_and_predictions_are_gensims(topics, small, tmp_path, recipe):
    original = theirs.Word2Vec(topics, hs=1, **small, **recipe)
    original.save(str(tmp_path / "m"))
    model, sentences = Word2Vec.load(tmp_path / "m"), [*topics[:5], ["a1", "unknown", "b2"], ["c1"]]
    np.testing.assert_allclose(
        model.score(sentences), original.score(sentences), rtol=0.03
    )  # its table is coarse
    found, expected = (dict(m.predict_output_word(["a1", "a2", "unknown"])) for m in (model, original))
    assert found == pytest.approx(expected, rel=1e-4)


def test_many_sentences_are_scored_in_order(topics):
    model = Word2Vec(topics, hs=1, vector_size=8)
    assert model.score(topics * 3).tolist() == model.score(topics).tolist() * 3
    assert model.score([]).shape == (0,)


def test_the_probabilities_of_all_words_sum_to_one(topics, small):
    model = Word2Vec(topics, hs=1, negative=0, **small)
    assert np.exp(model.score([[word] for word in model.wv.index_to_key])).sum() == pytest.approx(1)


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_a_save_is_a_firth_file_that_trains_on_the_same(topics, small, tmp_path, kind):
    model = kind(topics, hs=1, **small)
    model.note, model.function = {"by": "me"}, print
    model.save(tmp_path / "model.txt")
    np.testing.assert_array_equal(firth.Model.load(tmp_path / "model.txt").vectors.matrix, model.wv.vectors)
    for mmap in (None, "r"):
        loaded, twin = Word2Vec.load(tmp_path / "model.txt", mmap=mmap), pickle.loads(pickle.dumps(model))
        assert type(loaded) is kind and loaded.note == {"by": "me"}
        assert loaded.wv.vectors.flags.writeable == (mmap is None)
        train(loaded, topics), train(twin, topics)
        np.testing.assert_array_equal(loaded.wv.vectors, twin.wv.vectors)


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
def test_a_model_without_a_vocabulary_saves(tmp_path, kind):
    kind(window=9, hs=1).save(tmp_path / "m")
    assert kind.load(tmp_path / "m").window == 9


@pytest.mark.parametrize("rate", [0.05, 0.15, 0.2])
def test_a_native_model_loads(topics, tmp_path, rate):
    native = firth.train(topics, dim=8, architecture="cbow", window=3, epochs=1, learning_rate=rate)
    native.save(tmp_path / "m")
    model = Word2Vec.load(tmp_path / "m")
    assert (model.sg, model.window, model.vector_size) == (0, 3, 8)
    assert model._settings().learning_rate == pytest.approx(native.settings.learning_rate)
    np.testing.assert_array_equal(KeyedVectors.load(tmp_path / "m").vectors, native.vectors.matrix)


def test_vectors_saved_over_a_model_move_it_aside(topics, small, tmp_path):
    model = Word2Vec(topics, **small)
    model.save(tmp_path / "m")
    with pytest.warns(UserWarning, match="m.full-model-1"):
        model.wv.save(tmp_path / "m")
    np.testing.assert_array_equal(Word2Vec.load(tmp_path / "m.full-model-1").syn1neg, model.syn1neg)
    with pytest.raises(ValueError, match=r"use KeyedVectors\.load"):
        Word2Vec.load(tmp_path / "m")


def test_none_of_firths_own_defaults_reaches_a_gensim_model(topics, tmp_path):
    model = Word2Vec(topics, vector_size=8)
    model.save(tmp_path / "m")
    stored = firth.Model.load(tmp_path / "m")
    expected = {
        "epochs": 5,
        "sample": 1e-3,
        "weight_decay": 0,
        "spelling": 0,
        "centre": False,
        "shuffle": False,
    }
    assert {name: getattr(stored.settings, name) for name in expected} == expected
    np.testing.assert_array_equal(stored.vectors.matrix, model.wv.vectors)
    with pytest.raises(ValueError, match="epochs"):
        Word2Vec(topics, epochs=None)
