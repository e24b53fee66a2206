"""Sets go through the one step, on every back end and in every kind of run."""

import dataclasses
import os
from contextlib import closing

import numpy as np
import pytest

import firth
from firth.backends import Loss, Pass, open_backend
from firth.text.sets import SetShuffler
from firth.training.inherit import trained_on
from firth.training.learner import prepare

BASKETS = [list(range(first, first + 12)) for first in (0, 12, 24)] * 20
SETS = {"ordered": False, "dim": 8, "window": 1, "sample": 0, "epochs": 3, "threads": 1}


@pytest.mark.parametrize(
    "choice",
    [
        {},
        {"architecture": "cbow"},
        {"objective": "hierarchical"},
        {"objective": "softmax"},
        {"device": "cuda"},
    ],
    ids=str,
)
def test_each_pass_is_that_of_its_own_shuffled_sentences(choice, monkeypatch):
    if "device" in choice:
        monkeypatch.setenv("TRITON_INTERPRET", os.environ.get("TRITON_INTERPRET", "1"))
        pytest.importorskip("triton")
    settings = firth.Settings(**SETS | choice, min_count=1)
    corpus = firth.read_corpus(BASKETS[:3], settings)
    job = prepare(corpus.words, corpus.counts, None, settings).job
    job.tables.rows[:, :8] = np.random.default_rng(0).normal(size=(len(job.tables.rows), 8))

    def losses(corpus, seeds):
        with closing(open_backend(job, corpus)) as backend:
            return [backend.train(Pass(seed, 0, 0), 0, len(corpus), Loss()).total for seed in seeds]

    for seed, loss in zip((1, 2), losses(corpus, (1, 2))):
        drawn, listed = (
            dataclasses.replace(each, ordered=True)
            for each in (SetShuffler(corpus, 1).for_pass(seed), corpus)
        )
        assert [loss] == pytest.approx(losses(drawn, [seed]), rel=1e-6)
        assert [loss] != pytest.approx(losses(listed, [seed]), rel=1e-4)


def test_items_far_apart_in_their_lists_meet():
    sets, lists = (firth.train(BASKETS, **SETS | {"epochs": 40, "ordered": way}) for way in (False, True))
    assert dict(sets.predict(0, 36))[11] > 3 * dict(lists.predict(0, 36))[11]


def test_a_run_repeats_on_any_threads_and_after_a_stop(tmp_path):
    def stop(record, _):
        if record.epoch == 2:
            raise InterruptedError

    baskets, exact = BASKETS * 50, SETS | {"deterministic": True}
    whole = firth.train(baskets, **exact | {"threads": 2})
    with pytest.raises(InterruptedError):
        firth.train(baskets, **exact, output=tmp_path / "m", checkpoint_every=0, callback=stop)
    with pytest.raises(ValueError, match="cannot resume"):
        firth.train(baskets, **exact | {"ordered": True}, output=tmp_path / "m", resume=True)
    resumed = firth.train(baskets, **exact, output=tmp_path / "m", resume=True)
    assert np.array_equal(resumed.vectors.matrix, whole.vectors.matrix)


def test_a_model_of_sets_goes_on_with_sets(tmp_path):
    firth.train(BASKETS, **SETS, output=tmp_path / "m")
    model = firth.Model.load(tmp_path / "m")
    assert trained_on(model.embeddings) == "tokens"
    assert model.train(BASKETS).settings.ordered is False
    assert model.train(BASKETS, ordered=True).settings.ordered is True
