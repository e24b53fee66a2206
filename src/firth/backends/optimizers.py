"""Five rules that turn a gradient into a step. Each equals `torch.optim`'s at its defaults.

A rule updates its state in place, and returns the direction that the learning rate multiplies. Every entry
is on its own, so a table can be updated a block at a time.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


def sgd(gradient: np.ndarray, state: np.ndarray, step: int) -> np.ndarray:
    return gradient


def momentum(gradient: np.ndarray, state: np.ndarray, step: int) -> np.ndarray:
    (velocity,) = state
    velocity *= 0.9
    velocity += gradient
    return velocity


def adagrad(gradient: np.ndarray, state: np.ndarray, step: int) -> np.ndarray:
    (sum_of_squares,) = state
    sum_of_squares += gradient**2
    return gradient / (np.sqrt(sum_of_squares) + 1e-10)


def rmsprop(gradient: np.ndarray, state: np.ndarray, step: int) -> np.ndarray:
    (mean_square,) = state
    mean_square += 0.01 * (gradient**2 - mean_square)
    return gradient / (np.sqrt(mean_square) + 1e-8)


def adam(gradient: np.ndarray, state: np.ndarray, step: int) -> np.ndarray:
    mean, mean_square = state
    mean += 0.1 * (gradient - mean)
    mean_square += 0.001 * (gradient**2 - mean_square)
    # Both means start at zero, so at first they hold only this much of their weight.
    weight, square_weight = 1 - 0.9**step, 1 - 0.999**step
    return mean / (np.sqrt(mean_square * (weight**2 / square_weight)) + 1e-8 * weight)


@dataclass(frozen=True)
class Optimizer:
    direction: Callable[[np.ndarray, np.ndarray, int], np.ndarray]
    memory: tuple[str, ...]  # what it keeps for each parameter
    gain: float = 0  # all the steps that one gradient leads to, as a multiple of it. 0 if that is rescaled

    def start(self, parameters: np.ndarray) -> np.ndarray:
        """The state before the first step: one array like `parameters` for each name in `memory`."""
        return np.zeros((len(self.memory), *parameters.shape), parameters.dtype)

    def update(
        self, parameters: np.ndarray, gradient: np.ndarray, state: np.ndarray, rate: float, step: int
    ) -> None:
        """Take step number `step`, counted from 1. `parameters` and `state` change in place."""
        parameters -= rate * self.direction(gradient, state, step)


OPTIMIZERS = {
    "sgd": Optimizer(sgd, (), gain=1),
    "momentum": Optimizer(momentum, ("velocity",), gain=10),
    "adagrad": Optimizer(adagrad, ("sum of squares",)),
    "rmsprop": Optimizer(rmsprop, ("mean square",)),
    "adam": Optimizer(adam, ("mean", "mean square")),
}
