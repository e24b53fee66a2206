import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import load_facebook_model, load_facebook_vectors, save_facebook_model
from gensim.test.utils import datapath

from firth.formats import FormatError, compose, read, write

OPTIONS = {"word2vec-binary": {"binary": True}, "word2vec-text": {}, "glove": {"no_header": True}}
UNSEEN = ["unseen", "cafés", "東京都"]
# Gensim leaves a file without a header open.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("format", OPTIONS)
def test_each_reads_what_the_other_writes(fresh, vectors, format, suffix):
    write(vectors, path := fresh(suffix), format)
    theirs = KeyedVectors.load_word2vec_format(path, **OPTIONS[format])
    theirs.save_word2vec_format(
        path := fresh(suffix), binary="binary" in format, write_header=format != "glove"
    )
    back = read(path)
    assert theirs.index_to_key == back.keys == vectors.keys
    assert theirs.vectors.tobytes() == back.matrix.tobytes() == vectors.matrix.tobytes()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("euclidean_vectors.bin", {"binary": True}),
        ("poincare_vectors.bin", {"binary": True}),
        ("word2vec_pre_kv_c", {}),
        ("lee_fasttext.vec", {}),
        ("crime-and-punishment.vec", {}),
        ("toy-model.vec", {}),
        ("high_precision.kv.txt", {}),
        ("pang_lee_polarity_fasttext.vec", {"encoding": "latin-1"}),
        ("test_glove.txt", {"no_header": True}),
    ],
)
def test_gensims_sample_vectors(name, options):
    theirs = KeyedVectors.load_word2vec_format(datapath(name), **options)
    ours = read(datapath(name), encoding=options.get("encoding", "utf-8"))
    assert ours.keys == theirs.index_to_key
    assert np.array_equal(ours.matrix, theirs.vectors)


def assert_same_subword_vectors(ours, theirs):
    assert ours.keys == theirs.index_to_key
    words = np.array(ours.keys) != "</s>"  # Gensim gives it n-grams; fastText and firth do not
    np.testing.assert_allclose(ours.matrix[words], theirs.vectors[words], atol=1e-6)
    np.testing.assert_allclose(compose(UNSEEN, ours.ngrams), theirs[UNSEEN], atol=1e-6)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("lee_fasttext_new.bin", "utf-8"),
        ("non_ascii_fasttext.bin", "utf-8"),
        ("crime-and-punishment.bin", "utf-8"),
        ("cp852_fasttext.bin", "cp852"),
    ],
)
def test_gensims_sample_fasttext_files(name, encoding):
    theirs = load_facebook_vectors(datapath(name), encoding)
    assert_same_subword_vectors(read(datapath(name), encoding=encoding), theirs)


def test_gensims_sample_classifier_is_refused():
    with pytest.raises(FormatError, match="supervised"):
        read(datapath("pang_lee_polarity_fasttext.bin"))


def test_fasttext_models_pass_both_ways(fresh, model):
    write(model, path := fresh(), "fasttext")
    assert_same_subword_vectors(model, load_facebook_model(str(path)).wv)
    theirs = FastText([model.keys] * 9, vector_size=4, bucket=50, min_count=1, workers=1, epochs=1)
    save_facebook_model(theirs, str(path))
    assert_same_subword_vectors(read(path), theirs.wv)
