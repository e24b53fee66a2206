"""The quality of the GPU's update, worked out on the CPU and set beside the CPU back end's.

All but the kernel is the GPU back end's own code. In the kernel's place, the tiles of a round all read the
tables before any writes, which is as stale as steps in flight can be. Products are in float32.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
import torch
from numba import njit
from threadpoolctl import threadpool_limits

import firth
from benchmarks.gpu_stability import CASES, stability
from benchmarks.harness import print_table, yardstick
from firth.backends.gpu import backend, ceilings, device, tiling
from firth.backends.gpu.plan import Plan
from firth.jit import inline
from firth.settings import TEXTBOOK
from firth.windows import context_weight

H100_MULTIPROCESSORS = 132

_SCORES = np.linspace(-16, 16, 8193)
_LOGISTIC = np.column_stack([1 / (1 + np.exp(-_SCORES)), np.logaddexp(0, -abs(_SCORES))]).astype(np.float32)


class Launch(NamedTuple):
    """The kernel's arguments."""

    table: np.ndarray
    rate_scales: np.ndarray
    ceilings: np.ndarray
    offsets: np.ndarray
    members: np.ndarray
    words: np.ndarray
    lines: np.ndarray
    reaches: np.ndarray
    noise: np.ndarray
    first: int
    last: int
    rounds: int
    centres: int
    reach: int
    first_output: int
    first_rate: float
    last_rate: float
    negatives: float
    window: float
    slope: float
    unit: float
    CBOW: bool
    TILE: int
    BLOCKS: int


def emulated_launch(
    self: backend.GpuBackend, plan: Plan, first_rate: float, last_rate: float
) -> torch.Tensor:
    arguments = self.arguments(plan, first_rate, last_rate)
    values = (arguments[name] for name in Launch._fields)
    launch = Launch(*(v.numpy() if torch.is_tensor(v) else v for v in values))
    return torch.from_numpy(_train(launch, _LOGISTIC))


def emulated_repeats(tokens: torch.Tensor, span: int, words: int) -> torch.Tensor:
    return torch.from_numpy(_most_repeats(tokens.numpy(), span, words))


@contextmanager
def emulation() -> Iterator[None]:
    """Within this, `device="cuda"` trains on an emulated H100."""
    with (
        patch.object(device, "open_device", lambda _: torch.device("cpu")),
        patch.object(device, "multiprocessors", lambda _: H100_MULTIPROCESSORS),
        patch.object(backend.GpuBackend, "launch", emulated_launch),
        patch.object(ceilings, "most_repeats", emulated_repeats),
        threadpool_limits(1),
    ):
        yield


@njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _train(run: Launch, logistic: np.ndarray) -> np.ndarray:
    tiles, steps = -(-(run.last - run.first) // run.centres), 1 if run.CBOW else run.BLOCKS
    table, rate_scales, ceilings, offsets, members = run[:5]
    sums = np.zeros(2)
    for turn in range(run.rounds):
        rate = run.first_rate + (run.last_rate - run.first_rate) * turn / run.rounds
        for block in range(steps):
            changes = [
                _step(run, tile, block, run.noise[tile * steps + block], logistic, sums)
                for tile in range(turn, tiles, run.rounds)
            ]
            for inputs, of_inputs, outputs, of_outputs in changes:
                for i, word in enumerate(inputs):
                    for member in range(offsets[word], offsets[word + 1]):
                        row = members[member]
                        _add(table, row, of_inputs, i, rate_scales[row] * min(rate, ceilings[row]))
                for i, row in enumerate(outputs):
                    _add(table, row, of_outputs, i, rate_scales[row] * min(rate, ceilings[row]))
    return sums


@njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def _step(
    run: Launch, tile: int, block: int, noise: np.ndarray, logistic: np.ndarray, sums: np.ndarray
) -> Any:
    """The input words and the output rows, each with minus their gradients."""
    start = run.first + tile * run.centres
    stop = min(start + run.centres, run.last)
    low = start - run.reach + block * run.TILE
    high = min(stop + run.reach, low + run.TILE * (run.BLOCKS if run.CBOW else 1), len(run.words))
    low = min(max(low, 0), high)
    inputs, targets = run.words[start:stop], run.words[low:high]
    if run.CBOW:
        inputs, targets = targets, inputs
    table, size = run.table, stop - start
    outputs = run.first_output + np.concatenate((noise, targets))
    x, y = (
        np.zeros((len(inputs), table.shape[1]), np.float32),
        np.zeros((len(outputs), table.shape[1]), np.float32),
    )
    for i, word in enumerate(inputs):
        for member in range(run.offsets[word], run.offsets[word + 1]):
            _add(x, i, table, run.members[member], 1 / (run.offsets[word + 1] - run.offsets[word]))
    for i, row in enumerate(outputs):
        _add(y, i, table, row, 1)

    band = np.zeros((size, high - low), np.float32)
    for centre in range(start, stop):
        for at in range(max(centre - run.reaches[centre], low), min(centre + run.reaches[centre] + 1, high)):
            if at != centre and run.lines[at] == run.lines[centre]:
                band[centre - start, at - low] = (
                    context_weight(abs(at - centre), run.window, run.slope) * run.unit
                )
    made, ones, hidden = band.sum(axis=1), band, x
    if run.CBOW:
        band /= np.maximum(made, np.float32(1)).reshape(-1, 1)
        made = np.minimum(made, np.float32(1))
        ones, hidden = np.diag(made), band @ x

    shared = len(noise)
    errors, of_y = np.empty((size, shared), np.float32), np.zeros_like(y)
    scores, loss = hidden @ y[:shared].T, 0.0
    for i in range(size):
        weight = made[i] * run.negatives / shared
        for j in range(shared):
            chance, surprise = _look_up(logistic, scores[i, j])
            errors[i, j], loss = -weight * chance, loss + weight * surprise
    of_hidden = errors @ y[:shared]
    np.dot(errors.T, hidden, of_y[:shared])
    for i in range(size):
        for j in range(len(targets)):
            if ones[i, j]:
                score = np.float32(0)
                for k in range(y.shape[1]):
                    score += hidden[i, k] * y[shared + j, k]
                miss, surprise = _look_up(logistic, -score)
                loss += ones[i, j] * surprise
                _add(of_hidden, i, y, shared + j, ones[i, j] * miss)
                _add(of_y, shared + j, hidden, i, ones[i, j] * miss)
    sums[0], sums[1] = sums[0] + loss, sums[1] + made.sum()
    return inputs, band.T @ of_hidden if run.CBOW else of_hidden, outputs, of_y


@inline
def _add(into: np.ndarray, to: int, source: np.ndarray, row: int, weight: float) -> None:
    factor = np.float32(weight)
    for k in range(into.shape[1]):
        into[to, k] += factor * source[row, k]


@inline
def _look_up(logistic: np.ndarray, score: float) -> tuple[float, float]:
    """σ(s) and log(1 + eˢ). A score that is not a number makes the second none either."""
    entry = np.uint32((min(score, 16.0) if score > -16 else -16.0) * 256 + 4096.5)
    return logistic[entry, 0], logistic[entry, 1] + (score + abs(score)) / 2


@njit(cache=True)
def _most_repeats(tokens: np.ndarray, span: int, words: int) -> np.ndarray:
    most, within = np.ones(words, np.int32), np.zeros(words, np.int32)
    for at, word in enumerate(tokens):
        if at >= span:
            within[tokens[at - span]] -= 1
        within[word] += 1
        most[word] = max(most[word], within[word])
    return most


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("scorer", type=Path, help="a script that defines score(words, matrix)")
    parser.add_argument("--dim", type=int, default=128)
    given = parser.parse_args()
    score, rows = yardstick(given.scorer), []
    for architecture in ("skipgram", "cbow"):
        settings = TEXTBOOK | {"architecture": architecture, "dim": given.dim}
        models = {"CPU, 2 threads": firth.train(given.corpus, threads=2, **settings)}
        with emulation():
            models["emulated H100"] = firth.train(given.corpus, device="cuda", **settings)
        for name, model in models.items():
            scores = dict(zip(("similarity", "analogy"), score(model.vectors.words, model.vectors.matrix)))
            rows.append(
                {"architecture": architecture, "trainer": name, **scores, "loss": model.history[-1].loss}
            )
    print_table(rows)
    with emulation():
        print_table([stability(name, 10_000, device="cuda") for name in CASES])
        with patch.object(tiling, "_LEAST_ROUNDS", 1):  # as much in flight as on any larger corpus
            print_table([stability(name, 1_000_000, device="cuda", epochs=1, dim=32) for name in CASES])


if __name__ == "__main__":
    main()
