"""What surrounds training: token lists, determinism, further training, checkpoints, memory and start-up."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import firth
from benchmarks.harness import print_table, race, yardstick
from firth.settings import TEXTBOOK

FIRTH = [sys.executable, "-m", "firth"]


def variants(corpus: Path, score, threads: int, architecture: str, rounds: int) -> list[dict]:
    """Token lists and deterministic runs, beside the default run from a file."""
    lists = [line.split() for line in corpus.read_text("utf-8").splitlines()]
    train = partial(firth.train, architecture=architecture, threads=threads, **TEXTBOOK)
    train([range(1000)] * 100, deterministic=True, dim=4)  # compiles
    jobs = {"file": partial(train, corpus), "token lists": partial(train, lists)}
    timings = race(jobs | {"deterministic": partial(train, corpus, deterministic=True)}, rounds)
    return [
        {architecture: name, "seconds": t.seconds, "speed": timings["file"].seconds / t.seconds}
        | score(t.result)
        for name, t in timings.items()
    ]


def further(corpus: Path, score, threads: int) -> list[dict]:
    lines = corpus.read_text("utf-8").splitlines()
    first, second = lines[: len(lines) // 2], lines[len(lines) // 2 :]
    model = firth.train(first, threads=threads)
    starts = {"then the second, from the model": model, "then the second, from its vectors": model.vectors}
    models = {name: firth.train(second, start=start, threads=threads) for name, start in starts.items()}
    return [{"trained on": name, **score(each)} for name, each in {"the first half": model, **models}.items()]


def command(corpus: Path, threads: int) -> list[dict]:
    """`firth train` as a process. This part needs a POSIX system."""
    with tempfile.TemporaryDirectory() as folder:
        tiny, output = Path(folder, "tiny.txt"), Path(folder, "model.firth")
        tiny.write_text("the cat sat on the mat\n" * 5)
        environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, "cache"))}
        start = partial(
            subprocess.Popen, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        train = [*FIRTH, "train", "-o", output, "--threads", str(threads)]

        def run(source: Path) -> int:
            _, status, usage = os.wait4(start([*train, source]).pid, 0)
            assert status == 0, "the command failed"
            return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)

        jobs = {"first run, 30 tokens": tiny, "later run, 30 tokens": tiny, "the corpus": corpus}
        timings = race({name: partial(run, source) for name, source in jobs.items()})
        rows = [{"job": name, "seconds": t.seconds, "peak MB": t.result / 1e6} for name, t in timings.items()]
        model = firth.Model.load(output)
        save = race({"save": partial(model.save, Path(folder, "copy.firth"))}, rounds=3)["save"].seconds
        rows.append({"job": "writing a checkpoint, once a minute", "seconds": save, "peak MB": None})

        process = start([*train, corpus], preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL))
        time.sleep(timings["the corpus"].seconds / 3)
        stop = race({"stop": lambda: (process.send_signal(signal.SIGINT), process.wait())})["stop"].seconds
        return [*rows, {"job": "Ctrl-C to exit, with a checkpoint", "seconds": stop, "peak MB": None}]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence a line")
    parser.add_argument("score", type=Path, help="a script with score(words, matrix)")
    parser.add_argument("part", choices=["command", "skipgram", "cbow", "further"])
    parser.add_argument("--rounds", type=int, default=1, help="for skipgram and cbow")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    measure = yardstick(options.score)

    def score(model: firth.Model) -> dict[str, float]:
        return dict(zip(("similarity", "analogy"), measure(model.vectors.words, model.vectors.matrix)))

    if options.part == "command":
        print_table(command(options.corpus, options.threads))
    elif options.part == "further":
        print_table(further(options.corpus, score, options.threads))
    else:
        print_table(variants(options.corpus, score, options.threads, options.part, options.rounds))


if __name__ == "__main__":
    main()
