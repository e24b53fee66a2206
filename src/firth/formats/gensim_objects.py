"""From the objects that Gensim pickled, and the arrays beside them, to plain keys and tables."""

import dataclasses
import math
import mmap
import re
from pathlib import Path
from typing import Any

import numpy as np

from firth.formats.checks import check
from firth.formats.gensim_notes import LOCKS, pack, padded, shared_settings
from firth.formats.gensim_pickle import Call, Pickle, RefusedError
from firth.formats.keys import plain_keys
from firth.formats.npz import npy_array, npz_arrays
from firth.formats.records import Embeddings, Network, NgramTable, Tree
from firth.formats.streams import Source, converted
from firth.formats.subwords import compose_stored

_OLD = "Gensim 3 or older saved it; load it with Gensim 4 and save it again"
_OLD_NAMES = re.compile(
    r"gensim\.models\.(deprecated|keyedvectors|phrases)\.|.*(Vocab|Trainables|RandomState_ctor)$"
)
_DERIVED = ("count", "sample_int", "code", "point")  # attributes of keys that firth keeps in its own way


def read_objects(source: Source) -> Embeddings:
    with source.parsing("this Gensim file is damaged or cut short"):
        pickle = _unpickle(source)
        match pickle.root:
            case Call("Word2Vec" | "FastText", _, {"wv": Call(state=dict(vectors))} as model):
                return _model(source, pickle, model, _Object(source, pickle, vectors, ".wv"))
            case Call("KeyedVectors" | "FastTextKeyedVectors", _, dict(vectors)):
                embeddings, _, notes = _vectors(_Object(source, pickle, vectors))
                return dataclasses.replace(embeddings, notes=pack(notes))
            case Call("Phrases" | "FrozenPhrases", _, dict(phrases)):
                return _phrases(_Object(source, pickle, phrases))
        raise source.error("this pickle is not a Word2Vec, FastText, KeyedVectors or Phrases of Gensim 4")


def _unpickle(source: Source) -> Pickle:
    try:
        with source.seekable() as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return Pickle(data)
    except RefusedError as error:
        name = str(error)
        raise source.error(f"this pickle names {name!r}, which is refused: {_why(name)}") from None


def _why(name: str) -> str:
    if _OLD_NAMES.match(name):
        return _OLD
    if name.startswith("gensim."):
        return "of Gensim's models, firth reads Word2Vec, FastText, KeyedVectors and Phrases"
    return (
        "firth runs no code from a file. If you trust this one, load it with Gensim, "
        "delete the attribute that holds that name, and save it again"
    )


class _Object:
    """The attributes of one pickled object."""

    def __init__(self, source: Source, pickle: Pickle, state: dict[Any, Any], prefix: str = "") -> None:
        self.source, self.pickle, self.state, self._prefix = source, pickle, state, prefix

    def scalars(self) -> dict[str, Any]:
        values = zip(self.pickle.scalars(self.state), self.pickle.scalars(self.state.values()))
        return {name: value for name, value in values if isinstance(value, str | int | float | None)}

    def has(self, name: str) -> bool:
        return name in self.state.get("__numpys", ()) or self.state.get(name) is not None

    def array(self, name: str) -> np.ndarray:
        """`name` comes from this module and never from the file, which so cannot point at other files."""
        if name not in self.state.get("__numpys", ()):
            return self.pickle.array(self.state[name])
        packed = self.source.path.suffix in (".gz", ".bz2")
        path = Path(f"{self.source.path}{self._prefix}.{name}.{'npz' if packed else 'npy'}")
        if not path.is_file():
            raise self.source.error(f"Gensim saved a part of it as {path.name}, which must lie beside it")
        if not packed:
            return npy_array(np.memmap(path, mode="r").view(np.ndarray))
        with path.open("rb") as file:
            return npz_arrays(file, ["val"])["val"]

    def table(self, name: str, most_rows: float = math.inf) -> np.ndarray:
        table = self.array(name)
        if table.ndim != 2 or table.dtype.kind not in "fiu" or not table.shape[1]:
            raise ValueError(f"{name} is not a table of numbers")
        # Gensim replaces the files one by one, so a save that was cut off leaves new ones beside old ones.
        if name in self.state.get("__numpys", ()) and len(table) > most_rows:
            raise ValueError(
                f"{name} has {len(table):,} rows for {most_rows:,} keys, as if from another save"
            )
        table = converted(table)
        self.source.require_finite(table, what=f"{name}, row")
        return table

    def key_attribute(self, name: str, size: int) -> Any:
        return self.pickle.array(self.state["expandos"][name])[:size]


