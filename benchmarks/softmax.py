"""Full softmax beside the machine's matrix-product rate, in multiply-adds a second."""

import argparse
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

import firth
from benchmarks.harness import print_table, race
from firth.backends import Loss, Pass, open_backend
from firth.backends.optimizers import OPTIMIZERS
from firth.backends.softmax import default_rate
from firth.text import Corpus, keep_probability
from firth.training.learner import prepare

SQUARE = 3072


def measure(corpus: Corpus, settings: firth.Settings, batches: int, rounds: int) -> dict[str, Any]:
    job, rate = prepare(corpus.words, corpus.counts, None, settings).job, default_rate(settings)
    square = np.random.default_rng(0).random((SQUARE, SQUARE), np.float32)
    other = square.copy()
    with closing(open_backend(job, corpus)) as backend, threadpool_limits(settings.thread_count):
        stop = min(batches * backend.chunk_size, len(corpus))
        backend.train(
            Pass(0, rate, rate), 0, min(backend.chunk_size, stop), Loss()
        )  # compiles, and touches memory
        times = race(
            {
                "firth": lambda: backend.train(Pass(1, rate, rate), 0, stop, Loss()),
                "BLAS": lambda: square @ other,
            },
            rounds,
        )
    ids = corpus.read(0, stop)
    centres = keep_probability(corpus.counts, settings.sample)[ids[ids >= 0]].sum()
    # Each centre needs three products with the output table: its scores, and two gradients.
    ours = 3 * centres * job.tables.outputs.size / times["firth"].seconds
    machine = SQUARE**3 / times["BLAS"].seconds
    return {
        "architecture": settings.architecture,
        "optimizer": settings.optimizer,
        "batch": round(centres / batches),
        "centres/s": centres / times["firth"].seconds,
        "G multiply-adds/s": ours / 1e9,
        "BLAS on square matrices": machine / 1e9,
        "share": ours / machine,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--dim", type=int, default=100)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--batch-size", type=int)
    parser.add_argument("--batches", type=int, default=4)
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    usual = firth.Settings(
        objective="softmax", dim=given.dim, threads=given.threads, batch_size=given.batch_size
    )
    corpus = firth.read_corpus(given.corpus, usual)
    kinds = [*(usual.changed(optimizer=name) for name in OPTIMIZERS), usual.changed(architecture="cbow")]
    kinds[2:2] = (usual.changed(optimizer=name, batch_size=512) for name in ("sgd", "momentum"))
    print(f"{len(corpus.words):,} words, {given.dim} dimensions, {usual.thread_count} threads\n")
    print_table([measure(corpus, settings, given.batches, given.rounds) for settings in kinds])


if __name__ == "__main__":
    main()
