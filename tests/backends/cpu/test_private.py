import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import firth
from firth.backends.cpu.private import Private
from firth.backends.tables import aligned

HOT = np.array([1, 4])


def merged(*changes):
    """How the hot rows of a table move, when threads that started together merge these changes in turn."""
    table = aligned(6, 32)
    table[:] = before = np.random.default_rng(0).normal(size=table.shape).astype(np.float32)
    threads = [Private(table, HOT) for _ in changes]
    for private, change in zip(threads, changes):
        private.take()
        private.rows += change
    for private in threads:
        private.merge()
        assert private.rows.tobytes() == table[HOT].tobytes()
    assert np.delete(table, HOT, axis=0).tobytes() == np.delete(before, HOT, axis=0).tobytes()
    return (table - before)[HOT]


@given(st.integers(0, 1000), st.integers(1, 16))
def test_orthogonal_changes_are_summed(seed, threads):
    changes = np.linalg.qr(np.random.default_rng(seed).normal(size=(32, 32)))[0][:threads]
    assert merged(*changes) == pytest.approx(np.tile(changes.sum(axis=0), (2, 1)), abs=1e-4)


@given(st.integers(0, 1000), st.integers(1, 16))
def test_equal_changes_count_once(seed, threads):
    change = np.random.default_rng(seed).normal(size=(2, 32))
    assert merged(*[change] * threads) == pytest.approx(change, abs=1e-4)


def test_a_thread_that_changed_nothing_writes_nothing():
    table = aligned(6, 16)
    private = Private(table, HOT)
    private.take()
    table[:] = -0.0
    private.merge()
    assert np.signbit(table).all()


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
def test_many_threads_learn_as_one_does_where_every_row_is_hot(architecture):
    random = np.random.default_rng(0)
    items = random.integers(5, size=(30_000, 1)) * 6 + random.integers(6, size=(30_000, 20))
    settings = {"architecture": architecture, "dim": 16, "epochs": 4, "sample": 0}
    one, many = (firth.train(items, threads=threads, **settings).history[-1].loss for threads in (1, 16))
    assert many == pytest.approx(one, rel=0.02)
