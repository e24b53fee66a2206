"""Which rows threads would fight over, and how many steps may be in flight together."""

import numpy as np

from firth.backends.job import Job
from firth.backends.sampling import kept_distribution, noise_distribution

# The share of steps that list a row, from which it pays to keep it out of the other threads' caches. Where
# cores share no cache, 0.03 was a tenth slower on English, and 0.0007 hardly faster.
_HOT = 0.003
# In a run, for each thread. A private row learns a little more slowly, which a rarer word cannot afford: 500
# cost 0.009 in similarity on a million tokens.
_LEAST_VISITS = 2000
_MOST_HOT_ROWS, _MOST_HOT_FLOATS = 8192, 2**21  # each thread merges them every few milliseconds

_CROWDED = 0.25  # of the tokens, at most, are of words that a batch is expected to hold more than once
_LARGEST_BATCH = {"skipgram": 32, "cbow": 16}  # CBOW waits on memory, and gains if its rows stay in cache


def hot_rows(job: Job, threads: int, tokens: int, inputs: int, targets: int, noise: int) -> np.ndarray:
    """The rows that each thread should have its own copy of, in a run over so many tokens.

    A step lists that many words as `inputs`, as `targets` and as `noise`.
    """
    if threads == 1:
        return np.empty(0, np.int64)
    tables, visits = job.tables, row_visits(job)
    listed = np.append(inputs * visits[: tables.first_output], targets * visits[tables.first_output :])
    if noise:
        sampled = noise_distribution(job.counts, job.settings.negative_exponent)
        listed[tables.first_output : tables.first_node] += noise * sampled
    is_common = visits * tokens > _LEAST_VISITS * threads
    hot = np.flatnonzero((listed > _HOT) & is_common & (job.rate_scales > 0))
    most = min(_MOST_HOT_ROWS, _MOST_HOT_FLOATS // tables.rows.shape[1])
    return np.sort(hot[np.argsort(-listed[hot])[:most]])


def row_visits(job: Job) -> np.ndarray:
    """For each row, the chance that a kept token brings it into a step."""
    return job.row_sums(kept_distribution(job.counts, job.keep))


def batch_size(job: Job, centres: int) -> int:
    """How many steps of so many centres can be worked out together, with few of them meeting on one word."""
    shares = np.sort(kept_distribution(job.counts, job.keep))[::-1]
    common = shares[np.searchsorted(shares.cumsum(), _CROWDED)]
    return int(min(1 / (centres * common), _LARGEST_BATCH[job.settings.architecture]))
