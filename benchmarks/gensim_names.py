"""firth.gensim beside firth's own interface and beside Gensim: training speed, CBOW's alpha, and each query.

python -m benchmarks.gensim_names CORPUS [--score SCRIPT] [--only training|alpha|queries]
"""

import argparse
import itertools
import logging
import tempfile
import timeit
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gensim as theirs
import numpy as np

import firth
from benchmarks.harness import print_table, race, yardstick
from firth import gensim as ours
from firth import machine

Sentences = list[list[str]]

OBJECTIVES = {"negative=5": {}, "hs=1, negative=0": {"hs": 1, "negative": 0}, "hs=1, negative=5": {"hs": 1}}
ALPHAS = (0.01, 0.025, 0.05, 0.1)
ALPHABETS = {"Latin": range(97, 123), "Cyrillic": range(0x430, 0x450), "Han": range(0x4E00, 0x5000)}
SPELLINGS = [("Latin", 4), ("Latin", 12), ("Cyrillic", 4), ("Cyrillic", 12), ("Han", 2)]
QUERIES = [
    "wv[a]",
    "wv[7]",
    "wv[few]",
    "a in wv",
    "'zq' in wv",
    "wv.get_index(a)",
    "wv.has_index_for(a)",
    "wv.get_vecattr(a, 'count')",
    "wv.get_vector(a, norm=True)",
    "wv.get_normed_vectors()",
    "wv.get_mean_vector([a])",
    "wv.get_mean_vector(few)",
    "wv.get_mean_vector([a, b], [2, -1], False)",
    "wv.vectors_for_all([a, b])",
    "wv.similarity(a, b)",
    "wv.distance(a, b)",
    "wv.n_similarity([a], [b])",
    "wv.n_similarity(few, others)",
    "wv.most_similar(a)",
    "wv.most_similar([a, b], [c])",
    "wv.most_similar(a, topn=1000)",
    "wv.most_similar(a, topn=None)",
    "wv.most_similar(a, restrict_vocab=100)",
    "wv.similar_by_vector(vector)",
    "wv.most_similar_cosmul(a)",
    "wv.most_similar_cosmul([a, b], [c])",
    "wv.most_similar_to_given(a, [b])",
    "wv.most_similar_to_given(a, few)",
    "wv.relative_cosine_similarity(a, b)",
    "wv.doesnt_match([a, b, c])",
    "wv.rank_by_centrality(few)",
    "wv.distances(a)",
    "wv.distances(a, few)",
    "wv.cosine_similarities(vector, wv.vectors)",
    "wv.closer_than(a, b)",
    "wv.rank(a, b)",
    "wv.wmdistance(few, others)",
    "model.predict_output_word(few)",
    "model.score(sentences[:1], 1)",
    "model.score(sentences[:100], 100)",
    "subwords[a]",
    "'zq' in subwords",
    "subwords['zq']",
    *(f"subwords[next(unseen[{letters!r}, {length}])]" for letters, length in SPELLINGS),
    "subwords.get_vector('zq', norm=True)",
    "subwords.similarity('zq', a)",
    "subwords.get_sentence_vector([*few, 'zq'])",
    "subwords.most_similar('zq')",
    "phrases[sentences[0]]",
    "frozen[sentences[0]]",
    "frozen[[a, b]]",
    "list(frozen[sentences[:100]])",
    "list(frozen.analyze_sentence(sentences[0]))",
    "frozen.find_phrases(sentences[:100])",
    "preprocess(text)",
]


def training(corpus: Path, sentences: Sentences, rounds: int) -> None:
    rows = []
    for architecture, source in [("cbow", sentences), ("cbow", corpus), ("skipgram", corpus)]:
        native = partial(firth.train, architecture=architecture, tokenizer="spaces", lowercase=False)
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
            row |= {f"firth {size}, µs": fast, f"speed-up {size}": slow / fast}
    print_table(rows)


def _scope(library: Any, sentences: Sentences) -> dict[str, Any]:
    """The names that the queries use. A query's time does not depend on how well the model has learnt."""
    model, spelt = library.models.Word2Vec(min_count=1, hs=1), library.models.FastText(min_count=1)
    for each in (model, spelt):
        each.build_vocab(sentences)
        each.train(sentences[:1000], total_examples=len(sentences[:1000]), epochs=1)
    words, phrases = sorted(model.wv.index_to_key[:30]), library.models.Phrases(sentences[:10_000], 1)
    return {
        **dict(zip("abc", words), few=words[10:20], others=words[20:], vector=model.wv[0]),
        **{"model": model, "wv": model.wv, "subwords": spelt.wv},
        **{"phrases": phrases, "frozen": phrases.freeze(), "preprocess": library.utils.simple_preprocess},
        **{"sentences": sentences, "text": " ".join(sentences[0])},
        "unseen": {spelling: _unseen(*spelling, seed=len(sentences)) for spelling in SPELLINGS},
    }


def _unseen(alphabet: str, length: int, seed: int) -> Iterator[str]:
    """Random words: too many for a cache of recent ones to help."""
    codes = np.random.default_rng(seed).choice(ALPHABETS[alphabet], (10_000, length)).tolist()
    return itertools.cycle(["".join(map(chr, word)) for word in codes])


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
