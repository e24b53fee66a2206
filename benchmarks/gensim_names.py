"""firth.gensim beside firth's own interface and Gensim: training speed, CBOW's alpha, and common queries.

python -m benchmarks.gensim_names CORPUS [--score SCRIPT] [--only training|alpha|queries]
"""

import argparse
import itertools
import logging
import tempfile
import timeit
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import gensim as theirs
import numpy as np

import firth
from benchmarks.harness import print_table, race, yardstick
from firth import gensim as ours
from firth import machine
from firth.settings import TEXTBOOK

Sentences = list[list[str]]

OBJECTIVES = {"negative=5": {}, "hs=1, negative=0": {"hs": 1, "negative": 0}, "hs=1, negative=5": {"hs": 1}}
ALPHAS = (0.01, 0.025, 0.05, 0.1)
QUERIES = [
    "wv[a]",
    "a in wv",
    "wv.similarity(a, b)",
    "wv.n_similarity(few, others)",
    "wv.get_mean_vector(few)",
    "wv.most_similar(a)",
    "wv.most_similar([a, b], [c])",
    "subwords['unseenword']",
    "frozen[sentences[0]]",
    "preprocess(text)",
]


def training(corpus: Path, sentences: Sentences, rounds: int) -> None:
    rows = []
    for architecture, source in [("cbow", sentences), ("cbow", corpus), ("skipgram", corpus)]:
        native = partial(
            firth.train, architecture=architecture, tokenizer="spaces", lowercase=False, **TEXTBOOK
        )
        layer = partial(ours.models.Word2Vec, sg=architecture == "skipgram", workers=machine.cpus())
        native(sentences[:5000]), layer(sentences[:5000])  # compiles
        given = (None, source) if source is corpus else (source, None)
        jobs = {
            "constructor": partial(layer, *given),
            "native": partial(native, source),
            "build_vocab, train": partial(_in_two_calls, layer, given),
        }
        seconds = {job: timing.seconds for job, timing in race(jobs, rounds).items()}
        row = {"architecture": architecture, "corpus": "corpus_file" if source is corpus else "token lists"}
        row["native, s"] = limit = seconds.pop("native")
        rows.append(row | {f"{job}: share of its speed": limit / taken for job, taken in seconds.items()})
    print_table(rows)


def _in_two_calls(layer: Any, given: tuple[Any, Any]) -> None:
    model = layer()
    model.build_vocab(*given)
    model.train(*given, total_words=model.corpus_total_words, epochs=model.epochs)


def alphas(sentences: Iterable[list[str]], script: Path) -> None:
    """Both libraries' CBOW at the same `alpha`."""
    score, rows = yardstick(script), []
    with tempfile.TemporaryDirectory() as folder:
        ours.utils.save_as_line_sentence(sentences, path := f"{folder}/corpus.txt")
        for (objective, recipe), alpha in itertools.product(OBJECTIVES.items(), ALPHAS):
            rows.append(row := {"objective": objective, "alpha": alpha})
            for name, library in [("firth", ours), ("Gensim", theirs)]:
                wv = library.models.Word2Vec(None, path, alpha=alpha, workers=machine.cpus(), **recipe).wv
                row[f"{name}: similarity"], row[f"{name}: analogy"] = score(wv.index_to_key, wv.vectors)
    print_table(rows)


def queries(sentences: Sentences) -> None:
    """On the vocabularies of the first hundred sentences and of all."""
    rows: list[dict[str, Any]] = [{"query": f"`{query}`"} for query in QUERIES]
    for text in (sentences[:100], sentences):
        scopes = [_scope(library, text) for library in (theirs, ours)]
        size = f"at {len(scopes[0]['wv']):,} keys"
        for row, query in zip(rows, QUERIES):
            slow, fast = _microseconds(query, scopes)
            row |= {f"firth {size}, µs": fast, f"Gensim {size}, µs": slow}
    print_table(rows)


def _scope(library: Any, sentences: Sentences) -> dict[str, Any]:
    """The names that the queries use. A query's time does not depend on how well the model has learnt."""
    model, subwords = library.models.Word2Vec(min_count=1), library.models.FastText(min_count=1)
    for each in (model, subwords):
        each.build_vocab(sentences)
    words = sorted(model.wv.index_to_key[:30])
    return dict(
        zip("abc", words),
        few=words[10:20],
        others=words[20:],
        wv=model.wv,
        subwords=subwords.wv,
        frozen=library.models.Phrases(sentences[:10_000], 1).freeze(),
        preprocess=library.utils.simple_preprocess,
        sentences=sentences,
        text=" ".join(sentences[0]),
    )


def _microseconds(query: str, scopes: list[dict[str, Any]]) -> list[float]:
    """The best of many short, alternating rounds."""
    timers = [timeit.Timer(query, globals=scope) for scope in scopes]
    once = min(timers[0].repeat(2, 1))
    calls, rounds = max(int(0.0005 / once), 1), 5 if once > 0.005 else 25
    seconds = np.min([[timer.timeit(calls) for timer in timers] for _ in range(rounds)], axis=0)
    return (seconds * 1e6 / calls).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence to a line")
    parser.add_argument("--score", type=Path, help="the scoring script, which the comparison of alphas needs")
    parser.add_argument("--only", choices=["training", "alpha", "queries"])
    parser.add_argument("--lines", type=int, default=60_000, help="of the corpus, for alphas and queries")
    parser.add_argument("--rounds", type=int, default=1, help="of training")
    options = parser.parse_args()
    if options.only == "alpha" and not options.score:
        parser.error("--only alpha needs --score")
    logging.disable()
    lines = partial(ours.models.word2vec.LineSentence, options.corpus)
    if options.only in (None, "queries"):
        queries(list(lines(limit=options.lines)))
    if options.only in (None, "training"):
        training(options.corpus, list(lines()), options.rounds)
    if options.only in (None, "alpha") and options.score:
        alphas(lines(limit=options.lines), options.score)


if __name__ == "__main__":
    main()
