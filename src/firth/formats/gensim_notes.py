"""Gensim's attributes: how a firth file keeps them, and which of firth's settings they mean."""

import json
import math
from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np

from firth.settings import Range, Settings, checked

# Gensim's names for the settings that mean the same there and here.
SAME = {
    "vector_size": "dim",
    "window": "window",
    "shrink_windows": "dynamic_window",
    "ns_exponent": "negative_exponent",
    "epochs": "epochs",
}
FLOAT64 = "vectors.float64"  # the note that holds the vectors with all their digits, if they have so many
LOCKS = ("vectors_lockf", "vectors_vocab_lockf", "vectors_ngrams_lockf")
_RUNNING = ("alpha", "min_alpha", "min_alpha_yet_reached", "train_count", "total_train_time")


def pack(values: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Numeric arrays and JSON values as `Embeddings.notes`."""
    notes = {name: v for name, v in values.items() if isinstance(v, np.ndarray) and v.dtype.kind in "biuf"}
    rest = {name: value for name, value in values.items() if name not in notes}
    notes = {name: array.astype(array.dtype.newbyteorder("<"), copy=False) for name, array in notes.items()}
    return notes | {"json": np.frombuffer(json.dumps(rest, default=_plain).encode(), np.uint8)}


def unpack(notes: Mapping[str, np.ndarray]) -> dict[str, Any]:
    arrays = {name: array for name, array in notes.items() if name != "json"}
    values = {**json.loads(notes["json"].tobytes()), **arrays} if notes else {}
    locks = {name: np.array(values.pop(name), np.float32).ravel() for name in LOCKS if name in values}
    for name, value in (values.get("attributes") or {}).items():
        if name in _RUNNING and not isinstance(value, int | float):
            raise ValueError(f"{name} is {value!r:.60}, not a number")
    return values | {name: lock for name, lock in locks.items() if len(lock)}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise ValueError(
        f"a firth file holds numbers, strings, lists and dicts, and {value!r:.60} is none of them"
    )


def padded(table: np.ndarray, rows: int) -> np.ndarray:
    """With zeros for the keys that were added after the table was made."""
    if len(table) >= rows:
        return table
    return np.concatenate([table, np.zeros((rows - len(table), *table.shape[1:]), table.dtype)])


def shared_settings(attributes: Mapping[str, Any]) -> Settings:
    """The settings that a Gensim model's attributes state, all but the rates. Errors use Gensim's names."""

    def value(name: str, kind: Any) -> Any:
        return checked(name, whole(attributes[name]), kind)

    value("epochs", Annotated[int, Range(1)])  # firth would choose a number for None
    negative = value("negative", Annotated[int, Range(0, 10_000)])
    objectives = ["hierarchical"] * bool(attributes["hs"]) + ["negative"] * bool(negative)
    if not objectives:
        raise ValueError("with hs=0 and negative=0 nothing would train; set hs=1, or negative above 0")
    return Settings(
        **{ours: value(theirs, Settings.__annotations__[ours]) for theirs, ours in SAME.items()},
        architecture="skipgram" if attributes["sg"] else "cbow",
        objective="+".join(objectives),  # type: ignore[arg-type]
        negative=negative or Settings.negative,
        sample=attributes["sample"] or 0,
        seed=attributes["seed"] or 0,
        min_count=max(math.ceil(value("min_count", Annotated[float, Range(0)])), 1),
        tokenizer="spaces",
        lowercase=False,
        unwrap=False,
        weight_decay=0,
        spelling=0,
        centre=False,
        shuffle=False,
    )


def whole(value: Any) -> Any:
    """`100.0` as `100`. Parameter searches hand out such floats, and Gensim takes them."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
