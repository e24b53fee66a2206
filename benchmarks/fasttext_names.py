"""`firth.fasttext.train_unsupervised` beside fastText's program, both with fastText's defaults.

python -m benchmarks.fasttext_names CORPUS SCORE FASTTEXT [--lines N] [--models skipgram cbow]

The program's time includes writing its files.
"""

import argparse
import itertools
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import print_table, race, yardstick
from firth import fasttext, machine


def with_fasttext(program: Path, corpus: Path, model: str) -> None:
    files = ["-input", corpus, "-output", corpus.with_name("fastText")]
    subprocess.run([program, model, *files, "-thread", str(machine.cpus()), "-verbose", "0"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence to a line")
    parser.add_argument("score", type=Path, help="a script with score(words, matrix)")
    parser.add_argument("fasttext", type=Path, help="fastText's program")
    parser.add_argument("--lines", type=int, help="of the corpus; all by default")
    parser.add_argument("--models", nargs="+", default=["skipgram", "cbow"])
    options = parser.parse_args()
    score, rows = yardstick(options.score), []
    with tempfile.TemporaryDirectory() as folder, options.corpus.open("rb") as lines:
        corpus = Path(folder, "corpus.txt")
        corpus.write_bytes(b"".join(itertools.islice(lines, options.lines)))
        for model in options.models:
            train = partial(fasttext.train_unsupervised, corpus, model, verbose=0)
            train(epoch=1)  # compiles
            timings = race(
                {"firth": train, "fastText": partial(with_fasttext, options.fasttext, corpus, model)}
            )
            trained = {"firth": train(), "fastText": fasttext.load_model(corpus.with_name("fastText.bin"))}
            for name, result in trained.items():
                seconds = timings[name].seconds
                similarity, analogy = score(result.words, result.embeddings.matrix)
                row = {"model": model, "trainer": name, "seconds": seconds}
                row["over firth's"] = seconds / timings["firth"].seconds
                rows.append(row | {"similarity": similarity, "analogy": analogy})
    print_table(rows)


if __name__ == "__main__":
    main()
