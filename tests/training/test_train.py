import subprocess
import sys
import threading

import numpy as np
import pytest

import firth
from firth.backends.cpu import backend as cpu
from firth.training import DivergenceError

EXAMPLE = ["the cat sat on the mat"]


def test_every_kind_learns_the_topics(kind, text, purity):
    model = firth.train(text, **kind)
    assert purity(model.vectors) > 0.95
    assert [record.epoch for record in model.history] == [1, 2, 3, 4, 5]
    assert model.history[-1].loss < model.history[0].loss


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("objective", ["negative", "hierarchical"])
@pytest.mark.parametrize(
    "shape", [{}, {"dim": 300}, {"window": 50}, {"negative": 50}, {"dynamic_window": False}]
)
def test_default_rates_hold_up(architecture, objective, shape, make_text, purity):
    lines = make_text(3000)
    long_lines = [" ".join(sorted(lines[i : i + 300])) for i in range(0, len(lines), 300)]
    model = firth.train(long_lines, architecture=architecture, objective=objective, **shape)
    assert purity(model.vectors) > 0.9


def test_six_tokens_train_under_the_default_subsampling():
    losses = [record.loss for record in firth.train(EXAMPLE, min_count=1, epochs=30).history]
    assert losses[0] == pytest.approx(6 * np.log(2), abs=0.01)
    assert losses[-1] < losses[0] - 0.5


def test_no_window_crosses_the_end_of_a_line():
    model = firth.train(["a b", "c d"] * 300, min_count=1, sample=0, dim=8)
    assert [model.predict(word, k=1)[0][0] for word in "abcd"] == list("badc")
    assert model.predict("b", k=1)[0][1] > 0.9


def test_the_end_of_one_huge_line_trains(make_text, purity):
    line = " ".join(sorted(make_text(6000)))
    vectors = firth.train([line], dim=16, threads=2).vectors
    assert purity(vectors, [word for word in vectors.words if word.startswith("t7")]) > 0.95


def test_a_generator_a_list_and_a_file_give_the_same_bits(text, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(text))
    sources = text, iter(text), [line.split() for line in text], str(tmp_path / "text.txt")
    assert len({firth.train(source, threads=1, dim=8).vectors.matrix.tobytes() for source in sources}) == 1


def test_another_seed_gives_other_vectors(text):
    first, second = (firth.train(text, threads=1, dim=8, seed=seed).vectors.matrix for seed in (1, 2))
    assert not np.allclose(first, second, atol=0.01)


def test_integers_stay_integers():
    model = firth.train([[10, 20, 30, 10, 20]] * 20, dim=4)
    assert list(model.vectors.words) == [10, 20, 30]
    with pytest.raises(KeyError):
        model.vectors[0]


@pytest.mark.parametrize("objective", ["negative", "hierarchical"])
def test_a_vocabulary_of_one_word_trains(objective):
    assert len(firth.train(["a a a a a a"], objective=objective).vectors) == 1


def test_the_loss_does_not_move_with_the_threads(kind, make_text, purity):
    text = make_text(15_000)
    one, many = (firth.train(text, threads=threads, **kind) for threads in (1, 8))
    assert many.history[-1].loss == pytest.approx(one.history[-1].loss, rel=0.03)
    assert purity(many.vectors) > 0.95


def test_deterministic_bits_do_not_depend_on_the_threads(kind, make_text, monkeypatch, purity):
    monkeypatch.setattr(firth.machine, "cpus", lambda: 5)
    text, kind = make_text(4000, words=60), kind | {"dim": 50}
    models = [firth.train(text, deterministic=True, threads=n, **kind) for n in (1, 2, 5)]
    assert len({model.vectors.matrix.tobytes() for model in models}) == 1
    assert models[0].history == models[1].history == models[2].history
    assert purity(models[0].vectors) > 0.8


