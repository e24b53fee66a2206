import gzip
import importlib
import string
from pathlib import Path

import gensim.test.utils
import gensim.utils
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import firth
from firth.downloads import cached_path
from firth.gensim import downloader, matutils, utils
from firth.gensim.models.word2vec import LineSentence, PathLineSentences, Text8Corpus
from firth.gensim.parsing import preprocessing
from firth.gensim.scripts.glove2word2vec import glove2word2vec
from firth.gensim.test import utils as examples
from firth.gensim.utils import simple_preprocess


@given(st.text(string.printable + "éßЖ日²"), st.booleans())
def test_preprocessing_is_gensims(text, deacc):
    assert simple_preprocess(text, deacc) == gensim.utils.simple_preprocess(text, deacc)


def test_combining_marks_stay_in_their_words():
    assert simple_preprocess("हिन्दी Cafe\u0301 café") == ["हिन्दी", "café", "café"]


def test_lines_are_cut_limited_and_ordered(tmp_path):
    (tmp_path / "b").write_bytes(b"\xef\xbb\xbfa b c\r\n\r\nd\r\ne")
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"z"))
    assert list(LineSentence(tmp_path / "b", 2, limit=3)) == [["a", "b"], ["c"], ["d"]]
    assert list(PathLineSentences(tmp_path)) == [["z"], ["a", "b", "c"], ["d"], ["e"]]
    assert list(Text8Corpus(tmp_path / "a.gz")) == [["z"]]


def test_the_downloader_opens_what_is_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FIRTH_DATA", str(tmp_path))
    monkeypatch.setattr(downloader, "BASE_DIR", str(tmp_path / "none"))
    firth.Vectors(["a", "b"], np.eye(2)).save(cached_path("glove-twitter-25"))
    cached_path("text8").write_text("one two")
    assert downloader.load("glove-twitter-25").most_similar("a") == [("b", 0)]
    assert downloader.load("text8", return_path=True) == str(cached_path("text8"))
    assert list(downloader.load("text8")) == [["one", "two"]]
    assert downloader.info(name_only=True)["corpora"] == ["text8"]
    with pytest.raises(ValueError, match="20-newsgroups"):
        downloader.load("20-newsgroups")


@pytest.mark.parametrize("name", ["models.Doc2Vec", "models.doc2vec", "models.LdaModel", "corpora"])
def test_what_is_out_of_scope_says_so(name):
    module, _, member = f"firth.gensim.{name}".rpartition(".")
    with pytest.raises(ImportError, match="out of firth's scope"):
        exec(f"from {module} import {member}")
    with pytest.raises(ImportError, match="out of firth's scope"):
        importlib.import_module(f"{module}.{member}")
    assert not hasattr(importlib.import_module(module), member)


def test_doc2vec_points_to_embed():
    with pytest.raises(AttributeError, match=r"embed\(texts, .sif.\).*%"):
        firth.gensim.models.Doc2Vec()


def test_the_downloader_opens_what_gensim_downloaded(tmp_path, monkeypatch):
    monkeypatch.setattr(downloader, "BASE_DIR", str(tmp_path))
    for name, content in {"glove-twitter-25": b"1 2\na 3 4\n", "text8": b"one two", "other": b"{}"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.gz").write_bytes(gzip.compress(content))
        (tmp_path / name / "__init__.py").write_text("raise SystemExit")
    assert downloader.load("glove-twitter-25")["a"].tolist() == [3, 4]
    assert list(downloader.load("text8")) == [["one", "two"]]
    with utils.open(downloader.load("text8").fn) as text:
        assert text.read() == "one two"
    assert downloader.load("other", return_path=True) == str(tmp_path / "other" / "other.gz")


@given(st.text("ab1 <>,._\n\xa0Éé²"))
def test_filters_are_gensims(text):
    names = [name for name in vars(preprocessing) if name.startswith(("strip_", "split_", "lower_"))]
    assert len(names) == 8
    for name in names:
        assert getattr(preprocessing, name)(text) == getattr(gensim.parsing.preprocessing, name)(text)


def test_the_default_filters_are_gensims():
    text = b"<b>The</b> 3 ponies, running as agreed generalizations of biology and technology, nimbly!"
    expected = gensim.parsing.preprocess_string(text)
    assert preprocessing.preprocess_documents([text]) == [expected] and "poni" in expected


@pytest.mark.parametrize("norm", ["l1", "l2", "unique"])
def test_unit_vectors_are_gensims(norm):
    for vector in (
        np.array([3, 0, -4]),
        np.zeros(2, np.float32),
        np.ones(3, np.float32),
        [(1, 3), (5, -4)],
        [],
    ):
        (found, length), expected = (m.unitvec(vector, norm, True) for m in (matutils, gensim.matutils))
        np.testing.assert_allclose(found, expected[0], rtol=1e-6, strict=True)
        assert length == pytest.approx(expected[1])
    row = matutils.unitvec(sparse.csr_matrix([[3, 0, -4]]), norm).toarray()[0]
    np.testing.assert_allclose(row, matutils.unitvec(np.array([3, 0, -4]), norm))


def test_small_helpers():
    assert matutils.argsort([3, 1, 2], 2, reverse=True).tolist() == [0, 2]
    assert matutils.argsort(np.array([3, 1, 2], np.uint8)).tolist() == [1, 2, 0]
    assert matutils.cossim([(1, 3), (2, 4)], {2: 7}) == pytest.approx(0.8)
    assert list(utils.grouper(range(3), 2)) == [[0, 1], [2]]
    assert utils.decode_htmlentities("a &amp; b") == "a & b"


def test_the_examples_inputs_are_gensims():
    assert examples.common_texts == gensim.test.utils.common_texts
    assert examples.datapath("lee.cor") == gensim.test.utils.datapath("lee.cor")


def test_without_gensim_the_common_texts_are_our_own_and_hold_the_same_words(monkeypatch):
    monkeypatch.setattr(examples, "_gensims_test_folder", lambda: None)
    ours, theirs = examples._common_texts(), gensim.test.utils.common_texts
    assert len(ours) == 9 and not any(text in theirs for text in ours)
    assert set().union(*theirs) < set().union(*ours)


def test_glove_becomes_word2vec(tmp_path):
    (tmp_path / "glove").write_text("a 1 2 3\nb 4 5 6\n")
    with examples.temporary_file("vectors") as path:
        assert glove2word2vec(tmp_path / "glove", path) == (2, 3)
        assert gensim.models.KeyedVectors.load_word2vec_format(path)["b"].tolist() == [4, 5, 6]
    assert not Path(path).parent.exists()
