"""Learning phrases and joining them throughout a corpus, beside Gensim's Phrases."""

import argparse
from functools import partial
from pathlib import Path

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases
from gensim.models.word2vec import LineSentence

from benchmarks.harness import print_table, race
from firth.settings import TextSettings
from firth.text import scan

CASES = {
    "word2phrase": ("word2phrase", 10.0, frozenset()),
    "npmi": ("npmi", 0.5, frozenset()),
    "connectors": ("word2phrase", 10.0, ENGLISH_CONNECTOR_WORDS),
}


def with_gensim(
    corpus: Path, scoring: str, threshold: float, connectors: frozenset[str]
) -> tuple[set[str], int]:
    """The phrases, and the length of the corpus once they are joined."""
    sentences = LineSentence(str(corpus))
    scoring = "default" if scoring == "word2phrase" else scoring
    frozen = Phrases(sentences, threshold=threshold, scoring=scoring, connector_words=connectors).freeze()
    return set(frozen.phrasegrams), sum(map(len, frozen[sentences]))


def with_firth(
    corpus: Path, scoring: str, threshold: float, connectors: frozenset[str], threads: int | None
) -> tuple[set[str], int]:
    settings = TextSettings(
        tokenizer="spaces",
        lowercase=False,
        phrases=True,
        phrase_scoring=scoring,
        phrase_threshold=threshold,
        phrase_connectors=connectors,
        threads=threads,
    )
    joined = scan(corpus, settings)
    return {
        book.token_for(phrase) for book in joined.tokenizer.phrases for phrase in book.scores
    }, joined.tokens


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="plain text, one sentence a line")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()

    scan(["compile first"], TextSettings())
    rows = []
    for name in options.cases:
        jobs = {
            "firth": partial(with_firth, options.corpus, *CASES[name], options.threads),
            "gensim": partial(with_gensim, options.corpus, *CASES[name]),
        }
        ours, theirs = race(jobs).values()
        rows.append(
            {
                "case": name,
                "phrases": f"{len(ours.result[0]):,}",
                "found by one alone": len(ours.result[0] ^ theirs.result[0]),
                "difference in tokens": ours.result[1] - theirs.result[1],
                "firth, s": ours.seconds,
                "Gensim, s": theirs.seconds,
                "speed-up": theirs.seconds / ours.seconds,
            }
        )
    print_table(rows)


if __name__ == "__main__":
    main()
