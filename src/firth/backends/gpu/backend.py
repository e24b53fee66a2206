"""The GPU back end: the tables live on the device, and each chunk of the corpus is one launch."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch

from firth.backends.gpu import device
from firth.backends.gpu.feed import AHEAD, Feed
from firth.backends.gpu.kernels import train_tiles
from firth.backends.gpu.plan import Plan, Planner
from firth.backends.gpu.tiling import PROGRAMS_PER_MULTIPROCESSOR, TILE, Tiling, choose_tiling
from firth.backends.job import Job, Loss, Pass
from firth.text import Corpus
from firth.text.sets import SetShuffler

LAUNCH = {"COLUMNS": 32, "num_warps": 4, "num_stages": 1, "enable_fp_fusion": True}

# After a chunk that blew up, the ceilings on rates are scaled down. They recover a little with each chunk.
_RETREAT, _RECOVERY, _LEAST_SCALE = 1 / 3, 1.05, 0.01


class GpuBackend:
    def __init__(self, job: Job, corpus: Corpus) -> None:
        self.job, self._entries = job, len(corpus)
        self._shuffler = SetShuffler(corpus, job.settings.thread_count)
        self._device = place = self._open_device()
        self.tiling = tiling = choose_tiling(job, corpus, self._most_programs())
        self.chunk_size, needed = tiling.chunk_size, _memory(job, tiling, len(corpus))
        what = f"training {len(job.counts):,} words at {job.tables.dim:,} dimensions"
        device.require_memory(place, needed, what)
        resident = 4 * len(corpus) < (device.free_memory(place) - needed) / 2
        with self._on_device():
            self.table, self._rate_scales = (
                torch.tensor(a, device=place) for a in (job.tables.rows, job.rate_scales)
            )
            self._before, self._scale = torch.empty_like(self.table), 1.0
            self._largest = float(self._find_largest())
            self.planner = Planner(job, tiling, place)
            self.feed = Feed(corpus, job.keep, tiling.windows, place, resident)

    def train(self, epoch: Pass, start: int, stop: int, loss: Loss) -> Loss:
        self.feed.switch_to(self._shuffler.for_pass(epoch.seed))
        size, entries = self.chunk_size, self._entries
        chunks = list(epoch.chunks(start, stop, size, entries))
        chunks_ahead = epoch.chunks(stop, min(stop + AHEAD * size, entries), size, entries)
        spans = [(chunk.start, chunk.stop) for chunk in (*chunks, *chunks_ahead)]
        with self._on_device():
            for turn, chunk in enumerate(chunks):
                ids = self.feed.take(*spans[turn : turn + 1 + AHEAD])
                if plan := self.planner.plan(ids, epoch.seed + chunk.start):
                    loss += self._train_safely(plan, chunk.first_rate, chunk.last_rate)
        return loss

    def decay(self, amount: float) -> None:
        self.table *= torch.from_numpy(self.job.decay_factors(amount)).to(self._device)

    def _train_safely(self, plan: Plan, first_rate: float, last_rate: float) -> Loss:
        """No counts show how alike the crowded rows are, so a chunk that blows up is tried again."""
        self._before.copy_(self.table)
        while True:
            loss, largest = self._run(
                plan._replace(ceilings=plan.ceilings * self._scale), first_rate, last_rate
            )
            if self._scale < _LEAST_SCALE or not self._blew_up(plan, loss, largest):
                self._scale, self._largest = min(self._scale * _RECOVERY, 1), largest
                return loss
            self.table.copy_(self._before)
            self._scale *= _RETREAT

    def _blew_up(self, plan: Plan, loss: Loss, largest: float) -> bool:
        if not largest <= 2 * self._largest + 8:
            return True
        if loss.total <= 1.05 * loss.chance:
            return False
        # A model that meets a new kind of text may have been worse than guessing already.
        trained, self.table = self.table, self._before
        (untrained, _), self.table = self._run(plan, 0.0, 0.0), trained
        return not loss.total <= 1.05 * untrained.total

    def _run(self, plan: Plan, first_rate: float, last_rate: float) -> tuple[Loss, float]:
        """Train on a plan, and wait, once, for its loss and for the table's largest value."""
        sums = self.launch(plan, first_rate, last_rate)
        total, predictions, largest = torch.cat([sums, self._find_largest().double()[None]]).tolist()
        return Loss(total, predictions, predictions * (1 + self.job.settings.negative) * math.log(2)), largest

    def _find_largest(self) -> torch.Tensor:
        return torch.linalg.vector_norm(self.table, math.inf)

    def launch(self, plan: Plan, first_rate: float, last_rate: float) -> torch.Tensor:
        """Start to train on a plan. The result will hold its loss and its number of predictions."""
        losses = torch.empty((plan.programs, 2), dtype=torch.float32, device=self._device)
        train_tiles[(plan.programs,)](**self.arguments(plan, first_rate, last_rate), losses=losses, **LAUNCH)
        return losses.sum(0, dtype=torch.float64)

    def arguments(self, plan: Plan, first_rate: float, last_rate: float) -> dict[str, Any]:
        """What the kernel reads. Triton takes each one's type from its value."""
        settings, tiling = self.job.settings, self.tiling
        return {
            **{name: value for name, value in plan._asdict().items() if name != "programs"},
            "table": self.table,
            "rate_scales": self._rate_scales,
            "offsets": self.planner.ceilings.offsets,
            "members": self.planner.ceilings.members,
            "tokens": len(plan.words),
            "centres": tiling.centres,
            "reach": tiling.windows.reach,
            "first_output": self.job.tables.first_output,
            "first_rate": first_rate,
            "last_rate": last_rate,
            "negatives": float(settings.negative),
            **{name: float(value) for name, value in tiling.windows.weighting._asdict().items()},
            "CBOW": settings.kind.cbow,
            "SUBWORDS": self.job.subwords is not None,
            "WIDTH": self.table.shape[1],
            "TILE": TILE,
            "BLOCKS": tiling.blocks,
            "SHARED": tiling.shared,
        }

    def state(self) -> dict[str, np.ndarray]:
        torch.from_numpy(self.job.tables.rows).copy_(self.table)
        return {"scale": np.array([self._scale], np.float64)}

    def restore(self, state: dict[str, np.ndarray]) -> None:
        self.table.copy_(torch.from_numpy(self.job.tables.rows))
        self._largest = float(self._find_largest())
        self._scale = float(np.nanmax([_LEAST_SCALE, np.min(state.get("scale", 1), initial=1)]))

    def close(self) -> None:
        self.feed.close()
        for name in ("table", "_before", "_rate_scales", "planner"):
            vars(self).pop(name, None)
        torch.cuda.empty_cache()

    def _open_device(self) -> torch.device:
        return device.open_device(self.job.settings.device)

    def _most_programs(self) -> int:
        return PROGRAMS_PER_MULTIPROCESSOR * device.multiprocessors(self._device)

    @contextmanager
    def _on_device(self) -> Iterator[None]:
        """Triton launches on the current GPU, wherever the tensors are."""
        try:
            with torch.cuda.device(self._device.index if self._device.type == "cuda" else -1):
                yield
        except torch.OutOfMemoryError:
            raise ValueError(f"the GPU ran out of memory; {device.ADVICE}") from None


def _memory(job: Job, tiling: Tiling, entries: int) -> int:
    """A bound on the bytes that training takes on the device."""
    ids, members = (
        min(tiling.chunk_size, entries) + 8 * tiling.windows.reach,
        len(job.subwords.rows) if job.subwords else 0,
    )
    sampled = (ids // tiling.centres + 1) * tiling.steps * tiling.shared
    of_rows = 2 * job.tables.rows.nbytes + 48 * len(job.rate_scales) + 24 * members
    return of_rows + (4 * (AHEAD + 2) + 64) * ids + 32 * sampled
