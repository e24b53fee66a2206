"""What the benchmarks share: interleaved timing, the quality yardstick, and tables."""

import gc
import runpy
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Timing:
    seconds: float  # the median over the rounds
    result: Any  # of the last round


def race(jobs: Mapping[str, Callable[[], Any]], rounds: int = 1) -> dict[str, Timing]:
    """Time the jobs in turn, `rounds` times over, so that a noisy machine treats them alike."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    results: dict[str, Any] = {}
    for _ in range(rounds):
        for name, job in jobs.items():
            results[name] = None
            gc.collect()
            began = time.perf_counter()
            results[name] = job()
            seconds[name].append(time.perf_counter() - began)
    return {name: Timing(statistics.median(seconds[name]), results[name]) for name in jobs}


def yardstick(script: Path) -> Callable[[Sequence[str], Any], tuple[float, float]]:
    """The function `score(words, matrix) -> (similarity, analogy)` of a scoring script."""
    return runpy.run_path(str(script))["score"]


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """Print records as a Markdown table."""
    lines = [
        list(rows[0]),
        ["---"] * len(rows[0]),
        *([_cell(value) for value in row.values()] for row in rows),
    ]
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), end="\n\n", flush=True)


def print_row(row: Mapping[str, Any]) -> None:
    """Print one record at once, for a run that may be cut short."""
    print(", ".join(f"{name}: {_cell(value)}" for name, value in row.items()), flush=True)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return "" if value is None else str(value)
