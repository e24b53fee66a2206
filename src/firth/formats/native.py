"""The firth file: vectors alone or a whole model, as one safetensors file."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from firth.formats import tensors
from firth.formats.checks import check
from firth.formats.keys import plain_keys
from firth.formats.quantized import LEVELS, MAX_VALUE, Quantized, quantize, scales_of
from firth.formats.records import Embeddings, Network, NgramTable, Tree
from firth.formats.streams import Source, Target
from firth.formats.tensors import Tensor
from firth.text import Tokenizer

VERSION = 2  # the newest. Only int8 needs it, so other files are version 1, which any firth opens
_DAMAGED = "this firth file is damaged"

_TYPES = {
    "keys.lines": "u1",
    "keys.json": "u1",
    "tokenizer": "u1",
    "counts": "i8",
    "vectors.scales": "f4",
    "ngrams.vectors.scales": "f4",
    "ngrams.ids": "i4",
    "tree.parents": "i4",
    "tree.turns": "u1",
}
_TABLES = ("vectors", "ngrams.vectors", "inputs", "outputs", "nodes")


def holds_model(source: Source) -> bool:
    with source.parsing(_DAMAGED):
        return "network" in tensors.read_header(source.mapped())[0]


def read(source: Source) -> Embeddings:
    with source.parsing(_DAMAGED):
        metadata, descriptions, body = tensors.read_header(source.mapped())
        if metadata.get("format") == "firth-index":
            raise source.error("this is an index, with no vectors; give the model, and this as its --index")
        if metadata.get("format") != "firth":
            raise source.error("this safetensors file was not written by firth, and holds no vocabulary")
        if (version := int(metadata["version"])) > VERSION:
            raise source.error(
                f"a newer firth wrote this file, in format version {version}; "
                f"this one reads up to version {VERSION}, so upgrade it"
            )
        embeddings = _assemble(metadata, tensors.read_tensors(descriptions, body), source.network)
        check(embeddings)
    return embeddings


def _assemble(metadata: dict[str, str], arrays: dict[str, np.ndarray], with_network: bool) -> Embeddings:
    numbers = ("f4",) if "network" in metadata else ("f4", "f2", "i1")
    for name, array in arrays.items():
        allowed = numbers if name in _TABLES else (_TYPES.get(name, array.dtype),)
        if array.dtype not in allowed:
            raise ValueError(f"{name!r} cannot have the type {array.dtype}")
    tokenizer = ngrams = network = None
    if "tokenizer" in arrays:
        tokenizer = Tokenizer.from_json(json.loads(_text(arrays["tokenizer"])))
    if "ngrams" in metadata:
        sizes = json.loads(metadata["ngrams"])
        ngrams = NgramTable(**sizes, ids=arrays["ngrams.ids"], matrix=_table("ngrams.vectors", arrays))
    if with_network and "network" in metadata:
        network = _network(json.loads(metadata["network"]), arrays)
    notes = {name.removeprefix("notes."): a for name, a in arrays.items() if name.startswith("notes.")}
    counts = arrays.get("counts")
    return Embeddings(_keys(arrays), _table("vectors", arrays), counts, tokenizer, ngrams, network, notes)


def _table(name: str, arrays: dict[str, np.ndarray]) -> Any:
    """A table of floats as it lies, or one of int8 with its scales."""
    if (table := arrays[name]).dtype != np.int8:
        return table
    scales = arrays[f"{name}.scales"]
    if table.ndim != 2 or scales.shape != table.shape[:1]:
        raise ValueError(f"{name!r} lacks one scale for each row")
    if not ((scales >= 0) & (scales <= np.float32(MAX_VALUE) / LEVELS)).all():
        raise ValueError(f"a scale of {name!r} is negative, NaN or too large")
    return Quantized(table, scales)


def _keys(arrays: dict[str, np.ndarray]) -> list[Any]:
    if "keys.lines" in arrays:
        return _text(arrays["keys.lines"]).split("\n")
    keys = json.loads(_text(arrays["keys.json"]))
    if not isinstance(keys, list) or not set(map(type, keys)) <= {str, int}:
        raise ValueError("its keys are not strings and integers")
    return keys


def _network(records: dict[str, Any], arrays: dict[str, np.ndarray]) -> Network:
    tree = None
    if "tree.parents" in arrays:  # copies, which stay as they were checked if the file is written over
        tree = Tree(arrays["tree.parents"].copy(), arrays["tree.turns"].copy())
    return Network(
        settings=records["settings"],
        inputs=arrays.get("inputs", arrays["vectors"]),
        outputs=arrays.get("outputs"),
        nodes=arrays.get("nodes"),
        tree=tree,
        history=list(records["history"]),
        state=records["state"],
        arrays={name.removeprefix("arrays."): a for name, a in arrays.items() if name.startswith("arrays.")},
    )


def write(embeddings: Embeddings, target: Target) -> None:
    metadata = {"format": "firth", "version": "2" if target.dtype == np.int8 else "1"}
    tables: dict[str, np.ndarray | None] = {"vectors": embeddings.matrix}
    arrays = {"counts": embeddings.counts, **_key_arrays(embeddings.keys)}
    arrays |= {f"notes.{name}": array for name, array in embeddings.notes.items()}
    if embeddings.tokenizer is not None:
        arrays["tokenizer"] = _bytes(_json(embeddings.tokenizer.to_json()))
    if (ngrams := embeddings.ngrams) is not None:
        sizes = {"shortest": ngrams.shortest, "longest": ngrams.longest, "buckets": ngrams.buckets}
        metadata["ngrams"] = _json(sizes)
        tables["ngrams.vectors"], arrays["ngrams.ids"] = ngrams.matrix, ngrams.ids
    if (network := embeddings.network) is not None:
        if target.dtype != np.float32:
            raise ValueError(
                f"a full model is stored in float32; save its vectors alone to get {target.dtype}"
            )
        records = {"settings": network.settings, "history": network.history, "state": network.state}
        metadata["network"] = _json(records)
        inputs = None if network.inputs is embeddings.matrix else network.inputs
        tables |= {"inputs": inputs, "outputs": network.outputs, "nodes": network.nodes}
        arrays |= {f"arrays.{name}": array for name, array in network.arrays.items()}
        if network.tree is not None:
            arrays |= {"tree.parents": network.tree.parents, "tree.turns": network.tree.turns}
    contents: dict[str, Tensor] = {}
    for name, table in tables.items():
        if table is not None:
            contents |= _table_tensors(name, table, embeddings.keys if name == "vectors" else None, target)
    contents |= {name: _tensor(a, _TYPES.get(name, a.dtype)) for name, a in arrays.items() if a is not None}
    tensors.write(target.stream, contents, metadata)


def _table_tensors(
    name: str, table: np.ndarray, keys: Sequence[Any] | None, target: Target
) -> dict[str, Tensor]:
    if target.dtype != np.int8:
        return {name: Tensor(target.dtype, table.shape, target.blocks(table, keys))}
    floats = replace(target, dtype=np.dtype(np.float32))
    scales = map(scales_of, floats.blocks(table, keys))
    codes = (quantize(block).codes for block in floats.blocks(table, keys))
    return {
        f"{name}.scales": Tensor(floats.dtype, table.shape[:1], scales),
        name: Tensor(target.dtype, table.shape, codes),
    }


def _key_arrays(keys: Sequence[Any]) -> dict[str, np.ndarray]:
    """Lines where they will do, since they load twice as fast as JSON."""
    keys = plain_keys(keys)
    if set(map(type, keys)) == {str} and (lines := "\n".join(keys)).count("\n") == len(keys) - 1:
        return {"keys.lines": _bytes(lines)}
    return {"keys.json": _bytes(json.dumps(keys, ensure_ascii=False, separators=(",", ":")))}


def _tensor(array: np.ndarray, dtype: Any) -> Tensor:
    parts = np.array_split(np.atleast_1d(array), array.nbytes // 2**24 + 1)
    return Tensor(np.dtype(dtype), array.shape, (np.ascontiguousarray(part, dtype) for part in parts))


def _json(value: Any) -> str:
    def plain(item: Any) -> Any:
        if not isinstance(item, np.generic):
            raise ValueError(f"a model file holds plain data, and {item!r} is not that")
        return item.item()

    return json.dumps(value, default=plain)


def _bytes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-8", "surrogatepass"), np.uint8)


def _text(data: np.ndarray) -> str:
    return str(data.data, "utf-8", "surrogatepass")
