"""`firth.fasttext`, held to the answers of fastText's own program on one file."""

import itertools
import shutil
import subprocess

import numpy as np
import pytest

import firth
from firth import fasttext

needs_fasttext = pytest.mark.skipif(not shutil.which("fasttext"), reason="needs the fasttext program")
TOPICS = ["cat dog horse sheep goat", "red green blue pink grey", "один два три пять сто"]
SMALL = {"dim": 8, "minn": 2, "maxn": 4, "bucket": 300, "t": 1, "thread": 1, "verbose": 0}


def program(*arguments, text="", lines=None):
    """Its output as rows of fields. `analogies` never stops, so only the first `lines` are awaited."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["fasttext", *map(str, arguments)], **pipes) as process:
        process.stdin.write(text)
        process.stdin.close()
        rows = [line.rpartition("? ")[2].split() for line in itertools.islice(process.stdout, lines)]
        if lines:
            process.kill()
    assert lines or process.returncode == 0
    return rows


def purity(model):
    """The share of words whose nearest neighbour is of their own topic."""
    return np.mean([model.get_nearest_neighbors(w, 1)[0][1] in t.split() for t in TOPICS for w in t.split()])


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    random, path = np.random.default_rng(1), tmp_path_factory.mktemp("fasttext") / "corpus.txt"
    lines = (f"__label__{n % 3} {' '.join(random.choice(TOPICS[n % 3].split(), 8))}\n" for n in range(600))
    path.write_text("".join(lines), "utf-8")
    return path


@pytest.fixture(scope="module", params=["fastText ns", "fastText hs", "firth ns", "firth hs"])
def saved(request, corpus):
    """A model, and its file."""
    trainer, loss = request.param.split()
    path = corpus.with_name(f"{trainer}-{loss}.bin")
    if trainer == "firth":
        model = fasttext.train_unsupervised(corpus, loss=loss, **SMALL)
        model.save_model(path)
        return model, path
    flags = [word for name, value in SMALL.items() for word in (f"-{name}", value)]
    program("skipgram", "-input", corpus, "-output", path.with_suffix(""), "-loss", loss, *flags)
    return fasttext.load_model(path), path


def assert_rows(found, printed):
    np.testing.assert_allclose(found, np.array(printed, float), rtol=1e-3, atol=1e-5)


@needs_fasttext
def test_words_sentences_and_matrices_are_fasttexts(saved):
    model, path = saved
    words, lines = ["cat", "cats", "двадцать", "</s>"], ["cat  reds\tтри", "no\xa0break cat", ""]
    printed = program("print-word-vectors", path, text=" ".join(words))
    assert_rows([model[word] for word in words], [row[1:] for row in printed])
    printed = program("print-sentence-vectors", path, text="".join(f"{line}\n" for line in lines))
    assert_rows([model.get_sentence_vector(line) for line in lines], printed)
    assert_rows(model.get_input_matrix(), program("dump", path, "input")[1:])
    assert_rows(model.get_output_matrix(), program("dump", path, "output")[1:])
    entries = [
        (word, int(count)) for word, count, kind in program("dump", path, "dict")[1:] if kind == "word"
    ]
    assert list(zip(*model.get_words(include_freq=True))) == entries


@needs_fasttext
@pytest.mark.parametrize("word", ["cat", "двадцать"])
def test_subwords_are_fasttexts(saved, word):
    model, path = saved
    (names, rows), printed = model.get_subwords(word), program("print-ngrams", path, word)
    assert names == [row[0] for row in printed]
    assert_rows([model.get_input_vector(row) for row in rows], [row[1:] for row in printed])
    assert [model.get_subword_id(name) for name in names[1:]] == rows[1:].tolist()
    assert model.get_word_id(word) == (rows[0] if word in model else -1)


@needs_fasttext
def test_neighbours_and_analogies_are_fasttexts(saved):
    model, path = saved
    for found, command, question in [
        (model.get_nearest_neighbors("cat", 7), "nn", "cat"),
        (model.get_nearest_neighbors("reds", 7), "nn", "reds"),
        (model.get_analogies("cat", "red", "сто", 7), "analogies", "cat red сто"),
    ]:
        printed = [row for row in program(command, path, 7, text=question, lines=8) if len(row) == 2][:7]
        assert {word: pytest.approx(float(cosine), abs=1e-4) for word, cosine in printed} == {
            word: cosine for cosine, word in found
        }


@pytest.mark.parametrize(
    "options",
    [{}, {"model": "cbow"}, {"loss": "hs"}, {"maxn": 0}, {"loss": "softmax", "maxn": 0}, {"lr": 0.5}],
)
def test_training_finds_the_topics_and_leaves_labels_out(corpus, options):
    model = fasttext.train_unsupervised(str(corpus), **SMALL | options)
    assert sorted(model.words) == sorted(" ".join(TOPICS).split()) and purity(model) == 1
    assert (model.dim, model.epoch, model.ws, model.loss) == (8, 5, 5, options.get("loss", "ns"))
    assert model["cats"].any() == ("maxn" not in options)
    assert len(model.get_nearest_neighbors("cats")) == 10


def test_pretrained_vectors_bring_their_words(corpus, tmp_path):
    firth.Vectors(["cat", "Unicorn"], np.eye(2, 8)).save(tmp_path / "start.vec")
    model = fasttext.train_unsupervised(corpus, pretrained_vectors=tmp_path / "start.vec", **SMALL)
    assert "Unicorn" in model and len(model.words) == 16 and purity(model) > 0.9


def test_pretrained_vectors_may_be_firths_own(corpus, tmp_path):
    firth.train(["A Unicorn"] * 9, dim=8, epochs=1).vectors.save(tmp_path / "start.firth", dtype="int8")
    model = fasttext.train_unsupervised(corpus.as_uri(), pretrainedVectors=tmp_path / "start.firth", **SMALL)
    assert "unicorn" in model and "cat" in model


def test_the_input_rows_of_a_centred_model_are_its_vectors(corpus, tmp_path):
    trained = firth.train(corpus, dim=8, epochs=1, centre=True)
    trained.save(tmp_path / "m.firth")
    model = fasttext.load_model(tmp_path / "m.firth")
    np.testing.assert_array_equal(model.get_input_matrix(), trained.vectors.matrix)
    model.set_matrices(model.get_input_matrix(), model.get_output_matrix())
    np.testing.assert_array_equal(model["cat"], trained.vectors["cat"])


@pytest.mark.parametrize("options", [{}, {"loss": "hs"}, {"maxn": 0}])
def test_a_reduced_model_is_the_projection_of_its_matrices(corpus, tmp_path, options):
    model, twin = (fasttext.train_unsupervised(corpus, **SMALL | options) for _ in range(2))
    inputs, outputs = twin.get_input_matrix(), twin.get_output_matrix()
    assert fasttext.util.reduce_model(model, 3) is model and model.get_dimension() == 3
    axes = np.linalg.lstsq(inputs, model.get_input_matrix())[0]
    np.testing.assert_allclose(axes.T @ axes, np.eye(3), atol=1e-3)
    assert (inputs @ axes).var(axis=0).sum() > 0.8 * inputs.var(axis=0).sum()
    twin.set_matrices(inputs @ axes, outputs @ axes)
    twin.save_model(tmp_path / "m.bin")
    twin = fasttext.load_model(tmp_path / "m.bin")
    np.testing.assert_allclose(
        twin.get_sentence_vector("cat reds"), model.get_sentence_vector("cat reds"), atol=1e-3
    )
    np.testing.assert_allclose(twin.get_output_matrix(), model.get_output_matrix(), atol=1e-3)


@pytest.mark.parametrize(
    "bad", [{"ws": 0}, {"epoch": 0}, {"lr": 0}, {"loss": "x"}, {"minCount": 0}, {"maxn": -1}]
)
def test_errors_use_fasttexts_names(corpus, bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} "):
        fasttext.train_unsupervised(corpus, **bad)


def test_the_classifier_says_what_to_use(corpus):
    model = fasttext.train_unsupervised(corpus, **SMALL)
    for call in (fasttext.train_supervised, model.predict, model.test, model.quantize):
        with pytest.raises(ValueError, match="embed"):
            call("text")


def test_lines_are_cut_as_in_fasttext(corpus):
    assert fasttext.tokenize("a\xa0b\0c\nd") == ["a\xa0b", "c", "</s>", "d"]
    model = fasttext.train_unsupervised(corpus, **SMALL)
    assert model.get_line(["a b", "c"]) == ([["a", "b", "</s>"], ["c", "</s>"]], [[], []])
    with pytest.raises(ValueError, match="one line"):
        model.get_sentence_vector("a\nb")
