"""How the driver takes Ray's errors. No Ray is started."""

import errno
from unittest.mock import Mock

import pytest

exceptions = pytest.importorskip("ray.exceptions")

from firth.training.cluster.pool import WorkerPool, gather, most_threads  # noqa: E402


def in_a_call(cause):
    return exceptions.RayTaskError("train", "Traceback", cause)


@pytest.fixture
def pool(monkeypatch):
    pool = WorkerPool.__new__(WorkerPool)
    pool.workers = [Mock()]
    monkeypatch.setattr("ray.wait", lambda calls, **_: (calls, []))
    return pool


def failing_once(error, monkeypatch):
    errors = [error]

    def get(calls):
        if errors:
            raise errors.pop()
        return calls

    monkeypatch.setattr("ray.get", get)
    return lambda: gather(["done"])


@pytest.mark.parametrize("wrap", [lambda error: error, in_a_call])
@pytest.mark.parametrize(
    ("error", "kind", "message"),
    [
        (
            exceptions.OutOfMemoryError("The node is low on memory.\nSee the logs."),
            MemoryError,
            "low on memory",
        ),
        (exceptions.ObjectStoreFullError("Failed to put."), MemoryError, "Failed to put"),
        (exceptions.OutOfDiskError("Local disk is full."), OSError, "out of disk space"),
        (
            exceptions.ActorUnavailableError("Killed as the node running low on memory", None),
            MemoryError,
            "dim",
        ),
    ],
)
def test_a_lack_of_memory_or_disk_is_not_tried_again(pool, monkeypatch, wrap, error, kind, message):
    with pytest.raises(kind, match=message):
        pool.retrying(failing_once(wrap(error), monkeypatch))


def test_a_lack_of_memory_as_workers_start_is_named(pool, monkeypatch):
    failing_once(exceptions.OutOfMemoryError("The node is low on memory."), monkeypatch)
    with pytest.raises(MemoryError, match="low on memory"):
        pool.wait_until_running()


@pytest.mark.parametrize("cause", [MemoryError("Unable to allocate"), OSError(errno.ENOSPC, "No space left")])
def test_a_worker_s_own_error_is_raised_as_it_is(pool, monkeypatch, cause):
    with pytest.raises(type(cause)) as caught:
        pool.retrying(failing_once(in_a_call(cause), monkeypatch))
    assert caught.value is cause


@pytest.mark.parametrize("error", [exceptions.ActorDiedError(), in_a_call(exceptions.WorkerCrashedError())])
def test_a_lost_worker_is_waited_for(pool, monkeypatch, error):
    with pytest.warns(UserWarning, match="a worker was lost"):
        assert pool.retrying(failing_once(error, monkeypatch)) == ["done"]


@pytest.mark.parametrize(
    ("nodes", "count", "gpus", "threads"),
    [
        ([{"CPU": 16}] * 2, 2, 0, 16),
        ([{"CPU": 16}] * 2, 3, 0, 8),
        ([{"CPU": 32, "GPU": 4}], 4, 1, 8),
        ([], 2, 0, 1),
    ],
)
def test_workers_share_out_the_cpus(nodes, count, gpus, threads):
    assert most_threads(nodes, count, gpus) == threads
