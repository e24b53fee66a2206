"""Run the benchmarks, write each one's tables into its place in docs/performance.md, and draw the charts."""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

from benchmarks import charts, page


def main() -> None:
    commands = page.commands()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence a line")
    parser.add_argument("score", type=Path, help="a script with score(words, matrix)")
    parser.add_argument("--fasttext", type=Path, help="fastText's program")
    parser.add_argument("--spark", type=Path, help="a Python that has pyspark")
    parser.add_argument("--only", nargs="*", choices=commands, default=list(commands))
    options = vars(parser.parse_args())
    paths = {name.upper(): options[name] for name in ("corpus", "score", "fasttext", "spark")}

    for name in options["only"]:
        words = [paths.get(word, word) for word in shlex.split(commands[name])]
        if None in words:
            print(f"{name}: left as it is, since the path of its peer was not given", file=sys.stderr)
            continue
        tables = subprocess.run(
            [sys.executable, *words], stdout=subprocess.PIPE, text=True, check=True
        ).stdout
        print(f"{name}\n\n{tables}", flush=True)
        page.rewrite(name, tables)
    charts.draw_quality(page.rows()["skip-gram"], page.IMAGES / "quality.svg")
    charts.draw_speed_ups(page.rows(), page.IMAGES / "speed-ups.svg")


if __name__ == "__main__":
    main()
