"""From an edge list to vectors, beside PecanPy: `python -m benchmarks.graphs EDGES --pecanpy PROGRAM`.

Each side is a whole process on all cores, at its defaults with 128 dimensions.
"""

import argparse
import runpy
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import firth
from benchmarks.harness import print_table, race
from firth.text.decoding import read_blocks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edges", type=Path, help="an unweighted edge list with tabs, perhaps compressed")
    parser.add_argument("--pecanpy", type=Path, help="PecanPy's program, in an environment of its own")
    parser.add_argument("--labels", type=Path, help="the nodes' labels, for --tasks")
    parser.add_argument("--tasks", type=Path, help="a script with node_labels(labels, keys, matrix)")
    parser.add_argument("--p", default="0.25")
    parser.add_argument("--q", default="0.25")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        edges, ours, theirs = (Path(folder, name) for name in ("edges.edg", "ours.firth", "theirs.txt"))
        edges.write_text("".join(read_blocks(options.edges, "utf-8")), "utf-8")
        train = [sys.executable, "-m", "firth", "train", "--graph", edges, "-o", ours, "--dim", "128"]
        commands = {"firth": train}
        if options.pecanpy:
            commands["PecanPy"] = [options.pecanpy, "--input", edges, "--output", theirs]
        run = partial(subprocess.run, check=True, capture_output=True)
        biases = ["--p", options.p, "--q", options.q]
        run([*train, *biases, "--length", "20", "--epochs", "1"])  # fills the cache of compiled code
        timings = race({name: partial(run, [*command, *biases]) for name, command in commands.items()})
        rows = []
        for (name, timing), output in zip(timings.items(), (ours, theirs)):
            row = {"Program": name, "Seconds": timing.seconds}
            row["Times firth's"] = timing.seconds / timings["firth"].seconds
            if options.tasks:
                vectors, score = firth.load(output), runpy.run_path(str(options.tasks))["node_labels"]
                row["Micro-F1"] = score(options.labels, vectors.words, vectors[vectors.words])
            rows.append(row)
    print_table(rows)


if __name__ == "__main__":
    main()
