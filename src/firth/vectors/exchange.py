"""Vectors as other libraries hold them in memory: pandas, Arrow and spaCy."""

from typing import TYPE_CHECKING, Any

import numpy as np

from firth.formats import Embeddings
from firth.formats.checks import check
from firth.formats.keys import plain_keys, string_keys
from firth.formats.streams import converted, first_not_finite
from firth.text.tokenizer import all_lower_case

if TYPE_CHECKING:
    from firth.vectors.table import WordTable


def to_pandas(vectors: "WordTable") -> Any:
    import pandas as pd

    return pd.DataFrame(vectors.storage[:], pd.Index(list(vectors), name="key"), copy=True)


def from_pandas(frame: Any) -> Embeddings:
    import pandas as pd
    import pyarrow as pa

    if not isinstance(frame, pd.DataFrame):
        raise ValueError(f"give a DataFrame of pandas, not {type(frame).__name__}")
    if isinstance(frame.index, pd.MultiIndex):
        raise ValueError("the index has several levels; give each row one key")
    kinds = {dtype.kind for dtype in frame.dtypes}
    if (kinds == {"f"} or kinds <= {"i", "u"}) and not {"key", "id", "count"} & set(frame.columns):
        matrix = converted(frame.to_numpy(np.float64, na_value=np.nan))
        return _finite(Embeddings(plain_keys(frame.index.tolist()), matrix))
    try:
        return from_arrow(pa.Table.from_pandas(_with_keys(frame).rename(columns=str), preserve_index=False))
    except pa.ArrowException as error:
        raise ValueError(f"this frame does not hold keys with vectors: {error}") from None


def _with_keys(frame: Any) -> Any:
    """The frame with its keys in a column. An index of integers may only number the rows."""
    if frame.index.name is not None or frame.index.dtype.kind not in "iu":
        return frame if "key" in frame else frame.assign(key=frame.index)
    if (
        "key" in frame
        or "id" in frame
        or any(isinstance(cell, str) for cell in frame.head(1).to_numpy().flat)
    ):
        return frame
    if others := [name for name in frame.select_dtypes("integer") if name != "count"]:
        raise ValueError(f"the keys may be the index or {others[0]!r}; use set_index, or drop that column")
    return frame.assign(key=frame.index)


def to_arrow(vectors: "WordTable") -> Any:
    from firth.formats import columns

    return columns.with_vectors(columns.key_columns(vectors.to_embeddings()), vectors.storage[:])


def from_arrow(table: Any) -> Embeddings:
    import pyarrow as pa

    from firth.formats import columns

    if not hasattr(table, "__arrow_c_stream__"):
        raise ValueError(f"give a table of Arrow, Polars or DuckDB, not {type(table).__name__}")
    table = pa.table(table)
    try:
        found = columns.read(table.schema, lambda names: table.select(names).to_batches(), len(table))
    except ValueError as error:
        raise ValueError(f"this table does not hold keys with vectors: {error}") from None
    return _finite(found)


def _finite(embeddings: Embeddings) -> Embeddings:
    check(embeddings)
    if (row := first_not_finite(embeddings.matrix)) is not None:
        raise ValueError(f"the vector of {embeddings.keys[row]!r} has a value that is missing or not finite")
    return embeddings


def to_spacy(vectors: "WordTable", pipeline: Any) -> Any:
    import spacy

    nlp = spacy.blank(pipeline) if isinstance(pipeline, str) else pipeline
    words = string_keys(vectors.words, "spaCy", "")
    lowercase = vectors.tokenizer.lowercase if vectors.tokenizer else all_lower_case(words)
    if nlp.pipe_names and nlp.vocab.vectors.size:
        raise ValueError("this pipeline has vectors, on which its components may rely; give one without")
    strings, attribute = nlp.vocab.strings, "LOWER" if lowercase else "ORTH"  # what a token is looked up by
    table = spacy.vectors.Vectors(strings=strings, data=np.array(vectors.storage[:]), attr=attribute)
    # `is_oov` ignores that attribute, so the usual capitals get keys too. The last key names a row.
    for recase in (str.upper, str.capitalize, str) if lowercase else (str,):
        for row, word in enumerate(words):
            table.add(strings.add(recase(word)), row=row)
    nlp.vocab.vectors = table
    return nlp
