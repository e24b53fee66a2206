"""From the objects that Gensim pickled, and the arrays beside them, to plain keys and tables."""

import dataclasses
import mmap
from typing import Any

import numpy as np

from firth.formats.checks import check
from firth.formats.gensim_attributes import Attributes
from firth.formats.gensim_notes import FLOAT64, LOCKS, pack, padded, shared_settings
from firth.formats.gensim_pickle import Call, Pickle, RefusedError
from firth.formats.gensim_upgrade import has_old_hash, upgraded_model, upgraded_phrases, upgraded_vectors
from firth.formats.huffman import huffman_tree
from firth.formats.keys import plain_keys
from firth.formats.records import Embeddings, Network, NgramTable, Tree
from firth.formats.streams import Source, converted
from firth.formats.subwords import compose_stored

_DERIVED = ("count", "sample_int", "code", "point")  # attributes of keys that firth keeps in its own way
_SCORINGS = {"original_scorer": "default", "npmi_scorer": "npmi", "default": "default", "npmi": "npmi"}


def read_objects(source: Source) -> Embeddings:
    with source.parsing("this Gensim file is damaged or cut short"):
        pickle = _unpickle(source)
        if isinstance(root := pickle.root, Call) and isinstance(root.state, dict):
            saved = Attributes.of(source, pickle, root)
            if root.name in ("Word2Vec", "FastText"):
                return _model(*upgraded_model(saved))
            if root.name.endswith("KeyedVectors"):
                embeddings, _, notes = _vectors(upgraded_vectors(saved))
                return dataclasses.replace(embeddings, notes=pack(notes))
            if root.name in ("Phrases", "FrozenPhrases", "Phraser"):
                return _phrases(upgraded_phrases(saved))
        raise source.error(
            "this is a Python pickle, but of none of Gensim's Word2Vec, FastText, KeyedVectors or Phrases"
        )


def _unpickle(source: Source) -> Pickle:
    try:
        with source.seekable() as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return Pickle(data)
    except RefusedError as error:
        name = str(error)
        if b"gensim." not in source.head[:80]:
            problem = f"this is a Python pickle of {name}, not a model of Gensim's own classes"
            raise source.error(f"{problem}; firth runs no code from a file") from None
        raise source.error(f"this pickle names {name!r}, which is refused: {_why(name)}") from None


def _why(name: str) -> str:
    if name.startswith("gensim.") and "doc2vec" in name.lower():
        return "firth has no Doc2Vec; for a vector of each text, see `embed`"
    if name.startswith("gensim."):
        return "of Gensim's models, firth reads Word2Vec, FastText, KeyedVectors and Phrases"
    return (
        "firth runs no code from a file. If you trust this one, load it with Gensim, "
        "delete the attribute that holds that name, and save it again"
    )


def _vectors(wv: Attributes) -> tuple[Embeddings, np.ndarray, dict[str, Any]]:
    """The vectors, each word's own row, and the notes."""
    keys = wv.pickle.scalars(wv.state["index_to_key"])
    own_name = "vectors_vocab" if wv.has("vectors_vocab") else "vectors"
    stored = wv.array(own_name)
    own = wv.table(own_name, len(keys), stored)
    while keys and keys[-1] is None:  # room that was never filled
        keys.pop()
    keys, attributes, size = plain_keys(keys), wv.scalars(), len(keys)
    counts = None
    if "count" in wv.state["expandos"]:
        counts = converted(np.asarray(wv.key_attribute("count", size)), np.int64)
        counts = np.pad(counts.reshape(len(counts)), (0, size - len(counts)))
    own = own[:size]
    embeddings = Embeddings(keys, own, counts, ngrams=_ngrams(wv, attributes))
    check(embeddings)
    notes = {name: wv.array(name) for name in LOCKS if wv.has(name)}
    if stored.dtype == np.float64 and not embeddings.ngrams:
        notes[FLOAT64] = stored[:size]
    for name in wv.pickle.scalars(wv.state["expandos"]):
        if name not in _DERIVED and _is_plain(values := wv.key_attribute(name, size)):
            notes[f"key.{name}"] = values
    if embeddings.ngrams:
        is_stored = wv.has("vectors") and wv.has("index2word")  # as Gensim 3 did, whose sums may differ
        matrix = wv.table("vectors", size) if is_stored else compose_stored(keys, embeddings.ngrams, own)
        wv.source.require_finite(matrix, keys)
        embeddings = Embeddings(keys, matrix, counts, ngrams=embeddings.ngrams)
        check(embeddings)
    return embeddings, own, notes


