"""Training on Ray: its quality and traffic by number of workers, and its speed beside threads and Spark.

python -m benchmarks.cluster quality CORPUS SCORE.py --workers 2 4 8 [--kill]
python -m benchmarks.cluster speed CORPUS SCORE.py [--spark PYTHON_WITH_PYSPARK]
"""

import argparse
import itertools
import json
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

import firth
from benchmarks.cluster_isolation import isolate
from benchmarks.harness import print_table, race, yardstick
from firth.training.cluster import pool
from firth.training.cluster.connection import connected
from firth.training.cluster.worker import Worker


def metered(folder: Path) -> type:
    """A worker that notes the bytes of each exchange, in a file named after its process."""

    class Metered(Worker):
        def train(self, round):
            loss, *parts = super().train(round)
            self.sent = sum(part.nbytes for part in parts)
            return [loss, *parts]

        def apply_changes(self, *merged):
            super().apply_changes(*merged)
            with (folder / str(os.getpid())).open("a") as log:
                print(self.sent, sum(part.nbytes for part in merged), file=log)

    return Metered


def quality_row(arguments: argparse.Namespace, workers: int) -> dict:
    settings, killed, traffic = json.loads(arguments.settings), [], np.zeros((1, 2))
    with tempfile.TemporaryDirectory() as name, patch.object(pool, "Worker", metered(folder := Path(name))):

        def kill_one(now):
            if arguments.kill and not killed and now.stage == "training" and now.done > 0.45 * now.total:
                killed.append(int(min(folder.iterdir()).name))
                os.kill(killed[0], signal.SIGKILL)

        if workers == 1:
            model = firth.train(arguments.corpus, **settings)
        else:
            model = firth.train(
                arguments.corpus, cluster="local", workers=workers, progress=kill_one, **settings
            )
            traffic = np.concatenate([np.loadtxt(log, ndmin=2) for log in folder.iterdir()]) / 1e6
    similarity, analogy = yardstick(arguments.score)(model.vectors.words, model.vectors.matrix)
    return {
        "workers": workers,
        "killed": len(killed),
        "similarity": similarity,
        "analogy": analogy,
        "loss": model.history[-1].loss,
        "exchanges": len(traffic) // workers,
        "a worker's changes, mean MB": traffic[:, 0].mean(),
        "merged, mean MB": traffic[:, 1].mean(),
        "merged, most MB": traffic[:, 1].max(),
    }


def timed(corpus: Path, **arguments) -> tuple[float, list, np.ndarray]:
    """The seconds from the start of reading to the finished vectors, which leaves out starting workers."""
    reports = []
    vectors = firth.train(corpus, progress=lambda _: reports.append(time.perf_counter()), **arguments).vectors
    return time.perf_counter() - reports[0], vectors.words, vectors.matrix


def spark(python: Path, corpus: Path, output: Path) -> tuple[float, list, np.ndarray]:
    subprocess.run([python, Path(__file__).with_name("cluster_spark.py"), corpus, output], check=True)
    with np.load(output) as saved:
        return float(saved["seconds"]), saved["words"].tolist(), saved["matrix"]


def compare(jobs: dict, score: Path) -> None:
    """Each job's speed as a multiple of the first's."""
    results = {name: timing.result for name, timing in race(jobs).items()}
    first, judge = next(iter(results.values()))[0], yardstick(score)
    print_table(
        [
            {"trainer": name, "seconds": seconds, "speed": first / seconds}
            | dict(zip(("similarity", "analogy"), judge(words, matrix)))
            for name, (seconds, words, matrix) in results.items()
        ]
    )


def speed(arguments: argparse.Namespace) -> None:
    settings = json.loads(arguments.settings)
    workers = {"cluster": "auto", "workers": 2, "threads": 1}
    with tempfile.TemporaryDirectory() as folder, connected("local", 2):
        part = Path(folder, "part.txt")
        with arguments.corpus.open("rb") as lines:
            part.write_bytes(b"".join(itertools.islice(lines, 20_000)))
        timed(part, epochs=1, **workers)  # compiles the kernels
        timed(part, epochs=1, threads=2)
        jobs = {
            "one process, two threads": lambda: timed(arguments.corpus, threads=2, **settings),
            "two workers, one thread each": lambda: timed(arguments.corpus, **workers, **settings),
        }
        compare(jobs, arguments.score)
        if arguments.spark:
            jobs = {
                "Spark MLlib, two partitions, one epoch": lambda: spark(
                    arguments.spark, arguments.corpus, Path(folder, "spark.npz")
                ),
                "two workers, one epoch": lambda: timed(arguments.corpus, epochs=1, **workers),
            }
            compare(jobs, arguments.score)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["quality", "speed"])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("score", type=Path)
    parser.add_argument("--settings", default="{}", help="for firth.train, as JSON")
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 2, 4, 8], help="1 is without Ray")
    parser.add_argument("--kill", action="store_true", help="kill a worker in mid-run")
    parser.add_argument("--spark", type=Path, help="a Python that has pyspark")
    arguments = parser.parse_args()
    isolate()
    if arguments.measure == "speed":
        speed(arguments)
    else:
        print_table([quality_row(arguments, workers) for workers in arguments.workers])


if __name__ == "__main__":
    main()
