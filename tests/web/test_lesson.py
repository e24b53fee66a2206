import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firth.backends.optimizers import OPTIMIZERS
from firth.web.lesson import numbers, training
from firth.web.page import to_json

sentences = st.lists(st.sampled_from(["a", "b", "cat", "the", "é", "日"]), min_size=2, max_size=8)


@settings(max_examples=12)
@given(sentences.filter(lambda tokens: len(set(tokens)) > 1))
def test_the_numbers_agree_with_one_another(tokens):
    found = numbers(" ".join(tokens))
    assert [found["words"][i] for i in found["ids"]] == tokens
    assert found["one_hot"].argmax(axis=1).tolist() == found["ids"].tolist()
    filled = np.zeros_like(found["counts"]["matrix"])
    for pair in found["counts"]["pairs"]:
        filled[pair["cell"]] = pair["count"]
    assert (filled == found["counts"]["matrix"]).all()
    for window, position in zip(found["windows"], found["network"]["positions"]):
        assert position["leaves"].sum() == pytest.approx(1)
        for target, pair in zip(found["ids"][window], position["pairs"]):
            assert pair["softmax"]["after"]["loss"] < pair["softmax"]["gradient"].loss
            assert pair["hierarchical"]["right"].prod() == pytest.approx(position["leaves"][target])
            chances = pair["negative"]["chances"]
            assert (chances[target], chances.sum()) == (0, pytest.approx(1))
            assert chances[pair["negative"]["rows"][1:]].all()
    for name, (first, *_, last) in found["transforms"].items():
        np.testing.assert_allclose(last["scores"], first["scores"], atol=1e-9)
        if name == "rotate":
            np.testing.assert_allclose(last["cosines"], first["cosines"], atol=1e-5)
    assert "null" not in to_json(found)


def test_no_alphabet_or_ending_is_forced_on_another_language():
    found = numbers("їжак і ґава їдять яблуко")
    assert found["words"] == found["tokens"]
    assert [form["word"] for form in found["limits"]["spellings"]] == ["яблуко", "яблукоо"]


@pytest.mark.parametrize(("sentence", "floor"), [("a b", 0), ("a b c", np.log(2))])
def test_training_nears_the_floor_of_the_loss(sentence, floor):
    run = training.run(sentence, "sentence", "adam", "1")
    assert run["floor"] == pytest.approx(floor)
    assert floor <= run["losses"][-1] < floor + 0.1


def test_the_page_replaces_no_other_kind_of_file(cli, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("my notes")
    assert "--force" in cli("explain", "a b", "--out", notes).error
    assert notes.read_text() == "my notes"
    assert cli("explain", "a b", "--out", notes, "--force").status == 0
    assert cli("explain", "a c", "--out", notes).status == 0


def test_a_word_beside_itself():
    assert numbers("a a b")["counts"]["matrix"][0, 0] == 2


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("batch", ["1", "4", "all"])
def test_the_loss_falls_from_an_even_guess(optimizer, batch):
    losses = training.run("the cat sat on the mat", "sentence", optimizer, batch)["losses"]
    assert losses[0] == pytest.approx(np.log(5), abs=0.02)
    assert 1.2 < losses[-1] < 1.4


def test_words_with_the_same_contexts_meet():
    run = training.run("", "corpus", "adam", "4")
    points = dict(zip(run["words"], run["inputs"][-1]))
    assert sorted(points, key=lambda word: np.linalg.norm(points[word] - points["king"]))[1] == "queen"


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [("", "two different"), ("no no no!", "two different"), ("a b " * 13, "at most 24")],
)
def test_a_refused_sentence_writes_nothing(cli, tmp_path, sentence, cause):
    assert cause in cli("explain", sentence, "--out", tmp_path / "lesson.html").error
    assert not list(tmp_path.iterdir())
