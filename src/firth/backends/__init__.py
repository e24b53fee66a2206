"""The arithmetic of training. `reference` specifies it; the others make it fast."""

from firth import extras
from firth.backends.job import Backend, Chunk, Job, Loss, Pass, Subwords
from firth.backends.tables import Tables
from firth.settings import Settings
from firth.text import Corpus

__all__ = ["Backend", "Chunk", "Job", "Loss", "Pass", "Subwords", "Tables", "open_backend", "require_device"]


def require_device(settings: Settings, words: int = 0) -> None:
    """Refuse a GPU that is missing, or too full for the words that are known before the corpus is read."""
    if settings.device != "cpu":
        extras.require("gpu", "torch", "triton")
        from firth.backends.gpu.device import open_device, require_room

        require_room(open_device(settings.device), words, settings.dim)


def open_backend(job: Job, corpus: Corpus) -> Backend:
    """The back end that the job's settings ask for. Each is imported only when it is used."""
    if job.settings.kind.full_softmax:
        from firth.backends.softmax import SoftmaxBackend

        return SoftmaxBackend(job, corpus)
    if job.settings.device != "cpu":
        require_device(job.settings)
        from firth.backends.gpu import GpuBackend

        return GpuBackend(job, corpus)
    from firth.backends.cpu import CpuBackend

    return CpuBackend(job, corpus)
