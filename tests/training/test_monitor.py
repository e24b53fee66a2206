import numpy as np
import pytest

import firth


def test_validation_loss_falls_and_does_not_disturb_training(kind, text, make_text):
    watched = firth.train(text, validation=make_text(200, seed=5), threads=1, **kind)
    losses = [record.validation_loss for record in watched.history]
    assert losses[-1] < losses[0]
    assert losses[-1] == pytest.approx(watched.history[-1].loss, rel=0.1)
    assert watched.vectors.matrix.tobytes() == firth.train(text, threads=1, **kind).vectors.matrix.tobytes()


def test_early_stopping_keeps_the_best_epoch(kind):
    noise = np.random.default_rng(0).integers(300, size=(400, 10)).tolist()  # nothing in it generalises
    seen = []
    watch = {"validation": noise[300:], "patience": 2, "callback": lambda _, vectors: seen.append(vectors)}
    model = firth.train(noise[:300], min_count=1, **watch, **kind | {"epochs": 200})
    best = int(np.argmin([record.validation_loss for record in model.history]))
    assert len(model.history) == best + 3 < 200
    assert np.array_equal(model.vectors.matrix, seen[best].matrix)
    assert not np.array_equal(model.vectors.matrix, seen[-1].matrix)


def test_a_callback_stops_the_run(text):
    assert len(firth.train(text, dim=4, callback=lambda record, _: record.epoch == 2).history) == 2


def test_sets_are_scored_each_epoch_and_stored(text, tmp_path):
    pairs = [f"t{a}w0\tt{b}w1\t{9 if a == b else 1}" for a in range(4) for b in range(2)]
    (tmp_path / "topics.txt").write_text("\n".join(pairs))
    firth.train(text, dim=16, sample=0, evaluate=tmp_path / "topics.txt", output=tmp_path / "model.firth")
    history = firth.Model.load(tmp_path / "model.firth").history
    assert all(record.scores.keys() == {"topics"} for record in history)
    assert history[-1].scores["topics"] > 0.7


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"patience": 2}, "give validation"),
        ({"validation": ["other words entirely"]}, "validation text"),
        ({"resume": True}, "output="),
        ({"calback": print}, "did you mean 'callback'"),
    ],
)
def test_mistakes_are_named(arguments, message, text):
    with pytest.raises(ValueError, match=message):
        firth.train(text, **arguments)


def test_held_out_text_that_is_thinned_away_stops_nothing():
    history = firth.train(
        ["a b"] * 5000, dim=4, epochs=5, sample=1e-3, validation=["a b"], patience=1
    ).history
    assert np.isnan([record.validation_loss for record in history]).all()
    assert len(history) == 5
