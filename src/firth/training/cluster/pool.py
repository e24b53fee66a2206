"""The workers as Ray's actors: placing them, waiting for them, and telling a lost one from a failed call."""

import errno
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import ray
from ray.exceptions import (
    ObjectStoreFullError,
    OutOfDiskError,
    OutOfMemoryError,
    RayError,
    RayTaskError,
)

from firth.settings import Settings
from firth.training.cluster.worker import RestartedError, Worker

Result = TypeVar("Result")

_SECONDS_TO_START = 600  # enough for an autoscaler to replace a machine
_RESTARTS = 10  # of one worker


class WorkerPool:
    def __init__(self, workers: int | None, settings: Settings) -> None:
        """By default there is a worker for each machine or each GPU, and they share out the CPUs."""
        gpus = int(settings.device != "cpu")
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        nodes = [node for node in nodes if node.get("CPU", 0) >= 1 and node.get("GPU", 0) >= gpus]
        workers = workers or max(sum(int(node["GPU"]) if gpus else 1 for node in nodes), 1)
        self.threads = settings.threads or most_threads(nodes, workers, gpus)
        if (room := _capacity(nodes, self.threads, gpus)) < workers:
            raise ValueError(
                f"the cluster has room for {room} workers with {self.threads} CPUs{' and a GPU' * gpus} "
                f"each, not {workers}; lower workers (--workers) or threads (--threads), or add machines"
            )
        actor = ray.remote(
            num_cpus=self.threads, num_gpus=gpus, max_restarts=_RESTARTS, scheduling_strategy="SPREAD"
        )(Worker)
        self.workers: list[Any] = [actor.remote() for _ in range(workers)]

    def wait_until_running(self) -> list[bool]:
        """Wait until every worker runs, and say which have tables."""
        answers = [worker.has_tables.options(max_task_retries=-1).remote() for worker in self.workers]
        ready, _ = ray.wait(answers, num_returns=len(answers), timeout=_SECONDS_TO_START)
        if len(ready) < len(answers):
            raise TimeoutError(
                f"only {len(ready)} of {len(answers)} workers run after {_SECONDS_TO_START} s: "
                "the cluster is busy, or has lost a machine"
            )
        try:
            return ray.get(answers)
        except RayError as error:
            _raise_if_out_of_space(error)
            raise ConnectionError(f"a worker cannot start, or keeps dying: {_last_line(error)}") from None

    def retrying(
        self, work: Callable[[], Result], recover: Callable[[list[bool]], None] | None = None
    ) -> Result:
        """`work`, run again whenever Ray has replaced a worker. First, `recover` learns which have tables."""
        for attempt in range(_RESTARTS * len(self.workers) + 1):
            try:
                if attempt:
                    survivors = self.wait_until_running()
                    if recover:
                        recover(survivors)
                return work()
            except (RayError, RestartedError) as error:
                _raise_if_out_of_space(error)
                last = error
                warnings.warn("a worker was lost; waiting for Ray to replace it", stacklevel=1)
        raise ConnectionError(f"workers keep getting lost, perhaps for lack of memory: {_last_line(last)}")

    def shrink(self, workers: int) -> None:
        """Stop all but the first `workers`."""
        while len(self.workers) > workers:
            ray.kill(self.workers.pop())


def most_threads(nodes: list[dict[str, float]], workers: int, gpus: int) -> int:
    """The most CPUs that each of so many workers can have on these machines."""
    largest = int(max((node["CPU"] for node in nodes), default=1))
    fitting = (threads for threads in range(1, largest + 1) if _capacity(nodes, threads, gpus) >= workers)
    return max(fitting, default=1)


def _capacity(nodes: list[dict[str, float]], threads: int, gpus: int) -> int:
    return int(sum(min(node["CPU"] // threads, node["GPU"] if gpus else node["CPU"]) for node in nodes))


def gather(calls: Sequence[Any]) -> list[Any]:
    """The calls' results. The first failure is raised at once, as the error that the worker met."""
    try:
        return ray.get(list(calls))
    except RayTaskError as error:
        raise error.cause from error


def as_finished(calls: list[Any]) -> Iterator[Any]:
    """The calls' results, in the order that they come."""
    while calls:
        ready, calls = ray.wait(calls)
        yield from gather(ready)


def _raise_if_out_of_space(error: Exception) -> None:
    """A replacement would run out of memory or disk too, so trying again is no use."""
    said = str(error).strip().partition("\n")[0][:400]
    if isinstance(error, OutOfDiskError):
        raise OSError(errno.ENOSPC, f"a machine of the cluster is out of disk space: {said}") from error
    # Where Ray killed a worker to save its machine, the error of a later call says so only in its text.
    if isinstance(error, OutOfMemoryError | ObjectStoreFullError) or "running low on memory" in str(error):
        advice = "lower dim, max_vocabulary or the workers on each machine"
        raise MemoryError(f"A machine of the cluster is full; {advice}. Ray says: {said}") from error


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2][:400]
