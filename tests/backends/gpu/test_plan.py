from contextlib import closing

import numpy as np
import pytest

from firth.backends import open_backend
from firth.backends.sampling import noise_distribution
from firth.text import keep_probability

pytestmark = pytest.mark.usefixtures("gpu")


def zipf_line(tokens):
    return [(np.random.default_rng(0).zipf(1.5, tokens) % 30).tolist()]


def plan_of(job, corpus, start=0, stop=None, seed=1):
    with closing(open_backend(job, corpus)) as backend:
        return backend.planner.plan(backend.feed.take((start, stop or len(corpus))), seed)


def assert_drawn(draws, expected_counts):
    counts = np.bincount(draws.cpu().ravel(), minlength=len(expected_counts))
    assert (abs(counts - expected_counts) <= 4.5 * np.sqrt(expected_counts)).all()


def test_draws_follow_their_distributions_and_the_seed(make_job):
    job, corpus = make_job(zipf_line(5000), sample=0.01, architecture="cbow", window=4)
    plan = plan_of(job, corpus)
    assert_drawn(plan.words, job.counts * keep_probability(job.counts, 0.01))
    assert_drawn(plan.noise, plan.noise.numel() * noise_distribution(job.counts, 0.75))
    assert_drawn(plan.reaches, len(plan.words) * np.array([0, 1, 1, 1, 1]) / 4)
    assert plan_of(job, corpus).noise.equal(plan.noise)
    assert not plan_of(job, corpus, seed=2).noise.equal(plan.noise)


def test_a_chunk_has_whole_windows_however_few_tokens_are_kept(make_job):
    plan = plan_of(*make_job(zipf_line(200_000), sample=1e-7), 90_000, 110_000)
    assert 5 <= plan.first < plan.last <= len(plan.words) - 5


def test_a_chunk_with_no_centre_has_no_plan(make_job):
    assert plan_of(*make_job([["a", "b"]]), 2, 3) is None


def test_a_word_that_repeats_in_one_place_gets_a_lower_rate(make_job):
    line = list(range(2, 2000))
    line[::50] = [0] * 40
    job, corpus = make_job([line + [1] * 40])
    ceilings = plan_of(job, corpus).ceilings
    spread, together, single = (ceilings[corpus.words.index(word)] for word in (0, 1, 3))
    assert together < single / 40
    assert together < spread
    assert single > 0.1
