"""`train_unsupervised`: fastText's arguments as firth's settings."""

import math
from dataclasses import fields, replace
from typing import Annotated, Any

from firth import formats, machine
from firth.fasttext.model import LOSSES, SAME, FastText, refuse_classifier
from firth.files import StrPath
from firth.progress import reporter
from firth.remote import path_or_address
from firth.settings import Range, Settings, checked
from firth.vectors import Vectors
from firth.vectors.checks import require_choice, require_count

_USUAL_LR = 0.05
# Of firth's usual rate. At this, fastText's default model scores as it does in fastText, on 1.1M and 4.3M
# tokens of English. At the whole rate it gains 0.02 to 0.06 in similarity, but may lose 0.06 in analogies.
_SUBWORD_SHARE = 0.7
_AS_FASTTEXT = {
    "tokenizer": "spaces",
    "lowercase": False,
    "unwrap": False,
    "weight_decay": 0,
    "spelling": 0,
    "centre": False,
}
_KEPT = ("lr", "t", "minCountLabel", "wordNgrams", "lrUpdateRate", "label", "verbose", "pretrainedVectors")
_OTHER_SPELLINGS = {
    "min_count": "minCount",
    "word_ngrams": "wordNgrams",
    "lr_update_rate": "lrUpdateRate",
    "label_prefix": "label",
    "pretrained_vectors": "pretrainedVectors",
}


def train_unsupervised(
    input: StrPath,
    model: str = "skipgram",
    lr: float = _USUAL_LR,
    dim: int = 100,
    ws: int = 5,
    epoch: int = 5,
    minCount: int = 5,
    minCountLabel: int = 0,
    minn: int = 3,
    maxn: int = 6,
    neg: int = 5,
    wordNgrams: int = 1,
    loss: str = "ns",
    bucket: int = 2_000_000,
    thread: int | None = None,
    lrUpdateRate: int = 100,
    t: float = 1e-4,
    label: str = "__label__",
    verbose: int = 2,
    pretrainedVectors: StrPath = "",
    seed: int = 0,
    **others: Any,
) -> FastText:
    """Train word vectors on the UTF-8 file `input`, with fastText's arguments and defaults.

    docs/fasttext.md says where training differs. `others` are fastText's second spellings, like `min_count`.
    """
    given = dict(locals())
    for name, value in given.pop("others").items():
        if name not in _OTHER_SPELLINGS:
            raise TypeError(f"train_unsupervised has no argument {name!r}")
        given[_OTHER_SPELLINGS[name]] = value
    return _train(given)


def _train(given: dict[str, Any]) -> FastText:
    from firth.text import read_corpus
    from firth.training import train

    settings = _settings(given)
    start = None
    if path := given["pretrainedVectors"]:  # the text is split as fastText splits it, whatever they came from
        start = Vectors.from_embeddings(replace(formats.read(path), tokenizer=None))
    known = start.words if start else ()
    with reporter(given["verbose"] > 1) as report:
        corpus = read_corpus(
            path_or_address(given["input"]), Settings(**settings), known=known, report=report
        )
        if given["label"]:
            new = (word for word in corpus.words[len(known) :] if not str(word).startswith(given["label"]))
            corpus = corpus.select([*known, *new])
        model = FastText(train(corpus, start=start, progress=report, **settings).embeddings)
    vars(model).update({name: given[name] for name in _KEPT}, thread=settings["threads"])
    return model


def _settings(given: dict[str, Any]) -> dict[str, Any]:
    """Errors use fastText's names."""
    from firth.training.schedule import default_rate

    if given["model"] == "supervised" or given["loss"] == "ova":
        refuse_classifier()
    require_choice("model", given["model"], ["skipgram", "cbow"])
    require_choice("loss", given["loss"], list(LOSSES))
    for name in ("minn", "maxn", "bucket"):
        require_count(name, given[name], least=0)
    kinds = {field.name: field.type for field in fields(Settings)}
    settings = {ours: checked(theirs, given[theirs], kinds[ours]) for theirs, ours in SAME.items()}
    settings |= {"architecture": given["model"], "objective": LOSSES[given["loss"]], "seed": given["seed"]}
    if given["t"] >= 1:  # it keeps every token, where firth would take it for a count
        settings["sample"] = 0
    if given["bucket"] and given["maxn"] >= (shortest := max(given["minn"], 1)):
        settings |= {"subwords": (shortest, given["maxn"]), "buckets": given["bucket"]}
    threads = checked("thread", given["thread"], Annotated[int | None, Range(0)])
    share = checked("lr", given["lr"], Annotated[float, Range(0, open_below=True)]) / _USUAL_LR
    if given["model"] == "skipgram" and given["loss"] == "ns" and "subwords" in settings:
        share *= _SUBWORD_SHARE
    rate = default_rate(Settings(**settings)) * min(share, math.cbrt(share))
    settings |= {"learning_rate": rate, "threads": min(threads or machine.cpus(), machine.cpus())}
    return settings | _AS_FASTTEXT
