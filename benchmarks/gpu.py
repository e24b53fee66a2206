"""Everything about the GPU in eight minutes: speed, quality, the whole job, stability, and the CPU beside it.

The cases run in order of worth, in a process of their own. Each prints its row when it ends. One that fails
or hangs is reported, and the next gets a fresh process, since a failed kernel spoils CUDA for its own.
"""

import argparse
import multiprocessing
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import firth
from benchmarks import gpu_stability
from benchmarks.harness import Timing, print_row, race, yardstick
from firth import machine
from firth.settings import TEXTBOOK

DIM = 128
PARTS = ("speed", "job", "threads", "stability")
_SECONDS_PER_CASE = 100

Row = dict[str, Any]
_read = cache(firth.read_corpus)


def speed(given: argparse.Namespace, **changes: Any) -> Row:
    """From ids to vectors on the host: making the tables and both copies count, and reading text does not."""
    corpus, settings = _read(given.corpus), TEXTBOOK | {"dim": DIM} | changes
    firth.train(["compile before the clock starts " * 50], **settings)
    timing = _timed(partial(firth.train, corpus, **settings), given.rounds if "device" in changes else 1)
    words = corpus.tokens * settings["epochs"] / 1e6
    return {
        **changes,
        "M words/s": words / timing.seconds,
        "in epochs alone": words / _in_epochs(timing),
        **_scores(given, timing.result.vectors),
    }


def full_w2v(given: argparse.Namespace) -> Row:
    """At its fastest known settings, by its own timer, which leaves out parsing.

    Its fixed window of 3 has the pairs of a dynamic one of 5.
    """
    flags = f"-size {DIM} -window 3 -negative 5 -sample 1e-3 -min-count 5 -iter 5 -binary 1 -cache-eos"
    flags += f" -threads {machine.cpus()} -streams 4 -msl 100 -kernel-batch-size 2000"
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "vectors.bin")
        command = [given.full_w2v.resolve(), "-train", given.corpus, "-output", output, *flags.split()]
        log = subprocess.check_output(command, text=True, timeout=_SECONDS_PER_CASE - 10)
        seconds = float(re.findall(r"Overall time: ([\d.]+)", log)[-1])
        words = _read(given.corpus).tokens * 5 / 1e6
        return {"trainer": "FULL-W2V", "M words/s": words / seconds, **_scores(given, firth.load(output))}


def whole_job(given: argparse.Namespace) -> Row:
    """From a file that holds the corpus ten times over to a saved model, and where the time goes."""
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "tenfold" + "".join(given.corpus.suffixes))
        with text.open("wb") as copies:
            for _ in range(10):
                with given.corpus.open("rb") as original:
                    shutil.copyfileobj(original, copies)
        settings = TEXTBOOK | {"dim": DIM, "device": given.device, "min_count": 50}  # the same words
        whole = _timed(partial(firth.train, text, output=Path(folder, "model"), **settings))
        reading = _timed(partial(firth.read_corpus, text, min_count=50))
    return {
        "ten copies, s": whole.seconds,
        "M words/s": reading.result.tokens * 5 / 1e6 / whole.seconds,
        "reading, s": reading.seconds,
        "epochs, s": _in_epochs(whole),
    }


def with_gensim(given: argparse.Namespace) -> Row:
    """One epoch on every core, without the scan of the vocabulary. Ten copies would take far too long."""
    from gensim.models import Word2Vec

    model, path = Word2Vec(vector_size=DIM, sg=1, workers=machine.cpus()), str(given.corpus)
    model.build_vocab(corpus_file=path)
    tokens = model.corpus_total_words
    timing = _timed(partial(model.train, corpus_file=path, total_words=tokens, epochs=1))
    return {"trainer": "Gensim", "threads": machine.cpus(), "M words/s": tokens / 1e6 / timing.seconds}


def cases(given: argparse.Namespace) -> Iterator[tuple[str, Callable[[], Row]]]:
    on_gpu = partial(speed, given, device=given.device)
    for architecture in "skipgram", "cbow":
        for dim in DIM, 300:
            yield "speed", partial(on_gpu, architecture=architecture, dim=dim)
    if given.full_w2v:
        yield "speed", partial(full_w2v, given)
    yield "job", partial(whole_job, given)
    for threads in sorted({1, min(4, machine.cpus()), machine.cpus()}, reverse=True):
        yield "threads", partial(speed, given, threads=threads)
    yield "threads", partial(with_gensim, given)
    for changes in {"subwords": (3, 6)}, {"dim": 100}, {"dim": 1024}:
        yield "speed", partial(on_gpu, **changes)
    for tokens in given.tokens:
        for name in gpu_stability.CASES:
            yield "stability", partial(gpu_stability.stability, name, tokens, device=given.device)


def run(jobs: list[tuple[str, Callable[[], Row]]], seconds: float) -> None:
    deadline, spawn, worker = time.monotonic() + seconds, multiprocessing.get_context("spawn"), None
    for done, (part, job) in enumerate(jobs):
        if (left := deadline - time.monotonic()) <= 0:
            print(f"the time is up, with {len(jobs) - done} cases left; --only picks some", flush=True)
            break
        worker = worker or spawn.Pool(1)
        try:
            print_row({"part": part} | worker.apply_async(job).get(min(left, _SECONDS_PER_CASE)))
        except Exception as error:
            print_row({"part": part, "case": done + 1, "failed": repr(error)})
            worker.terminate()
            worker = None
    if worker:
        worker.terminate()


def _timed(job: Callable[[], Any], rounds: int = 1) -> Timing:
    return race({"job": job}, rounds)["job"]


def _in_epochs(timing: Timing) -> float:
    return sum(epoch.seconds for epoch in timing.result.history)


def _scores(given: argparse.Namespace, vectors: firth.Vectors) -> Row:
    return dict(zip(("similarity", "analogy"), yardstick(given.scorer)(vectors.words, vectors.matrix)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text")
    parser.add_argument("scorer", type=Path, help="a script that defines score(words, matrix)")
    parser.add_argument("--full-w2v", type=Path, help="FULL-W2V's program")
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--rounds", type=int, default=3, help="of each timing on the GPU")
    parser.add_argument("--tokens", type=int, nargs="+", default=[10_000, 50_000_000], help="for stability")
    parser.add_argument("--minutes", type=float, default=8)
    given = parser.parse_args()
    run([case for case in cases(given) if case[0] in given.only], 60 * given.minutes - 5)


if __name__ == "__main__":
    main()
