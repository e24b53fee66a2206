"""The attributes that Gensim 0.12 to 3.8 saved, under the names that Gensim 4 gives them."""

import warnings
from typing import Any

from firth.formats.gensim_attributes import Attributes

_LATER_ATTRIBUTES = {"ns_exponent": 0.75, "shrink_windows": True, "corpus_total_words": None}


def upgraded_model(model: Attributes) -> tuple[Attributes, Attributes]:
    """A Word2Vec or FastText, and its vectors. Until 0.13.3 a model held the vectors itself."""
    wv = model.part("wv") if model.has("wv") else model
    for name in ("vocabulary", "trainables"):  # from 3.3 to 3.8
        model = model.changed(model.part(name).state) if model.has(name) else model
    state = _LATER_ATTRIBUTES | model.state
    state.setdefault("epochs", state.pop("iter", 1))
    return Attributes(model.source, model.pickle, state), upgraded_vectors(wv)


def upgraded_vectors(wv: Attributes) -> Attributes:
    """Gensim 4 keeps an array for each attribute of the keys, where there was a `Vocab` for each key."""
    if "index_to_key" in wv.state:
        return wv
    keys = wv.state["index2word"]
    entries = [wv.state["vocab"][key].state for key in keys]
    if len(set(wv.pickle.scalars(keys))) < len(keys):  # Python 2 told "é" from u"é"
        keys = [str(key) if isinstance(key, str) else key for key in keys]
    expandos: dict[str, Any] = {"count": [entry.get("count") or 0 for entry in entries]}
    if all("point" in entry for entry in entries):
        expandos |= {name: [entry[name] for entry in entries] for name in ("point", "code")}
    changes = {
        "index_to_key": keys,
        "expandos": expandos,
        "vectors": wv.state.get("vectors") or wv.state["syn0"],
    }
    changes |= dict.fromkeys(["vectors_vocab_lockf", "vectors_ngrams_lockf"])  # these had another shape
    if has_old_hash(wv):
        changes |= dict.fromkeys(["vectors_vocab", "bucket"])
        warnings.warn(
            f"{wv.source.path}: only its words' vectors are read, since Gensim before 3.7 hashed n-grams "
            "in a way of its own",
            stacklevel=2,
        )
    return wv.changed(changes)


def has_old_hash(wv: Attributes) -> bool:
    """Whether these are FastText vectors whose n-grams are not in fastText's buckets."""
    return "max_n" in wv.state and not wv.state.get("compatible_hash")


def upgraded_phrases(model: Attributes) -> Attributes:
    """Words were bytes, a frozen phrase was a tuple of them, and its score came after its count."""
    state, pickle = model.state, model.pickle
    if "connector_words" in state:
        return model
    delimiter = pickle.text(state["delimiter"])
    changes = {
        "delimiter": delimiter,
        "connector_words": list(map(pickle.text, pickle.scalars(state.get("common_terms", ())))),
        "corpus_word_count": state.get("corpus_word_count", 0),
        "scoring": state.get("scoring", "default"),
    }
    if "phrasegrams" in state:
        changes["phrasegrams"] = {
            delimiter.join(map(pickle.text, words)): score[1] if isinstance(score, list) else score
            for words, score in state["phrasegrams"].items()
        }
    return model.changed(changes)