def _is_plain(values: Any) -> bool:
    return isinstance(values, np.ndarray) or all(isinstance(v, str | int | float | None) for v in values)


def _ngrams(wv: Attributes, attributes: dict[str, Any]) -> NgramTable | None:
    if not attributes.get("bucket") or attributes["max_n"] < max(attributes["min_n"], 1):
        return None
    rows, buckets = wv.table("vectors_ngrams"), attributes["bucket"]
    if wv.state.get("hash2index"):  # 3.7 stored only the buckets in use
        index = wv.state["hash2index"]
        ids, places = np.array(sorted(zip(*map(wv.pickle.scalars, (index, index.values())))), np.int32).T
        rows = rows[places] if len(places) <= len(rows) else rows
    elif len(rows) == buckets:
        ids = np.arange(len(rows))
    else:
        raise ValueError("the n-gram rows are not one for each bucket")
    return NgramTable(max(attributes["min_n"], 1), attributes["max_n"], buckets, ids.astype(np.int32), rows)


def _model(model: Attributes, wv: Attributes) -> Embeddings:
    """Output rows that were deleted to save memory count as untrained."""
    embeddings, own, notes = _vectors(wv)
    size, network = len(embeddings.keys), None
    if model.source.network and not has_old_hash(wv):
        notes["attributes"] = attributes = model.scalars()
        settings = shared_settings(attributes | {"vector_size": own.shape[1]})
        if attributes["sg"] and attributes["alpha"] > 0:  # Gensim's CBOW takes another step than firth's
            settings = settings.changed(learning_rate=attributes["alpha"])
        outputs = nodes = tree = None
        if settings.kind.negatives:
            outputs = padded(model.table("syn1neg") if model.has("syn1neg") else own[:0], size)
        if settings.kind.tree and size and model.has("syn1"):
            tree, nodes = _tree(wv, size), model.table("syn1", size)[: size - 1]
        elif settings.kind.tree and size:
            tree = huffman_tree(np.maximum(wv.key_attribute("count", size), 1))
            nodes = np.zeros_like(own[1:])
        network = Network(settings.to_json(), own, outputs, nodes, tree)
    embeddings = dataclasses.replace(embeddings, network=network, notes=pack(notes))
    check(embeddings)
    return embeddings


def _tree(wv: Attributes, size: int) -> Tree:
    """Gensim keeps each word's path from the root: its nodes as `point`, and the opposite turns as `code`."""
    points, codes = (list(map(wv.pickle.array, wv.key_attribute(name, size))) for name in ("point", "code"))
    nodes, ends = np.concatenate(points).astype(np.int64), np.cumsum(list(map(len, points)))
    parents, turns = np.full(2 * size - 1, -1, np.int32), np.zeros(2 * size - 1, np.uint8)
    if size > 1:
        children = size + np.roll(nodes, -1)
        children[ends - 1] = np.arange(size)
        parents[children], turns[children] = nodes, np.concatenate(codes) == 0
    return Tree(parents, turns)


def _phrases(model: Attributes) -> Embeddings:
    from firth.formats import gensim_phrases as phrases

    attributes, scalars = model.scalars(), model.pickle.scalars
    connectors = frozenset(scalars(model.state["connector_words"]))
    scoring = model.state["scoring"]
    scoring = _SCORINGS[scoring.name if isinstance(scoring, Call) else scoring]
    table = model.state["vocab" if "vocab" in model.state else "phrasegrams"]
    table = table.items if isinstance(table, Call) else table
    table = dict(zip(map(model.pickle.text, scalars(table)), scalars(table.values())))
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
