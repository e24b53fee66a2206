import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.formats import Embeddings, NgramTable
from firth.text import Tokenizer
from firth.vectors.search import unit
from firth.web.explorer import answers, explorer, keys
from firth.web.explorer.completion import Completer
from firth.web.explorer.contextual import Encoder


@pytest.fixture(scope="module")
def vectors(held):
    return firth.Vectors.from_embeddings(held)


@given(
    st.lists(st.text("abAİ", min_size=1, max_size=3), min_size=1, max_size=20, unique=True),
    st.text("abA", max_size=2),
)
def test_completion_is_exact_then_by_prefix_then_within(words, typed):
    found = Completer(firth.Vectors(words, np.ones((len(words), 1)))).complete(typed)
    matches = [word for word in words if typed.lower() in word.lower()]
    matches.sort(key=lambda word: (word != typed, not word.lower().startswith(typed.lower())))
    assert [entry["word"] for entry in found] == matches[:8]


PIECES = [" ", "\n", "\xa0", "\u200b", "␣", "a", "⟨U+0020⟩", "⟨empty⟩"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=3).map("".join), min_size=1, unique=True))
def test_every_key_is_visible_and_leads_back_to_itself(words):
    vectors = firth.Vectors(words, np.ones((len(words), 1)))
    for word in words:
        name = keys.shown(word)
        assert name.isprintable()
        assert name == " ".join(name.split()) != ""
        assert keys.known(vectors, name) == word
        assert Completer(vectors).complete(name)[0]["word"] == name


def test_an_analogy_is_drawn_to_scale(vectors):
    found = answers.analogy(vectors, "man", "King", "woman")
    a, b, c = (point["at"] for point in found["given"])
    man, king, woman = unit(vectors[["man", "king", "woman"]])
    drawn, real = np.array([b - a, c - a]), np.array([king - man, woman - man])
    np.testing.assert_allclose(drawn @ drawn.T, real @ real.T, atol=1e-5)
    np.testing.assert_allclose(found["target"], b - a + c, atol=1e-5)


@pytest.mark.parametrize("typed", ["new york, cash", "New York;CASH;", " new york ,, cash cash"])
def test_lists_as_people_type_them(vectors, typed):
    found = answers.poles(vectors, "bank", typed, "river lake")
    assert [[entry["word"] for entry in part] for part in found["lists"]] == [
        ["new york", "cash"],
        ["river", "lake"],
    ]


def test_empty_and_long_input_is_named(vectors):
    with pytest.raises(ValueError, match="second list holds no word"):
        answers.poles(vectors, "bank", "cash", "zzz")
    with pytest.raises(ValueError, match="first sentence holds no word"):
        answers.sentences(vectors, "", "dog")
    with pytest.raises(ValueError, match="at most 100 words"):
        answers.sentences(vectors, "dog", "dog " * 101)


@pytest.mark.parametrize("tokenizer", [None, Tokenizer("tokens"), Tokenizer("function")])
def test_sentences_for_any_tokeniser(held, tokenizer):
    vectors = firth.Vectors.from_embeddings(dataclasses.replace(held, tokenizer=tokenizer))
    assert answers.sentences(vectors, "dog bites man", "man bites dog")["cosine"] == pytest.approx(1)


def test_a_word_made_of_ngrams_has_no_rank():
    ngrams = NgramTable(3, 3, 4, np.arange(4, dtype=np.int32), np.eye(4, dtype=np.float32))
    vectors = firth.Vectors.from_embeddings(Embeddings(list("abcd"), np.eye(4), ngrams=ngrams))
    assert [entry["word"] for entry in Completer(vectors).complete("unseen")] == ["unseen"]
    found = answers.neighbours(vectors, "unseen")
    assert (found["query"]["rank"], len(found["points"])) == (None, 5)


def test_contexts_of_one_sense_are_closer(vectors, bert):
    def cosine(word, first, second):
        return Encoder(bert, vectors).compare(word, first, second)["cosines"][-1]

    paid = "She paid the cheque into the bank."
    assert cosine("bank", paid, paid) == pytest.approx(1, abs=1e-5)
    assert cosine("bank", paid, "The Bank gave him a loan.") > cosine(
        "bank", paid, "Reeds hid the muddy bank."
    )


def test_the_word_is_found_whole(vectors, bert):
    encoder = Encoder(bert, vectors)
    found = encoder.compare("zyzzyva", "zyzzyvas and a Zyzzyva.", "zyzzyva")
    assert (found["uses"][0]["parts"], found["static"]) == (["zyzzyvas and a ", "Zyzzyva", "."], None)
    with pytest.raises(ValueError, match="second sentence does not hold"):
        encoder.compare("bank", "bank", "embankment")
    with pytest.raises(ValueError, match="shorten the sentence"):
        encoder.compare("bank", "bank", "!" * 900 + "bank")


def test_pickled_weights_are_not_loaded(vectors, tmp_path):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    config = transformers.BertConfig(vocab_size=8, hidden_size=12, num_hidden_layers=1, intermediate_size=4)
    config.save_pretrained(tmp_path)
    torch.save(transformers.BertModel(config).state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(ValueError, match=r"cannot load .*model\.safetensors"):
        Encoder(str(tmp_path), vectors).compare("bank", "bank", "bank")


def test_labels_stand_for_ids_in_every_view_and_bare_ids_still_work():
    held = Embeddings(list(range(100, 130)), np.random.default_rng(0).random((30, 8), np.float32))
    _, ask = explorer(held, "shop", "", labels=dict.fromkeys(held.keys[:-1], "Tea, green"))
    near = ask["neighbours"]("101")
    assert (
        near["query"]["word"] == ask["neighbours"]("Tea, green (101)")["query"]["word"] == "Tea, green (101)"
    )
    assert {"Tea, green (102)", "129"} < {point["word"] for point in near["points"]}
    assert ask["complete"]("GREEN")[0]["word"] == "Tea, green (100)"
    assert ask["poles"]("101", "102, 103", "104")["unknown"] == []
    first, _ = ask["sentences"]("101, 102", "103")["sentences"]
    assert [word["word"] for word in first["words"]] == ["Tea, green (101)", "Tea, green (102)"]
