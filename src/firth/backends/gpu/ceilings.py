"""What keeps training stable: a ceiling on the learning rate of rows that many steps change at once.

Steps in flight do not see one another, so on one row they add up to a single long step. A row's *load* is
the number of scores that those steps ask of it, and its rate is at most a limit / load. Loads come from each
chunk's own text, since a word may be far more common there than in the whole corpus.
"""

import numpy as np
import torch
import triton
import triton.language as tl

from firth.backends.gpu.tiling import Tiling
from firth.backends.job import Job
from firth.backends.sampling import noise_distribution

# Chosen in an emulation of an H100, on English and on made-up corpora.
INPUT_LIMIT, OUTPUT_LIMIT = 7.0, 4.0
_REPEAT_PENALTY = 15  # in a tile of one word all changes agree, so its scores count this much more
LAUNCH = {"BLOCK": 1024, "enable_fp_fusion": True}


class RateCeilings:
    def __init__(self, job: Job, tiling: Tiling, device: torch.device) -> None:
        self._job, self._tiling, words = job, tiling, len(job.counts)
        chances = noise_distribution(job.counts, job.settings.negative_exponent)
        self._chances = torch.tensor(chances, dtype=torch.float32, device=device)
        # Input row `members[i]` is part of the word `_owners[i]`. Without subwords a word is its own row.
        offsets = job.subwords.offsets if job.subwords else np.arange(words + 1)
        members = job.subwords.rows if job.subwords else np.arange(words)
        self.offsets = torch.tensor(offsets, dtype=torch.int64, device=device)
        self.members = torch.tensor(members, dtype=torch.int32, device=device)
        self._long_members = self.members.long()
        self._owners = torch.tensor(np.arange(words).repeat(np.diff(offsets)), device=device)

    def for_chunk(self, centres: torch.Tensor, rounds: int) -> torch.Tensor:
        """(N,) float32, for a chunk whose centres are trained in so many rounds."""
        tables, tiling, negative = self._job.tables, self._tiling, self._job.settings.negative
        words, each = len(self._chances), tiling.predictions / rounds
        # A word's predictions in a whole round on average, and in the one tile where it repeats most.
        counts = centres.new_zeros(words).index_add_(0, centres, torch.ones_like(centres))  # bincount waits
        usual = counts.float() * each
        repeats = most_repeats(centres, tiling.centres, words).float()
        burst = (
            repeats * tiling.most_predictions * (1 + _REPEAT_PENALTY * ((repeats - 1) / tiling.centres) ** 2)
        )

        shared, alone = torch.zeros((2, tables.first_output), dtype=torch.float32, device=centres.device)
        shared.index_add_(0, self.members, usual[self._owners])
        alone.scatter_reduce_(0, self._long_members, burst[self._owners], "amax")
        inputs = torch.maximum(shared, alone) * (1 + negative)

        as_noise = self._chances * (len(centres) * each * negative)
        one_draw = tiling.centres * tiling.most_predictions * negative / tiling.shared
        outputs = torch.maximum(usual + as_noise, burst).clamp_(min=one_draw)
        return torch.cat([INPUT_LIMIT / inputs, OUTPUT_LIMIT / outputs])


def most_repeats(tokens: torch.Tensor, span: int, words: int) -> torch.Tensor:
    """For each word, the most times that it occurs in `span` consecutive tokens, and at least 1."""
    most = torch.ones(words, dtype=torch.int32, device=tokens.device)
    count_repeats[(triton.cdiv(len(tokens), LAUNCH["BLOCK"]),)](tokens, most, len(tokens), span, **LAUNCH)
    return most


@triton.jit(do_not_specialize=["tokens", "size", "span"])
def count_repeats(tokens, most, size, span, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    word, repeats = tl.load(tokens + at, at < size, -1), tl.full((BLOCK,), 1, tl.int32)
    ahead = 1
    while ahead < span:
        repeats += (tl.load(tokens + at + ahead, at + ahead < size, -2) == word).to(tl.int32)
        ahead += 1
    tl.atomic_max(most + word, repeats, repeats > 1, sem="relaxed")
