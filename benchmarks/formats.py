"""Loading and saving vectors, beside Gensim: python -m benchmarks.formats [--words N] [--dim D]"""

import tempfile
from pathlib import Path

import cyclopts
import numpy as np
from gensim.models import KeyedVectors

import firth
from benchmarks.harness import print_table, race
from firth import formats


def main(
    words: int = 400_000, dim: int = 300, rounds: int = 1, folder: Path | None = None, text: bool = True
) -> None:
    """Time both on random vectors. `folder` holds the files meanwhile, about 4.2 GB at the default size.

    --no-text leaves out the text format, on which Gensim spends minutes.
    """
    keys = [f"word{row}" for row in range(words)]
    matrix = np.random.default_rng(0).standard_normal((words, dim), np.float32) / 3
    theirs = KeyedVectors(dim)
    theirs.add_vectors(keys, matrix)
    word = keys[-1]

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        native, lines, binary, saved, output = (Path(scratch, name) for name in "abcde")
        theirs.save(str(saved))
        formats.write(formats.Embeddings(keys, matrix), native)
        ours = firth.load(native)

        def gensim_lookup(path: Path) -> np.ndarray:
            return KeyedVectors.load_word2vec_format(path, binary=path == binary)[word].copy()

        # Both load the files that Gensim saves.
        jobs = {
            "save text": (
                lambda: ours.save(output, format="word2vec-text"),
                lambda: theirs.save_word2vec_format(lines),
            ),
            "save binary": (
                lambda: ours.save(output, format="word2vec-binary"),
                lambda: theirs.save_word2vec_format(binary, binary=True),
            ),
            "load text": (lambda: firth.load(lines)[word].copy(), lambda: gensim_lookup(lines)),
            "load binary": (lambda: firth.load(binary)[word].copy(), lambda: gensim_lookup(binary)),
            "load Gensim's own save": (
                lambda: firth.load(saved)[word].copy(),
                lambda: KeyedVectors.load(str(saved))[word].copy(),
            ),
            "open a firth file, beside load binary": (
                lambda: firth.load(native)[word].copy(),
                lambda: gensim_lookup(binary),
            ),
        }
        rows = []
        for name, (our_job, their_job) in jobs.items():
            if name.endswith("text") and not text:
                continue
            output.unlink(missing_ok=True)
            us, them = race({"firth": our_job, "Gensim": their_job}, rounds).values()
            if not np.array_equal(us.result, them.result):
                raise SystemExit(f"{name}: the two disagree")
            speed = them.seconds / us.seconds
            rows.append(
                {
                    "job": name,
                    "firth, s": us.seconds,
                    "Gensim, s": them.seconds,
                    "speed-up": speed,
                }
            )
        print(f"{words:,} words, {dim} dimensions. Each load ends with one look-up.\n")
        print_table(rows)


if __name__ == "__main__":
    cyclopts.run(main)
