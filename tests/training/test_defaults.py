"""What is chosen from the corpus, weight decay, and the order of a pass."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.backends import Pass
from firth.backends.cpu import backend as cpu
from firth.settings import TEXTBOOK
from firth.text import Tokenizer
from firth.training import loop
from firth.training.defaults import with_defaults_chosen
from firth.training.learner import prepare
from firth.training.schedule import Decay


def chosen_for(tokens, words=20_000, tokenizer="words", **given):
    shares = 1 / np.arange(1, words + 1)
    counts = np.ceil(shares / shares.sum() * tokens).astype(np.int64)
    return with_defaults_chosen(firth.Settings(**given), counts, Tokenizer(tokenizer))


@pytest.mark.parametrize(("tokens", "epochs"), [(10**5, 50), (4_300_000, 23), (21_700_000, 10), (10**9, 5)])
def test_a_larger_corpus_gets_fewer_epochs(tokens, epochs):
    assert chosen_for(tokens).epochs == epochs


def test_the_choices_follow_the_vocabulary_and_the_kind_of_model():
    usual = chosen_for(10**7)
    assert (usual.sample, usual.weight_decay, usual.centre, usual.spelling) == (1e-4, 6, True, 0.23)
    assert chosen_for(10**7, words=2000).sample == 5e-4
    assert chosen_for(10**7, words=20).sample == 0
    assert chosen_for(10**7, architecture="cbow").weight_decay == 1.5
    assert chosen_for(10**7, objective="softmax").epochs == 5
    assert chosen_for(10**7, epochs=5).weight_decay == 2
    pieces = chosen_for(4_300_000, subwords=(3, 6))
    assert (pieces.epochs, pieces.sample, pieces.learning_rate, pieces.spelling) == (11, 3e-4, 0.03, 0)
    assert chosen_for(4_300_000, subwords=(3, 6), epochs=5).learning_rate == 0.06
    assert (
        chosen_for(10**7, tokenizer="spaces").spelling == chosen_for(10**7, tokenizer="tokens").spelling == 0
    )


def test_given_values_are_obeyed_and_chosen_ones_are_shown_and_stored(text, tmp_path):
    reports = []
    firth.train(text, dim=4, sample=0.01, output=tmp_path / "model", progress=reports.append)
    stored = firth.Model.load(tmp_path / "model").settings
    assert (stored.epochs, stored.sample, stored.weight_decay) == (50, 0.01, 6)
    assert any("epochs=50, sample=0.01, weight_decay=6.0" in report.detail for report in reports)


def test_further_training_chooses_again_only_what_was_chosen(make_text):
    model = firth.train(make_text(20), dim=4, min_count=1, epochs=3)
    first = model.settings.weight_decay
    assert model.train(make_text(500)).settings.weight_decay > 10 * first
    assert model.settings.epochs == 3


def test_a_model_of_format_version_1_trains_on_as_the_textbook_does(text, request):
    released = request.config.rootpath / "tests/released/version-1/skipgram-negative.firth"
    model = firth.train(text, start=released)
    assert {name: getattr(model.settings, name) for name in ("weight_decay", "spelling", "centre")} == {
        name: TEXTBOOK[name] for name in ("weight_decay", "spelling", "centre")
    }
    assert model.vectors is model.table("input")


@pytest.mark.parametrize("objective", ["negative", "hierarchical", "softmax"])
def test_decay_shortens_the_rows(objective, text):
    run = {"dim": 8, "epochs": 3, "objective": objective, "threads": 1}
    plain, decayed = (firth.train(text, weight_decay=decay, **run).table("input") for decay in (0, 30))
    assert decayed.norms.mean() < 0.9 * plain.norms.mean()


def test_decay_spares_frozen_words_and_those_that_the_new_text_lacks(make_text):
    model = firth.train(make_text(), dim=8, epochs=2)
    before = model.table("input")
    after = model.train(make_text(topics=[0, 1]), freeze=["t0w0"], weight_decay=30).table("input")
    assert after[["t0w0", "t5w0"]].tobytes() == before[["t0w0", "t5w0"]].tobytes()
    assert not np.array_equal(after["t0w1"], before["t0w1"])


@given(st.integers(1, 10**7), st.integers(1, 40_000), st.sampled_from([0.1, 6, 300]))
def test_the_shrinks_of_a_pass_add_up_and_are_few(entries, chunk_size, strength):
    settings = firth.Settings(dim=1, weight_decay=strength)
    job = prepare(list(range(1000)), np.full(1000, 10), None, settings).job
    decay, stops = Decay.of(job, Pass(1, 0.06, 0.02), entries, chunk_size), [0]
    while stops[-1] < entries:
        stops.append(decay.next_stop(stops[-1]))
    assert sum(map(decay.amount, stops[1:])) == pytest.approx(strength * 0.04)
    assert all(stop % chunk_size == 0 for stop in stops[:-1])
    assert len(stops) - 1 <= max(entries / (5 * len(job.tables.rows)), 1)


@given(st.integers(1, 500), st.integers(1, 50), st.lists(st.integers(0, 500), max_size=4), st.integers(0, 9))
def test_a_shuffled_pass_trains_every_id_once_at_a_falling_rate(entries, size, cuts, seed):
    epoch, cuts = (
        Pass(seed, 1.0, 0.0, shuffled=True),
        sorted([0, entries, *np.minimum(cuts, entries).astype(int)]),
    )
    chunks = [chunk for span in pairwise(cuts) for chunk in epoch.chunks(*span, size, entries)]
    ids = [at for chunk in chunks for at in range(chunk.start, chunk.stop)]
    assert sorted(ids) == list(range(entries))
    assert ids == [at for chunk in epoch.chunks(0, entries, size, entries) for at in range(*chunk[:2])]
    assert all(one.first_rate > one.last_rate == other.first_rate for one, other in pairwise(chunks))


def test_each_pass_has_an_order_of_its_own():
    starts = [[chunk.start for chunk in Pass(seed, 1, 0, True).chunks(0, 99, 1, 99)] for seed in (1, 2)]
    assert sorted(starts[0]) != starts[0] != starts[1]


def test_the_length_of_the_stretches_changes_no_bit(make_text, monkeypatch):
    monkeypatch.setattr(cpu, "_SMALL_CHUNK", 512)
    text, run, bits = make_text(words=30), {"dim": 8, "epochs": 2, "weight_decay": 30, "threads": 1}, set()
    for seconds in 0, 100:
        monkeypatch.setattr(loop, "_STRETCH_SECONDS", seconds)
        bits.add(firth.train(text, **run).vectors.matrix.tobytes())
    assert len(bits) == 1
