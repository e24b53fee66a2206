"""All that is drawn for a chunk, on the device: subsampling, each centre's reach, and the negatives."""

from typing import NamedTuple

import numpy as np
import torch

from firth.backends.gpu.ceilings import RateCeilings
from firth.backends.gpu.feed import Ids
from firth.backends.gpu.tiling import Tiling
from firth.backends.job import Job
from firth.backends.sampling import alias_table, noise_distribution
from firth.text import END


class Plan(NamedTuple):
    """Kept tokens, of which those from `first` to `last` are centres. Tensors are int32 unless marked."""

    words: torch.Tensor
    lines: torch.Tensor  # the sentence of each
    starts: torch.Tensor  # where each sentence starts, and then where the last stops
    reaches: torch.Tensor  # how far each one's window goes
    noise: torch.Tensor  # (steps, shared): sampled words
    ceilings: torch.Tensor  # (N,) float32: the highest learning rate that each row can bear
    first: int
    last: int
    rounds: int  # the tiles that one program trains, which lie end to end
    programs: int


class Planner:
    def __init__(self, job: Job, tiling: Tiling, device: torch.device) -> None:
        settings, self._job, self._tiling, self._device = job.settings, job, tiling, device
        chances = noise_distribution(job.counts, settings.negative_exponent)
        keep = np.append(job.keep, [0, 0])  # END and the id below it find the last entries
        self._keep = torch.tensor(keep, dtype=torch.float32, device=device)
        self._cuts, self._aliases = torch.tensor(alias_table(chances).T.copy(), device=device)
        self._random = torch.Generator(device)
        self.ceilings = RateCeilings(job, tiling, device)

    def plan(self, chunk: Ids, seed: int) -> Plan | None:
        """None where subsampling leaves no centre."""
        settings, tiling, ids = self._job.settings, self._tiling, chunk.ids
        self._random.manual_seed(seed)
        is_kept = torch.rand(len(ids), generator=self._random, device=self._device) < self._keep[ids]
        is_end = ids == END
        # The host must know these sizes. It waits for them once, and `nonzero` would wait again.
        masks = is_kept[: chunk.first], is_kept[: chunk.last], is_kept, is_end
        first, last, kept, ends = torch.stack([mask.sum() for mask in masks]).tolist()
        if first == last:
            return None
        places = is_kept.nonzero_static(size=kept).ravel()
        words, lines = ids[places], torch.cumsum(is_end, 0, dtype=torch.int32)[places]
        stops = torch.searchsorted(places, is_end.nonzero_static(size=ends).ravel(), out_int32=True)
        starts = torch.cat([stops.new_zeros(1), stops, stops.new_full((1,), len(words))])
        if tiling.windows.draws_reach:
            reaches = self._draw(settings.window, len(words)).add_(1).clamp_(max=tiling.windows.reach)
        else:
            reaches = torch.full_like(words, tiling.windows.reach)
        tiles = -(-(last - first) // tiling.centres)
        rounds = -(-tiles // tiling.programs)
        noise = self._noise(tiles * tiling.steps)
        ceilings = self.ceilings.for_chunk(words[first:last], rounds)
        return Plan(words, lines, starts, reaches, noise, ceilings, first, last, rounds, -(-tiles // rounds))

    def _draw(self, bound: int, *shape: int) -> torch.Tensor:
        return torch.randint(bound, shape, generator=self._random, device=self._device, dtype=torch.int32)

    def _noise(self, steps: int) -> torch.Tensor:
        slots = self._draw(len(self._cuts), steps, self._tiling.shared)
        stays = self._draw(2**31, *slots.shape) < self._cuts[slots]
        return torch.where(stays, slots, self._aliases[slots])
