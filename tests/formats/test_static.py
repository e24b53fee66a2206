"""Static models, against model2vec, sentence-transformers and the tokenisers that they run."""

import json
import pickle
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import firth
from firth.formats import FormatError, hub_tokenizer, static
from firth.text import Tokenizer

tokenizers = pytest.importorskip("tokenizers")
model2vec = pytest.importorskip("model2vec")

TEXTS = [
    "The King’s café, in the U.S.!",
    "a C++ zebra and COVID-19 ❤",
    "king " * 600 + "a " * 600,
    "zebra",
    "",
]
WORDS = ["the", "king's", "king", "café", "u.s", "a", "z", "c++", "covid-19", "❤\ufe0f"]
PIECES = [
    *"aZéİßж א7٣_.,;:'’\"-‑/+#=!(«\n\t\u00a0\u202f中のカก❤😀👍🏽©",
    *[
        "e\u0301",
        "co\u00adop",
        "ΟΔΟΣ ",
        "1,000",
        "3.14",
        "C++",
        ".NET",
        "B-52",
        "🇫🇷",
        "1\ufe0f\u20e3",
        "👩\u200d💻",
    ],
]


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.chdir(tmp_path)


def vectors_of(words=WORDS, tokenizer=Tokenizer()):  # noqa: B008
    matrix = np.random.default_rng(0).normal(size=(len(words), 4)).astype(np.float32)
    return firth.Vectors(words, matrix, tokenizer=tokenizer)


@cache
def exported(tokenizer):
    return tokenizers.Tokenizer.from_str(json.dumps(hub_tokenizer.describe(tokenizer, ["a"])))


@pytest.mark.parametrize(
    "ours",
    [Tokenizer(), Tokenizer(lowercase=False), Tokenizer(version=1), Tokenizer("spaces"), Tokenizer("tokens")],
    ids=["words", "cased", "uax29", "spaces", "tokens"],
)
@settings(max_examples=300)
@given(text=st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
@example(text="SKU-7/A 1001,1002 1.000,125 https://a.org/post-2 F# ____ don’t")
def test_the_tokeniser_splits_as_ours_does(ours, text):
    assume(not re.search("İ#|❤[-‑]", text))  # where it matters that theirs normalises before it splits
    theirs = exported(ours)
    pieces = theirs.pre_tokenizer.pre_tokenize_str(theirs.normalizer.normalize_str(text))
    assert [piece[1:] for piece, _ in pieces] == ours(text)


@pytest.mark.parametrize(
    ("vectors", "texts"),
    [(vectors_of(), TEXTS), (vectors_of([7, 8, 78], Tokenizer("tokens")), ["7, 8 [78] 9"])],
    ids=["words", "ids"],
)
def test_both_libraries_embed_as_firth_does_and_it_reads_the_folder_back(vectors, texts):
    transformers = pytest.importorskip("sentence_transformers")
    vectors.save("static", "model2vec")
    wanted = vectors.embed(texts, empty="zero")
    for theirs in (
        model2vec.StaticModel.from_pretrained("static"),
        transformers.SentenceTransformer("./static"),
    ):
        np.testing.assert_allclose(theirs.encode(texts), wanted, atol=1e-4)
    back = firth.load("static")
    assert (back.words, back.tokenizer) == (vectors.words, vectors.tokenizer)
    assert np.array_equal(back.matrix, vectors.matrix)


def wordpieces():
    words = ["[UNK]", "king", "##s", "the", "!"]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece({word: n for n, word in enumerate(words)}))
    tokenizer.normalizer = tokenizers.normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    return vectors_of(words).matrix, tokenizer


@pytest.mark.parametrize("shared", [False, True])
def test_a_folder_of_model2vec_embeds_as_there_and_can_be_written_again(shared):
    matrix, tokenizer = wordpieces()
    more = {"token_mapping": np.array([0, 1, 1, 2, 0]), "weights": np.arange(5.0)} if shared else {}
    theirs = model2vec.StaticModel(matrix[:3] if shared else matrix, tokenizer, normalize=False, **more)
    theirs.save_pretrained("theirs")
    vectors, texts = pickle.loads(pickle.dumps(firth.load("theirs"))), ["The Kings zebra!"]
    np.testing.assert_allclose(vectors.embed(texts), theirs.encode(texts), atol=1e-6)
    assert "King" in vectors and firth.load("theirs", limit=2).words == ["[UNK]", "king"]
    vectors.save("again", "model2vec")
    again = model2vec.StaticModel.from_pretrained("again")
    np.testing.assert_allclose(again.encode(texts), theirs.encode(texts), atol=1e-6)


def test_a_folder_of_sentence_transformers_embeds_as_there(cli):
    transformers = pytest.importorskip("sentence_transformers")
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    matrix, tokenizer = wordpieces()
    theirs = transformers.SentenceTransformer(modules=[StaticEmbedding(tokenizer, matrix.copy())])
    theirs.save("theirs", create_model_card=False)
    np.testing.assert_allclose(firth.load("theirs").embed(["Kings!"]), theirs.encode(["Kings!"]), atol=1e-6)
    assert cli("info", "theirs", "--json").json["format"] == "model2vec"


def test_what_is_not_carried_over_is_said():
    texts, settings = ["new york is big"] * 9, {"min_count": 1, "epochs": 1, "dim": 4}
    model = firth.train(texts, subwords=(2, 3), buckets=9, phrases=True, phrase_threshold=0.01, **settings)
    with pytest.warns(UserWarning, match="cannot carry n-grams.*phrases"):
        model.vectors.save("static", "sentence-transformers")


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_only_a_static_model_is_replaced(cli):
    vectors_of().save("words.firth")
    Path("project").mkdir()
    Path("project/config.json").write_text("{}")
    for _ in range(2):
        assert cli("convert", "words.firth", "static", "--format", "model2vec").status == 0
    before = contents()
    for source, target, problem in [
        ("words.firth", "project", "no part of a static model"),
        ("static", "static", "also an input"),
        ("static", "words.firth", "is a file"),
    ]:
        assert problem in cli("convert", source, target, "--format", "model2vec").error
    with pytest.raises(ValueError, match="no part of a static model"):
        vectors_of().save("project", "model2vec")
    assert contents() == before
    assert cli("convert", "static", "project", "--format", "model2vec", "--force").status == 0


@pytest.mark.parametrize("folder", ["old", "new"])
def test_a_failed_write_changes_nothing(folder):
    vectors_of().save("old", "model2vec")
    before = contents()
    with pytest.raises(ValueError, match="NaN"):
        firth.Vectors(["a"], np.full((1, 4), np.nan)).save(folder, "model2vec")
    assert contents() == before


def test_a_folder_that_is_not_whole_or_too_large_or_a_transformer_is_refused(monkeypatch):
    from safetensors.numpy import save_file

    vectors_of().save("static", "model2vec")
    monkeypatch.setattr(static, "_MAX_JSON", 99)
    with pytest.raises(FormatError, match="over 99 bytes"):
        firth.load("static")
    Path("static/tokenizer.json").unlink()
    with pytest.raises(FormatError, match="not beside it"):
        firth.load("static")
    save_file({"encoder.layer.0": np.zeros(1)}, "static/model.safetensors")
    with pytest.raises(FormatError, match="no static model"):
        firth.load("static")