def test_negative_sampling_approaches_shifted_pmi():
    random = np.random.default_rng(0)
    pairs = random.choice(36, 40_000, p=random.dirichlet(np.full(36, 2)))
    corpus = firth.read_corpus([[pair // 6, pair % 6] for pair in pairs.tolist()])
    model = firth.train(
        corpus, dim=6, negative=3, negative_exponent=1, sample=0, window=1, epochs=20, threads=1
    )
    counts = firth.counts.cooccurrence(corpus, window=1).matrix.toarray()
    pmi = np.log(counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0)))
    scores = model.vectors.matrix @ model.table("output").matrix.T
    assert np.ptp(pmi) > 1
    np.testing.assert_allclose(scores, pmi - np.log(3), atol=0.1)


@pytest.mark.parametrize("rate", [5, 1e30])
def test_divergence_names_its_cause_and_overwrites_nothing(kind, rate, text, tmp_path):
    output = tmp_path / "model.firth"
    output.write_bytes(b"old")
    with pytest.raises(DivergenceError, match="lower learning_rate"):
        firth.train(text, learning_rate=rate, force=True, output=output, **kind)
    assert output.read_bytes() == b"old"


def test_an_unwritable_output_is_refused_before_the_corpus_is_read(text, tmp_path):
    lines = iter(text)
    with pytest.raises(OSError, match="cannot write"):
        firth.train(lines, output=tmp_path / "absent" / "model.firth")
    assert next(lines) == text[0]


def test_an_error_in_a_worker_reaches_the_caller(make_text, monkeypatch):
    calls, train_chunk = [], cpu.train_chunk

    def fail_off_the_main_thread(*arguments):
        calls.append(threading.current_thread())
        if calls[-1] is not threading.main_thread():
            raise RuntimeError("a worker failed")
        return train_chunk(*arguments)

    monkeypatch.setattr(cpu, "train_chunk", fail_off_the_main_thread)
    with pytest.raises(RuntimeError, match="a worker failed"):
        firth.train(make_text(20_000), threads=2, dim=4)
    assert not any(thread.is_alive() for thread in calls if thread is not threading.main_thread())


def test_two_trainings_at_once_do_not_disturb_each_other(text):
    from concurrent.futures import ThreadPoolExecutor

    def train(seed):
        return firth.train(text, seed=seed, threads=1, dim=8).vectors.matrix.tobytes()

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(train, (1, 2))) == [train(1), train(2)]


def test_the_library_prints_nothing_but_reports_when_asked(text, capsys):
    reports = []
    firth.train(text, dim=4)
    firth.train(text, dim=4, progress=reports.append)
    assert capsys.readouterr() == ("", "")
    assert reports[-1].done == reports[-1].total
    assert "words/s, loss" in reports[-1].detail


def test_loading_and_predicting_need_no_compiler(text, tmp_path):
    firth.train(text, dim=4, output=tmp_path / "model.firth")
    program = (
        "import firth, sys; firth.Model.load('model.firth').predict('t0w0'); print('numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "False\n"


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("deterministic", [False, True])
def test_a_burst_of_one_word_does_no_harm(architecture, deterministic, make_text, purity):
    text = make_text(5000, words=60)
    text[2500:2500] = ["again " * 400, "ping pong " * 200]
    vectors = firth.train(text, dim=32, architecture=architecture, deterministic=deterministic).vectors
    assert vectors.norms.max() < 12
    assert purity(vectors, [word for word in vectors.words if word.startswith("t")]) > 0.95


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("objective", ["negative", "hierarchical"])
@pytest.mark.parametrize("token", ["a" * 1000, "ha" * 2000], ids=len)
def test_a_word_that_repeats_its_ngrams_does_no_harm(architecture, objective, token, text, purity):
    lines = [line if number % 10 else f"{line} {token}" for number, line in enumerate(text)]
    kind = {"architecture": architecture, "objective": objective, "subwords": (3, 6)}
    vectors = firth.train(lines, dim=16, **kind).vectors
    assert vectors.norms.max() < 12
    assert purity(vectors, [word for word in vectors.words if word != token]) > 0.95
