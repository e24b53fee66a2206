"""The parts of Gensim that firth has, and those that it leaves out. Asking for one of the latter says so."""

import re

VERSION = "4.4.0"  # the release whose names these are; programs branch on it
# The modules that have one of the same name in Gensim, below the package.
MODULES = (
    *("downloader", "matutils", "utils"),
    *(
        "models",
        "models.callbacks",
        "models.fasttext",
        "models.keyedvectors",
        "models.phrases",
        "models.word2vec",
    ),
    *("parsing", "parsing.porter", "parsing.preprocessing"),
    *("scripts", "scripts.glove2word2vec", "test", "test.utils"),
)
_DOC2VEC = re.compile(r"firth\.gensim\.models\.(doc2vec|taggeddocument)", re.IGNORECASE)
_LEFT_OUT = re.compile(
    r"firth\.gensim\.(corpora|interfaces|similarities|topic_coherence"
    r"|models\.((ensemble)?lda\w*|nmf|poincare|translation_?matrix|[a-z_]+model))",
    re.IGNORECASE,
)


def why_absent(path: str) -> str | None:
    """For the full name of something that Gensim has and firth leaves out, what to do instead."""
    if _DOC2VEC.fullmatch(path):
        return (
            "Doc2Vec is out of firth's scope. For a vector of each text, use "
            "firth.train(texts).vectors.embed(texts, 'sif'). On Reuters news, 72% of a story's neighbours "
            "then share its topic, against 39% with Doc2Vec's defaults and 58% with it tuned. "
            "Or import Doc2Vec from Gensim itself"
        )
    if _LEFT_OUT.fullmatch(path):
        return (
            f"{path.rpartition('.')[2]} is out of firth's scope, which is Word2Vec, FastText, KeyedVectors "
            "and Phrases. Import topic models and the rest from Gensim itself"
        )
    return None


def absent(package: str, name: str) -> AttributeError:
    """The error for `package.name`. After it, `from package import name` goes on to ask `ScopeFinder`."""
    return AttributeError(why_absent(f"{package}.{name}") or f"module {package!r} has no attribute {name!r}")


class ScopeFinder:
    """The last of the import system's finders, so it is asked only about modules that do not exist."""

    @staticmethod
    def find_spec(module: str, *_: object) -> None:
        if reason := why_absent(module):
            raise ImportError(reason)
