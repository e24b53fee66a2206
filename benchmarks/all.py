"""Run the benchmarks whose tables stand in docs/performance.md, and write each into its place."""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

from benchmarks import page


def main() -> None:
    commands = page.commands()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence a line")
    parser.add_argument("score", type=Path, help="a script with score(words, matrix)")
    parser.add_argument("sets", type=Path, help="a folder of word-pair and analogy sets")
    parser.add_argument("--only", nargs="*", choices=commands, default=list(commands))
    options = vars(parser.parse_args())
    paths = {name.upper(): options[name] for name in ("corpus", "score", "sets")}

    for name in options["only"]:
        words = [paths.get(word, word) for word in shlex.split(commands[name])]
        tables = subprocess.run(
            [sys.executable, *words], stdout=subprocess.PIPE, text=True, check=True
        ).stdout
        print(f"{name}\n\n{tables}", flush=True)
        page.rewrite(name, tables)


if __name__ == "__main__":
    main()
