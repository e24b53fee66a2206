import signal
import threading
from contextlib import closing

import numpy as np
import pytest

import firth
from firth import machine
from firth.backends import Loss, Pass, open_backend, reference
from firth.backends.optimizers import OPTIMIZERS
from firth.backends.softmax import layer
from firth.training import DivergenceError
from firth.training.learner import prepare

CAT = ["the cat sat on the mat"]
both = pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
each_optimizer = pytest.mark.parametrize("optimizer", OPTIMIZERS)


def random_text(words, lines):
    random = np.random.default_rng(0)
    return [random.integers(words, size=random.integers(1, 12)).tolist() for _ in range(lines)]


def make_job(text, scale=0.5, **changes):
    usual = {
        "objective": "softmax",
        "min_count": 1,
        "sample": 0,
        "dim": 7,
        "window": 2,
        "dynamic_window": False,
    }
    settings = firth.Settings(**usual | changes)
    corpus = firth.read_corpus(text, settings)
    job = prepare(corpus.words, corpus.counts, None, settings).job
    job.tables.rows[:, : settings.dim] = np.random.default_rng(1).normal(
        0, scale, (len(job.rate_scales), settings.dim)
    )
    return job, corpus


def examples(corpus, settings, start, stop):
    """Each prediction of the centres in that stretch, as a bag, a target and a weight."""
    ids = corpus.read(0, len(corpus))
    lines, slope = np.cumsum(ids < 0), settings.dynamic_window / settings.window
    for i in np.flatnonzero(ids[start:stop] >= 0) + start:
        distances = abs(np.arange(len(ids)) - i)
        near = np.flatnonzero(
            (ids >= 0) & (lines == lines[i]) & (distances > 0) & (distances <= settings.window)
        )
        if settings.architecture == "skipgram":
            yield from (([ids[i]], ids[j], 1 - slope * (distances[j] - 1)) for j in near)
        elif len(near):
            yield ids[near], ids[i], 1


def train(job, corpus, rate, passes=1):
    with closing(open_backend(job, corpus)) as backend:
        losses = [backend.train(Pass(n, rate, rate), 0, len(corpus), Loss()) for n in range(passes)]
        return losses[-1], backend.chunk_size


@pytest.fixture(params=["whole", "in pieces"])
def pieces(request, monkeypatch):
    if request.param == "in pieces":
        for name, value in {"_TILE": 1, "_SLICE": 50, "_KEPT": 20_000, "_PART_WORK": 1}.items():
            monkeypatch.setattr(layer, name, value)


@pytest.mark.parametrize("scale", [0.5, 12])  # the second gives scores of over 1000
@pytest.mark.parametrize(
    "kind", [{}, {"dynamic_window": True, "window": 3}, {"architecture": "cbow"}], ids=str
)
def test_a_batch_takes_the_mean_of_the_reference_gradients(kind, scale, pieces):
    job, corpus = make_job(random_text(400, 40), scale, optimizer="sgd", batch_size=10**6, threads=2, **kind)
    inputs, outputs = job.tables.inputs.astype(float), job.tables.outputs.astype(float)
    total, count, gradient = 0, 0, 0
    for bag, target, weight in examples(corpus, job.settings, 0, len(corpus)):
        step = reference.softmax_step(bag, target, len(outputs))
        result = reference.gradient(inputs, outputs, step, full_softmax=True)
        total, count = total + weight * result.loss, count + weight
        gradient += weight * np.vstack([result.of_inputs, result.of_outputs])
    loss, _ = train(job, corpus, rate=10)
    assert (loss.total, loss.predictions) == pytest.approx((total, count), rel=1e-5)
    assert loss.chance == pytest.approx(count * np.log(len(outputs)))
    change = np.vstack([inputs, outputs]) - job.tables.rows[:, :7]
    np.testing.assert_allclose(change / 10, gradient / count, atol=1e-4 * abs(gradient / count).max())
    assert not job.tables.rows[:, 7:].any()


