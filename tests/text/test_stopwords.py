import numpy as np
import pytest

import firth

TEXT = ["The cat sat on the mat", "the dog don’t sit"] * 10


@pytest.mark.parametrize("typed", [None, "THE\r\n\r\nDon't\r\n", '\ufeff# no cat\n"the", "don’t"  # nor dog'])
def test_a_list_or_a_file(tmp_path, typed):
    (tmp_path / "list").write_text(typed or "", "utf-8")
    stopwords = tmp_path / "list" if typed else iter(["The", "don’t"])
    corpus = firth.read_corpus(TEXT, stopwords=stopwords)
    assert corpus.words == ["cat", "sat", "on", "mat", "dog", "sit"]
    assert corpus.read(0, 8).tolist() == [0, 1, 2, 3, -1, 4, 5, -1]


def test_other_readers_follow_them():
    assert firth.read_corpus([[1, 2, 3]] * 5, stopwords=np.array([2])).words == [1, 3]
    assert firth.counts.bag_of_words(["The cat"], stopwords=["THE"]).words == ["cat"]


def test_a_model_keeps_them_for_embed_and_further_training(cli, tmp_path):
    (text := tmp_path / "text").write_text("\n".join(TEXT), "utf-8")
    (words := tmp_path / "list").write_text("cats\nthe")
    arguments = "--stopwords", words, "--subwords", 2, 3, "--dim", 4, "--epochs", 1
    assert cli("train", text, "-o", tmp_path / "m.firth", *arguments).status == 0
    words.unlink()
    vectors = firth.load(tmp_path / "m.firth")
    assert vectors["cats"].any()
    np.testing.assert_array_equal(vectors.embed(["The cats sat", ["Cats", "sat"]]), vectors[["sat", "sat"]])
    further = firth.train(["the cats chase mice"] * 9, start=tmp_path / "m.firth", epochs=1).vectors
    assert [word in further for word in ("the", "cats", "mice")] == [False, False, True]
    with pytest.raises(ValueError, match="cannot change stopwords"):
        firth.train(TEXT, start=tmp_path / "m.firth", stopwords=["dog"])


def test_mistakes():
    with pytest.raises(FileNotFoundError, match="file of stopwords"):
        firth.train(TEXT, stopwords="english")
    for wrong in True, [["the"]]:
        with pytest.raises(ValueError, match="list of words or a file"):
            firth.train(TEXT, stopwords=wrong)
