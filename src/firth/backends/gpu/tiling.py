"""How the work is cut up: the centres in a tile, the tiles in flight, and the ids in a chunk."""

from dataclasses import dataclass

import numpy as np

from firth.backends.job import Job
from firth.text import END, Corpus
from firth.windows import WindowReader

TILE = 64  # the rows of a matrix product on Hopper's tensor cores
PROGRAMS_PER_MULTIPROCESSOR = 2

_SHARED = {"skipgram": 64, "cbow": 32}  # sampled words in a step
_MOST_SERVED = {"skipgram": 32, "cbow": 12}  # negatives that one sampled word may stand for
_LEAST_ROUNDS = 4096  # steps that follow one another in a run. A crowded row learns only so much in each
_CHUNK_ROUNDS, _CHUNK_WIDTH = 512, 128  # a chunk has so many at that width, and fewer of costlier steps


@dataclass(frozen=True)
class Tiling:
    windows: WindowReader
    centres: int  # in a tile
    blocks: int  # of TILE positions, which cover those centres' windows
    steps: int  # for a tile: skip-gram takes one for each block, and CBOW one in all
    shared: int  # sampled words in a step
    predictions: float  # that a centre makes in one step, on average
    most_predictions: int
    programs: int  # tiles in flight
    chunk_size: int  # ids in a chunk


def choose_tiling(job: Job, corpus: Corpus, most_programs: int) -> Tiling:
    settings, cbow = job.settings, job.settings.kind.cbow
    windows = WindowReader(corpus, job.keep, settings)
    reach, shared = windows.reach, _SHARED[settings.architecture]
    whole_window = settings.window + 1 if settings.dynamic_window else 2 * settings.window
    most = 1 if cbow else min(whole_window, 2 * reach, TILE)
    predictions = 1.0 if cbow else _mean_contexts(corpus, job.keep, most)

    room = _blocks(TILE // 2, reach) * TILE - 2 * reach
    served = _MOST_SERVED[settings.architecture] * shared / (predictions * settings.negative)
    centres = max(min(room, TILE, int(served)), 1)
    blocks = _blocks(centres, reach)

    tiles = np.sum(corpus.counts * job.keep) * job.epochs / centres
    programs = int(np.clip(tiles / _LEAST_ROUNDS, 1, most_programs))
    members = len(job.subwords.rows) / len(job.counts) if job.subwords else 1
    cost = max(job.tables.rows.shape[1] / _CHUNK_WIDTH, 1) * blocks * (members + 2) / 3
    chunk_size = programs * centres * max(int(_CHUNK_ROUNDS / cost), 1)
    return Tiling(
        windows, centres, blocks, 1 if cbow else blocks, shared, predictions, most, programs, chunk_size
    )


def _blocks(centres: int, reach: int) -> int:
    return -(-(centres + 2 * reach) // TILE)


def _mean_contexts(corpus: Corpus, keep: np.ndarray, most: int) -> float:
    """How many other tokens, up to `most`, a token's sentence holds. Judged from samples."""
    size, tokens, pairs = 2**14, 1e-9, 0.0
    for start in range(0, len(corpus), max(len(corpus) // 32, size)):
        ids = corpus.read(start, start + size)
        lengths = np.bincount(np.cumsum(ids == END), np.where(ids == END, 0, keep[ids]))
        tokens, pairs = tokens + lengths.sum(), pairs + np.sum(lengths * np.clip(lengths - 1, 0, most))
    return max(float(pairs / tokens), 1)
