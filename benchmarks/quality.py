"""What the defaults score, and how long they take, on three sizes of one corpus."""

import argparse
import runpy
import tempfile
from functools import partial
from pathlib import Path

import firth
from benchmarks.harness import print_table, race
from firth.settings import TEXTBOOK

PARTS = (20, 5, 1)  # a part of 5 keeps every fifth run of 200 lines
MODELS = {
    "textbook": partial(firth.train, **TEXTBOOK),
    "default": firth.train,
    "cbow": partial(firth.train, architecture="cbow"),
    "hierarchical": partial(firth.train, objective="hierarchical"),
    "subwords": partial(firth.train, subwords=(3, 6)),
    "factorize": firth.factorize,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence a line")
    parser.add_argument("score", type=Path, help="a script with score(words, matrix, questions) and SEMANTIC")
    parser.add_argument("--parts", type=int, nargs="+", default=PARTS)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=["textbook", "default"])
    options = parser.parse_args()
    yardstick, rows = runpy.run_path(str(options.score)), []
    lines = options.corpus.read_text("utf-8").splitlines(keepends=True)

    firth.train(["compile before the clock starts"], min_count=1)
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts:
            text, path = (
                "".join(line for n, line in enumerate(lines) if n // 200 % part == 0),
                Path(folder, "text"),
            )
            path.write_text(text, "utf-8")
            tokens = firth.read_corpus(path).tokens
            for name, timing in race({name: partial(MODELS[name], path) for name in options.models}).items():
                vectors = getattr(timing.result, "vectors", timing.result)
                score = partial(yardstick["score"], vectors.words, vectors.matrix)
                rows.append(
                    {"M tokens": tokens / 1e6, "model": name, "seconds": timing.seconds}
                    | dict(zip(("similarity", "analogy"), score()))
                    | {"semantic analogy": score(yardstick["SEMANTIC"])[1]}
                )
    print_table(rows)


if __name__ == "__main__":
    main()
