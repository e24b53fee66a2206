"""Training across machines on Ray, which is imported only when a run asks for it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from firth import extras, machine
from firth.backends import Backend, Job, require_device
from firth.progress import Report
from firth.settings import Settings
from firth.text import Corpus, Key, Tokenizer
from firth.training.cluster.shards import shard_names, shards_here

__all__ = ["open_cluster_backend", "read_on_cluster", "shards_here"]

_LOCAL_WORKERS = 2


@contextmanager
def read_on_cluster(
    address: str,
    workers: int | None,
    source: Any,
    settings: Settings,
    tokenizer: Tokenizer | None,
    known: Sequence[Key],
    report: Report,
) -> Iterator[Corpus]:
    """A stand-in for the corpus that workers have read, for `open_cluster_backend`. They stop afterwards."""
    _refuse_unsupported(settings, tokenizer)
    names = shard_names(source)
    extras.require("cluster", "ray")
    from firth.training.cluster.connection import connected

    if address == "local":
        require_device(settings)
        workers = workers or _LOCAL_WORKERS
        settings = settings.changed(threads=settings.threads or max(machine.cpus() // workers, 1))
    with connected(address, local_cpus=(workers or 1) * settings.thread_count):
        from firth.training.cluster.corpus import read_shards
        from firth.training.cluster.pool import WorkerPool

        pool = WorkerPool(workers, settings)
        try:
            pool.wait_until_running()
            yield read_shards(pool, names, settings, tokenizer, known, report)
        finally:
            pool.shrink(0)


def open_cluster_backend(job: Job, corpus: Corpus) -> Backend:
    from firth.training.cluster.backend import ClusterBackend

    return ClusterBackend(job, corpus)


def _refuse_unsupported(settings: Settings, tokenizer: Tokenizer | None) -> None:
    if settings.deterministic:
        raise ValueError("a cluster cannot be deterministic: its result depends on the number of workers")
    if settings.kind.full_softmax:
        raise ValueError("a cluster cannot train the objective 'softmax', whose every step changes every row")
    if settings.phrases and tokenizer is None:
        raise ValueError(
            "a cluster cannot learn phrases; train a model with phrases on a sample on one machine, "
            "and go on from it with --from (start=)"
        )
    if settings.device.startswith("cuda:"):
        raise ValueError(f"Ray gives each worker its GPU, so device must be cuda, not {settings.device!r}")
