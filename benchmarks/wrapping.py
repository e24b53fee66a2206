"""What it costs to look for wrapped prose, and to join it: `python -m benchmarks.wrapping CORPUS`."""

import argparse
import itertools
import tempfile
import textwrap
import time
import warnings
from pathlib import Path

import firth

LINES, LINES_IN_A_SMALL_FILE = 300_000, 150


def seconds(path: Path, unwrap: bool | None) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        firth.read_corpus(path, unwrap=unwrap)
        times.append(time.perf_counter() - start)
    return min(times)


def write_layouts(lines: list[str], folder: Path) -> list[Path]:
    """The same lines as one file, as many small ones, and wrapped."""
    paths = plain, small, wrapped = [folder / name for name in ("one file", "small files", "wrapped")]
    plain.write_text("".join(lines), "utf-8")
    small.mkdir()
    for start in range(0, len(lines), LINES_IN_A_SMALL_FILE):
        (small / f"{start}.txt").write_text("".join(lines[start : start + LINES_IN_A_SMALL_FILE]), "utf-8")
    wrapped.write_text("\n\n".join(map(textwrap.fill, lines)), "utf-8")
    return paths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="UTF-8 text with one paragraph on each line")
    with parser.parse_args().corpus.open(encoding="utf-8") as file:
        lines = list(itertools.islice(file, LINES))
    warnings.filterwarnings("ignore", "joined the lines")
    print("| Layout | Seconds | With `unwrap=False` |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for path in write_layouts(lines, Path(folder)):
            print(f"| {path.name} | {seconds(path, None):.2f} | {seconds(path, False):.2f} |")


if __name__ == "__main__":
    main()