def _vectors(wv: _Object) -> tuple[Embeddings, np.ndarray, dict[str, Any]]:
    """The vectors, each word's own row, and the notes."""
    if "index_to_key" not in wv.state:
        raise wv.source.error(_OLD)
    keys = wv.pickle.scalars(wv.state["index_to_key"])
    own = wv.table("vectors_vocab" if wv.has("vectors_vocab") else "vectors", most_rows=len(keys))
    while keys and keys[-1] is None:  # room that was never filled
        keys.pop()
    keys, attributes, size = plain_keys(keys), wv.scalars(), len(keys)
    counts = None
    if "count" in wv.state["expandos"]:
        counts = converted(wv.key_attribute("count", size), np.int64)
        counts = np.pad(counts.reshape(len(counts)), (0, size - len(counts)))
    own = own[:size]
    embeddings = Embeddings(keys, own, counts, ngrams=_ngrams(wv, attributes))
    check(embeddings)
    notes = {name: wv.array(name) for name in LOCKS if wv.has(name)}
    for name in wv.pickle.scalars(wv.state["expandos"]):
        if name not in _DERIVED and _is_plain(values := wv.key_attribute(name, size)):
            notes[f"key.{name}"] = values
    if embeddings.ngrams:
        matrix = compose_stored(keys, embeddings.ngrams, own)
        wv.source.require_finite(matrix, keys)
        embeddings = Embeddings(keys, matrix, counts, ngrams=embeddings.ngrams)
    return embeddings, own, notes


def _is_plain(values: Any) -> bool:
    return isinstance(values, np.ndarray) or all(isinstance(v, str | int | float | None) for v in values)


def _ngrams(wv: _Object, attributes: dict[str, Any]) -> NgramTable | None:
    if not attributes.get("bucket") or attributes["max_n"] < max(attributes["min_n"], 1):
        return None
    rows = wv.table("vectors_ngrams")
    if len(rows) != attributes["bucket"]:
        raise ValueError("the n-gram rows are not one for each bucket")
    ids = np.arange(len(rows), dtype=np.int32)
    return NgramTable(max(attributes["min_n"], 1), attributes["max_n"], len(rows), ids, rows)


def _model(source: Source, pickle: Pickle, state: dict[Any, Any], wv: _Object) -> Embeddings:
    embeddings, own, notes = _vectors(wv)
    model, size, network = _Object(source, pickle, state), len(embeddings.keys), None
    if source.network:
        notes["attributes"] = attributes = {"shrink_windows": True} | model.scalars()
        settings = shared_settings(attributes | {"vector_size": own.shape[1]})
        if attributes["sg"] and attributes["alpha"] > 0:  # Gensim's CBOW takes another step than firth's
            settings = settings.changed(learning_rate=attributes["alpha"])
        outputs = nodes = tree = None
        if settings.negatives:
            outputs = padded(model.table("syn1neg") if model.has("syn1neg") else own[:0], size)
        if settings.hierarchical and size:
            tree, nodes = _tree(wv, size), model.table("syn1", size)[: size - 1]
        network = Network(settings.to_json(), own, outputs, nodes, tree)
    embeddings = dataclasses.replace(embeddings, network=network, notes=pack(notes))
    check(embeddings)
    return embeddings


def _tree(wv: _Object, size: int) -> Tree:
    """Gensim keeps each word's path from the root: its nodes as `point`, and the opposite turns as `code`."""
    points, codes = (list(map(wv.pickle.array, wv.key_attribute(name, size))) for name in ("point", "code"))
    nodes, ends = np.concatenate(points).astype(np.int64), np.cumsum(list(map(len, points)))
    parents, turns = np.full(2 * size - 1, -1, np.int32), np.zeros(2 * size - 1, np.uint8)
    if size > 1:
        children = size + np.roll(nodes, -1)
        children[ends - 1] = np.arange(size)
        parents[children], turns[children] = nodes, np.concatenate(codes) == 0
    return Tree(parents, turns)


def _phrases(model: _Object) -> Embeddings:
    from firth.formats import gensim_phrases as phrases

    if "connector_words" not in model.state:
        raise model.source.error(_OLD)
    attributes, scalars = model.scalars(), model.pickle.scalars
    connectors = frozenset(scalars(model.state["connector_words"]))
    scoring = {"original_scorer": "default", "npmi_scorer": "npmi"}[model.state["scoring"].name]
    table = model.state["vocab" if "vocab" in model.state else "phrasegrams"]
    table = table.items if isinstance(table, Call) else table
    table = dict(zip(map(str.__str__, scalars(table)), scalars(table.values())))
    threshold, delimiter = float(attributes["threshold"]), str.__str__(attributes["delimiter"])
    notes = {"attributes": attributes, "scoring": scoring, "connectors": sorted(connectors)}
    if "vocab" not in model.state:
        table = {key: float(score) for key, score in table.items()}
        book = phrases.frozen_phrasebook(table, threshold, delimiter, connectors)
        return phrases.phrase_file(book, notes | {"phrasegrams": table})
    if not all(type(count) is int for count in table.values()):
        raise ValueError("a count is not a whole number")
    counts = phrases.GensimCounts.of(table, delimiter, connectors, int(attributes["corpus_word_count"]))
    book = counts.phrasebook(phrases.SCORINGS[scoring], threshold, attributes["min_count"], delimiter)
    return phrases.phrase_file(book, notes | counts.to_notes())
