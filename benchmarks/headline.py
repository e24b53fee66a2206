"""Speed and quality beside Gensim, on public data that `firth download` fetches, or on your own."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import get_args

from gensim.models.word2vec import LineSentence
from gensim.utils import save_as_line_sentence

import firth
from benchmarks.harness import print_table, race
from benchmarks.training import with_firth, with_gensim
from firth.downloads.catalogue import CATALOGUE
from firth.kinds import Architecture
from firth.settings import TEXTBOOK
from firth.vectors import read_sets

PUBLIC_SETS = [name for name, item in CATALOGUE.items() if item.kind == "evaluation"]
COLUMNS = {"similarity": "spearman", "analogy": "accuracy"}


def scores(vectors: firth.Vectors, sets: Sequence[Path]) -> dict[str, float | None]:
    """The mean of what `firth eval` gives the sets of word pairs, and those of analogies."""
    with tempfile.TemporaryDirectory() as folder:
        vectors.save(path := Path(folder, "vectors.firth"))
        command = [sys.executable, "-m", "firth", "eval", path, *sets, "--json"]
        results = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    scored = [result for result in results if result["score"] is not None]
    found = {name: [one["score"] for one in scored if one["metric"] == COLUMNS[name]] for name in COLUMNS}
    return {name: statistics.mean(values) if values else None for name, values in found.items()}


def compare(corpus: Path, sets: Sequence[Path], architecture: str, threads: int | None) -> list[dict]:
    """Gensim's defaults are the textbook's, so its one run stands beside both of firth's."""
    defaults = {"architecture": architecture, "threads": threads}
    equal = defaults | TEXTBOOK
    for settings in (equal, defaults):
        firth.train(["compile before the clock starts"], min_count=1, **settings)
    timings = race(
        {
            "firth, equal settings": partial(with_firth, corpus, equal),
            "Gensim": partial(with_gensim, corpus, firth.Settings(**equal)),
            "firth, defaults": partial(with_firth, corpus, defaults),
        }
    )
    return [
        {
            "model": architecture,
            "trainer": name,
            "words": len(timing.result[0]),
            "seconds": timing.seconds,
            "speed-up": None if name == "Gensim" else timings["Gensim"].seconds / timing.seconds,
        }
        | scores(firth.Vectors(*timing.result), sets)
        for name, timing in timings.items()
    ]


def main(arguments: Sequence[str] | None = None) -> None:
    architectures = get_args(Architecture)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="lower-case words between spaces (default: text8)")
    parser.add_argument("--sets", type=Path, nargs="+", help="files or folders (default: the public sets)")
    parser.add_argument("--models", nargs="+", choices=architectures, default=architectures)
    parser.add_argument("--threads", type=int, help="for both trainers (default: all CPUs)")
    options = parser.parse_args(arguments)
    corpus = options.corpus or firth.download("text8", progress=True)
    sets = options.sets or [firth.download(name, progress=True) for name in PUBLIC_SETS]
    read_sets(sets)  # a bad set stops the run before any training

    with tempfile.TemporaryDirectory() as folder:
        # Gensim shares a file among threads by lines, and text8 is one. So cut lines at 10,000 words.
        save_as_line_sentence(LineSentence(corpus), lines := Path(folder, "corpus.txt"))
        rows = [row for model in options.models for row in compare(lines, sets, model, options.threads)]
    print(f"Corpus: {corpus.name}. Threads: {firth.Settings(threads=options.threads).thread_count}.\n")
    print_table(rows)


if __name__ == "__main__":
    main()
