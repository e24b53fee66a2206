"""Training on from a model, or from anyone's vectors."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.backends.reference import hierarchical_step
from firth.formats import Embeddings, Network
from firth.formats.checks import check
from firth.formats.huffman import huffman_tree
from firth.training.grafting import grown_tree


@pytest.fixture
def model(kind, make_text):
    return firth.train(make_text(topics=range(5)), **kind)


@pytest.fixture(scope="module")
def more(make_text):
    return make_text(seed=1, topics=range(3, 8))


def test_new_words_are_appended_and_old_ones_keep_their_meaning(model, more, purity):
    old = model.vectors
    bits, nearest = old.matrix.tobytes(), old.similar("t3w0")
    assert model.train(more) is model
    new = model.vectors
    assert new.words[:60] == old.words and len(new) == 96
    assert new.counts.sum() == 30_000
    assert purity(new) > 0.95
    assert [record.epoch for record in model.history] == list(range(1, 11))
    assert (old.matrix.tobytes(), old.similar("t3w0")) == (bits, nearest)
    word, cosine = new.similar("t3w0")[0]
    assert cosine == pytest.approx(
        new["t3w0"] @ new[word] / np.linalg.norm(new["t3w0"]) / np.linalg.norm(new[word])
    )


def test_each_further_run_starts_at_half_the_first_rate(text):
    model = firth.train(text, dim=4, epochs=1, learning_rate=0.04).train(text)
    model.train(text, learning_rate=0.001).train(text)
    assert [record.learning_rate for record in model.history] == [0.04, 0.02, 0.001, 0.02]


def test_frozen_words_keep_their_bits_while_others_learn(model, more):
    old = model.vectors
    some = firth.train(more, start=model, freeze=["T3W0", "t4w1"]).vectors
    assert some[["t3w0", "t4w1"]].tobytes() == old[["t3w0", "t4w1"]].tobytes()
    assert not np.array_equal(some["t3w5"], old["t3w5"])
    model.train(more, freeze=True)
    assert model.vectors.matrix[:60].tobytes() == old.matrix.tobytes()
    assert model.vectors.similar("t7w0", k=1)[0][0].startswith("t7")


@pytest.mark.parametrize("length", [1, 3, 10, 100])
def test_foreign_vectors_of_any_length_are_adapted(kind, length, make_text, more, purity):
    trained = firth.train(make_text(topics=range(5)), dim=16, sample=0).vectors
    foreign = firth.Vectors(trained.words, length * trained.matrix / trained.norms[:, None])
    adapted = firth.train(more, start=foreign, **kind).vectors
    assert purity(adapted, adapted.words[60:]) > 0.9
    assert np.mean([adapted.similarity(foreign[word], word) for word in foreign.words]) > 0.8
    frozen = firth.train(more, start=foreign, freeze=True, **kind).vectors
    assert frozen.matrix[:60].tobytes() == foreign.matrix.tobytes()


def test_subword_vectors_alone_start_as_they_were(text):
    vectors = firth.train(text, dim=8, subwords=(3, 4), epochs=1).vectors
    again = firth.train(text, start=vectors, learning_rate=1e-9, epochs=1).vectors
    np.testing.assert_allclose(again[["t0w0", "t1w77"]], vectors[["t0w0", "t1w77"]], atol=1e-5)


@pytest.mark.parametrize(
    "change",
    [
        {"dim": 9},
        {"objective": "hierarchical"},
        {"subwords": (3, 6)},
        {"lowercase": False},
        {"tokenizer": "spaces"},
        {"tokenizer": "uax29"},
        {"phrases": True},
    ],
)
def test_a_change_that_the_model_rules_out_is_refused_by_name(change, text):
    model = firth.train(text, dim=8, epochs=1)
    with pytest.raises(ValueError, match=f"cannot change {next(iter(change))}"):
        model.train(text, **change)


def test_a_failed_run_leaves_the_model_as_it_was(text):
    model = firth.train(text, dim=8, epochs=1)
    bits = model.vectors.matrix.tobytes()
    with pytest.raises(ValueError, match="diverged"):
        model.train(text, learning_rate=1e9)
    assert (model.embeddings.matrix.tobytes(), len(model.history)) == (bits, 1)


def test_freezing_needs_a_start_and_known_words(text):
    with pytest.raises(ValueError, match="start="):
        firth.train(text, freeze=True)
    with pytest.raises(KeyError, match="nowhere"):
        firth.train(text, dim=4, epochs=1).train(text, freeze=["nowhere"])


def test_a_deterministic_model_trains_on_deterministically(text):
    assert firth.train(text, dim=4, epochs=1, deterministic=True).train(text).settings.deterministic


def test_a_rate_is_not_handed_to_another_optimizer(text):
    kind = {"dim": 4, "epochs": 1, "objective": "softmax"}
    fresh = firth.train(text[:100], optimizer="adam", **kind)
    changed = firth.train(text[:100], optimizer="sgd", **kind).train(text[:100], optimizer="adam")
    assert changed.history[-1].learning_rate == fresh.history[0].learning_rate / 2


def test_vectors_to_start_from_may_be_none_but_not_nan(text):
    assert len(firth.train(text, start=firth.Vectors([], np.zeros((0, 4), np.float32))).vectors) == 96
    with pytest.raises(ValueError, match="start from hold NaN"):
        firth.train(text, start=firth.Vectors(["t0w0"], np.full((1, 4), np.nan, np.float32)))


def test_a_full_vocabulary_says_why_no_word_joins(make_text, more):
    model = firth.train(make_text(topics=range(5)), dim=4, epochs=1, max_vocabulary=60)
    with pytest.warns(UserWarning, match="36 new words.*max_vocabulary=60"):
        assert len(model.train(more).vectors) == 60
    assert len(model.train(more, max_vocabulary=None).vectors) == 96


def foreign(keys):
    return firth.Vectors(keys, np.random.default_rng(0).normal(size=(len(keys), 20)).astype(np.float32))


@pytest.mark.parametrize("name", ["Paris", "NASA", "iPhone", "Київ"])
def test_text_keeps_its_capitals_for_cased_vectors(name):
    old = foreign([*map(str, range(3000)), "is", "big", name])
    model = firth.train([f"{name} is big"] * 100, start=old).train([f"big is {name}"] * 100)
    assert list(model.vectors.words) == list(old.words)
    assert (model.vectors[name] != old[name]).any()
    assert firth.train([f"{name} is big"] * 100, start=old, lowercase=True).vectors.words[-1] == name.lower()


@pytest.mark.parametrize("placeholder", ["</s>", "<UNK>", "[PAD]", "UNK"])
def test_text_loses_its_capitals_for_lower_case_vectors(placeholder):
    old = foreign([placeholder, "paris", "is", "big"])
    assert list(firth.train(["Paris is BIG"] * 100, start=old).vectors.words) == list(old.words)


@pytest.mark.parametrize("lines", [10, 50_000])
def test_vectors_without_counts_keep_their_sif_weights(lines, tmp_path):
    old = foreign(["the", *(f"w{n}" for n in range(2000))])
    firth.train(["zebras graze here"] * lines, start=old, freeze=True, epochs=1, output=tmp_path / "once")
    twice = firth.train(["okapis graze here"] * 10, start=tmp_path / "once", freeze=True).vectors
    for new in firth.load(tmp_path / "once"), twice:
        assert (np.diff(new.counts[: len(old)]) <= 0).all() and new.counts.min() > 0
        assert new.similarity(*(v.embed("the w1900", weights="sif") for v in (old, new))) > 0.999


def test_implied_counts_steer_neither_training_nor_prediction(text):
    old = foreign([f"w{n}" for n in range(2000)])
    seen_once = firth.Vectors(old.words, old.matrix, counts=np.eye(1, len(old), dtype=np.int64)[0])
    models = [firth.train(text, start=start, threads=1).train(text, threads=1) for start in (old, seen_once)]
    implied, plain = (sum(chance for _, chance in model.predict("t0w0", k=12)) for model in models)
    assert implied == pytest.approx(plain, abs=0.03)


def path(tree, word):
    step = hierarchical_step([0], word, tree)
    return list(zip(step.output_rows.tolist(), step.ones[:, 0].tolist()))


counts = st.lists(st.integers(0, 1000), min_size=1, max_size=30)


@given(counts, counts)
def test_a_grown_tree_sends_old_words_the_same_way_at_every_old_node(old, new):
    before = huffman_tree(np.array(old))
    after, rows = grown_tree(before, np.array(old + new)), np.zeros((len(old + new), 1))
    check(Embeddings(range(len(rows)), rows, network=Network({}, rows, nodes=rows[1:], tree=after)))
    for word in range(len(old)):
        assert [turn for turn in path(after, word) if turn[0] < len(old) - 1] == path(before, word)


def test_a_tree_stays_shallow_over_many_small_additions():
    counts = 1000 // np.arange(1, 201)
    tree = huffman_tree(counts)
    for _ in range(300):
        counts = np.append(counts, 5)
        tree = grown_tree(tree, counts)
    assert len(path(tree, 0)) <= 4
    assert max(len(path(tree, word)) for word in range(500)) < 25


def test_a_new_architecture_keeps_its_own_rate_in_later_runs(text):
    model = firth.train(text, dim=4, epochs=1).train(text, architecture="cbow").train(text)
    assert [record.learning_rate for record in model.history] == [0.06, 0.075, 0.075]