@both
@each_optimizer
def test_training_equals_pytorch(architecture, optimizer, pieces):
    torch = pytest.importorskip("torch")
    job, corpus = make_job(
        random_text(150, 30), architecture=architecture, optimizer=optimizer, batch_size=60
    )
    inputs, outputs = (
        torch.tensor(t, dtype=float, requires_grad=True) for t in (job.tables.inputs, job.tables.outputs)
    )
    rule, options = {
        "sgd": (torch.optim.SGD, {}),
        "momentum": (torch.optim.SGD, {"momentum": 0.9}),
        "adagrad": (torch.optim.Adagrad, {}),
        "rmsprop": (torch.optim.RMSprop, {}),
        "adam": (torch.optim.Adam, {}),
    }[optimizer]
    theirs = rule([inputs, outputs], lr=0.05, **options)
    _, chunk_size = train(job, corpus, rate=0.05, passes=2)
    for start in 2 * list(range(0, len(corpus), chunk_size)):
        bags, targets, _ = zip(*examples(corpus, job.settings, start, start + chunk_size))
        hidden = torch.stack([inputs[list(map(int, bag))].mean(0) for bag in bags])
        theirs.zero_grad()
        torch.nn.functional.cross_entropy(hidden @ outputs.T, torch.tensor(targets).long()).backward()
        theirs.step()
    np.testing.assert_allclose(job.tables.rows[:, :7], torch.cat([inputs, outputs]).detach(), atol=2e-4)


@each_optimizer
def test_pace_scales_a_step_and_a_frozen_row_keeps_its_bits(optimizer):
    (plain, corpus), (scaled, _) = (make_job(CAT, optimizer=optimizer, batch_size=6) for _ in range(2))
    plain.tables.rows[:, :2] = scaled.tables.rows[:, :2] = -0.0
    scaled.rate_scales[:] = [0, 0.5] * 5
    before = plain.tables.rows.copy()
    train(plain, corpus, rate=0.1)
    train(scaled, corpus, rate=0.1)
    assert scaled.tables.rows[::2].tobytes() == before[::2].tobytes()
    np.testing.assert_allclose(scaled.tables.rows[1::2], (before + plain.tables.rows)[1::2] / 2, atol=1e-6)


def test_measuring_writes_nothing_and_needs_no_room_for_the_optimiser(monkeypatch):
    job, corpus = make_job(CAT)
    job.tables.rows.flags.writeable = False
    monkeypatch.setattr(machine, "free_memory", lambda: 100)
    assert train(job, corpus, rate=0)[0].predictions == 18
    with pytest.raises(ValueError, match=r"5 words, with adam .* would take"):
        train(job, corpus, rate=0.1)


@each_optimizer
def test_threads_stretches_and_restarts_change_no_bit(optimizer, pieces):
    text, epoch = random_text(300, 60), Pass(5, 0.05, 0.01)
    settings = {"optimizer": optimizer, "batch_size": 70, "sample": 1e-3, "architecture": "cbow"}
    (whole, corpus), (cut, _) = (make_job(text, threads=n, dynamic_window=True, **settings) for n in (1, 3))
    with closing(open_backend(whole, corpus)) as backend:
        expected, chunk_size = backend.train(epoch, 0, len(corpus), Loss()), backend.chunk_size
    loss, state = Loss(), {}
    for start in range(0, len(corpus), chunk_size):
        with closing(open_backend(cut, corpus)) as backend:
            backend.restore(state)
            loss = backend.train(epoch, start, min(start + chunk_size, len(corpus)), loss)
            state = backend.state()
    assert state["steps"] > 2
    assert (loss, cut.tables.rows.tobytes()) == (expected, whole.tables.rows.tobytes())


def test_the_state_of_another_model_is_refused():
    with closing(open_backend(*make_job(CAT))) as backend, pytest.raises(ValueError, match="damaged"):
        backend.restore({"steps": np.array([3]), "optimizer": np.zeros((2, 10, 8))})


def test_an_interrupt_ends_a_batch_early(monkeypatch, request):
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))
    job, corpus = make_job(random_text(10**6, 2500), dim=64, batch_size=10**6, threads=2)
    tiles, powers = [], layer.Layer._powers

    def interrupt_once(*arguments):
        tiles.append(token := object())
        if tiles[0] is token:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return powers(*arguments)

    monkeypatch.setattr(layer.Layer, "_powers", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        train(job, corpus, rate=0.1)
    assert len(tiles) < 200  # of over 1,500


@both
@each_optimizer
@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (CAT, {"epochs": 100, "dim": 300, "window": 2}),
        (CAT, {"epochs": 100, "batch_size": 1, "window": 2}),
        (["a b a b a a"] * 100, {"window": 1}),
    ],
    ids=["six tokens", "one by one", "two words"],
)
def test_the_defaults_learn_from_a_tiny_corpus(architecture, optimizer, text, settings):
    chosen = {"architecture": architecture, "optimizer": optimizer, **settings}
    model = firth.train(text, objective="softmax", min_count=1, sample=0, **chosen)
    assert model.history[-1].loss < 0.85 * np.log(len(model.vectors))


def test_divergence_is_an_error_and_no_warning(recwarn):
    with pytest.raises(DivergenceError, match="learning rate"):
        firth.train(CAT * 500, objective="softmax", optimizer="sgd", learning_rate=1e6, sample=0)
    assert not recwarn
