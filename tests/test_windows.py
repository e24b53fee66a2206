import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.backends import Chunk
from firth.backends.cpu.plan import Planner
from firth.backends.sampling import noise_distribution
from firth.text import keep_probability
from firth.training.learner import prepare
from firth.windows import WindowReader


def job_for(text, **changes):
    settings = firth.Settings(min_count=1, dim=1, **changes)
    corpus = firth.read_corpus(text, settings)
    return prepare(corpus.words, corpus.counts, None, settings).job, corpus


def windows(text):
    for centre in range(text.first, text.last):
        reach, line = text.reaches[centre], int(text.lines[centre])
        low, high = max(centre - reach, text.starts[line]), min(centre + reach + 1, text.starts[line + 1])
        yield text.words[low:centre].tolist(), text.words[centre], text.words[centre + 1 : high].tolist()


def zipf(size):
    return np.minimum(np.random.default_rng(0).zipf(1.6, size), 30).tolist()


@given(
    st.sampled_from([1, 9, 700]), st.sampled_from([1, 5, 40]), st.sampled_from([0, 5]), st.integers(1, 2000)
)
def test_windows_are_the_same_wherever_the_corpus_is_cut(length, window, sample, cut):
    tokens = zipf(1000) + [1] * 1000
    job, corpus = job_for(
        [tokens[i : i + length] for i in range(0, 2000, length)], window=window, sample=sample
    )
    reader = WindowReader(corpus, job.keep, job.settings.changed(architecture="cbow"))
    parts = [*windows(reader.read(3, 0, cut)), *windows(reader.read(3, cut, len(corpus)))]
    assert parts == list(windows(reader.read(3, 0, len(corpus))))


def test_subsampling_and_reaches_follow_their_distributions():
    job, corpus = job_for([zipf(200_000)], sample=0.01, window=4)
    text = WindowReader(corpus, job.keep, job.settings.changed(architecture="cbow")).read(1, 0, len(corpus))
    kept = np.bincount(text.words[: text.last])
    assert kept == pytest.approx(corpus.counts * keep_probability(corpus.counts, 0.01), rel=0.05)
    assert np.bincount(text.reaches[: text.last]) / text.last == pytest.approx([0, *[0.25] * 4], abs=0.01)


@pytest.mark.parametrize("exponent", [0, 0.75])
def test_negatives_follow_the_noise_distribution(exponent):
    job, corpus = job_for([zipf(200_000)], sample=0, negative_exponent=exponent)
    planner = Planner(job, corpus)
    plan = planner.plan(Chunk(0, len(corpus), 0, 0), seed=1)
    drawn = plan.noise[plan.steps["first_noise"][:, None] + np.arange(planner.recipe.shared)]
    shares = np.bincount(drawn.ravel()) / drawn.size
    assert shares == pytest.approx(noise_distribution(corpus.counts, exponent), rel=0.1)


def test_words_of_equal_counts_are_drawn_equally_in_any_order():
    job, corpus = job_for([list(range(9)) * 20_000], sample=0, negative_exponent=1)
    counts = np.array([5, 5, 5, 0, 0, 9, 1, 1, 5])
    plan = Planner(dataclasses.replace(job, counts=counts), corpus).plan(Chunk(0, len(corpus), 0, 0), seed=1)
    assert np.bincount(plan.noise) / len(plan.noise) == pytest.approx(counts / counts.sum(), rel=0.05)
