"""Grouping a log, beside pandas' `sort_values` and `groupby`: python benchmarks/logs.py [--rows N]

Each reads the same made-up table in a process of its own. Its rows are in random order, with 25 to a user and
100,000 items. Times include reading the file, and memory is the process's peak.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

import firth

BATCH = 1_000_000


def write_log(path, rows, named):
    random, kind = np.random.default_rng(0), pa.string() if named else pa.int64()
    schema = pa.schema({"user": kind, "time": pa.timestamp("s"), "item": kind})
    with (csv.CSVWriter if path.suffix == ".csv" else parquet.ParquetWriter)(path, schema) as writer:
        for start in range(0, rows, BATCH):
            size = min(BATCH, rows - start)
            users, items = random.integers(rows // 25, size=size), (1e5 ** random.random(size)).astype(int)
            if named:
                users, items = (np.char.add("id-", ids.astype(str)) for ids in (users, items))
            writer.write_table(pa.table([users, random.integers(16e8, 17e8, size), items], schema=schema))


def with_firth(path):
    return firth.read_corpus(path, column="item", group="user", order="time").sentences


def with_pandas(path):
    log = pd.read_csv(path) if path.suffix == ".csv" else pd.read_parquet(path)
    return len(log.sort_values(["user", "time"]).groupby("user")["item"].agg(list))


def measure(group, path):
    wall, cpu = time.perf_counter(), time.process_time()
    groups = group(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    times = f"{time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU"
    return f"{group.__name__}: {groups:,} groups in {times}, {peak / 1e9:.2f} GB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000_000)
    parser.add_argument("--format", choices=["parquet", "csv"], default="parquet")
    parser.add_argument("--named", action="store_true", help="ids are text")
    parser.add_argument("--alone", action="store_true", help="leave out pandas")
    given = parser.parse_args()
    spawn = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool,
    ):
        path = Path(folder, f"log.{given.format}")
        pool.submit(write_log, path, given.rows, given.named).result()
        for group in [with_firth] if given.alone else [with_firth, with_pandas]:
            print(pool.submit(measure, group, path).result(), flush=True)


if __name__ == "__main__":
    main()
