"""Ways to damage a file that know its structure. Each takes a source of chance and the file's bytes."""

import io
import json
import math
import pickle
import re
import struct
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors.numpy import load, save

from firth.formats.index import checksum

EDGES = [-(2**31), -2, -1, 0, 1, 2, 3, 5, 256, 257, 10_000, 65_536, 65_537, 10**9, 2**31 - 1]
NUMBERS = [
    *EDGES,
    2**31,
    2**40,
    2**61,
    2**63 - 1,
    2**64,
    10**400,
    0.0,
    0.5,
    -1.5,
    1e38,
    1e308,
    math.inf,
    math.nan,
]
WORDS = ["", "a", "\0", "\ud800", "cbow", "softmax", "negative", "hierarchical", "function", "tokens", "U8"]
ODD = [*NUMBERS, *WORDS, None, True, False, [], [[]], [1, 256], [0, 0], ["a"], {}, {"a": None}, {"self": 1}]
TYPES = ["u1", "i1", "i4", "i8", "u8", "f2", "f4", "f8", "?"]


def any_bytes(random, content):
    at = random.randrange(len(content))
    piece = random.choice([random.randbytes(1), b"", b" ", b"\n", b"\0", b"\xff" * 4, b"nan", content[:at]])
    return content[:at] + piece + content[at + random.choice([0, 1, len(piece), len(content)]) :]


def decimal(random, content):
    """A number in text, most often one of a header."""
    found = list(re.finditer(rb"-?\d[\d.]*", content))
    number = random.choice(found[: random.choice([2, 8, None])])
    return content[: number.start()] + str(random.choice(NUMBERS)).encode() + content[number.end() :]


def cell(random, content):
    """A separator of a table, or the cell after it."""
    found = random.choice(list(re.finditer(rb"[, \n]([^, \n]*)", content)))
    start, end = random.choice([found.span(), found.span(1)])
    piece = random.choice([b"", b'"', b"\\", b",", b";", b"\t", b"\r", b"\n", b"word", b"\xb2", b"1,5"])
    return content[:start] + piece + content[end:]


def integer(random, content):
    """A field of fastText's header, or four bytes anywhere."""
    at = random.choice([4 * random.randrange(23), random.randrange(len(content))])
    return content[:at] + struct.pack("<i", random.choice(EDGES)) + content[at + 4 :]


def header(random, content):
    """A type, shape or offset of a safetensors file."""
    end = 8 + int.from_bytes(content[:8], "little")
    text = json.dumps(_odd_part(random, json.loads(content[8:end]))).encode()
    text += b" " * (-len(text) % 8)
    return len(text).to_bytes(8, "little") + text + content[end:]


def record(random, content):
    """A value in any JSON that a firth file holds."""
    arrays, metadata = load(content), _metadata(content)
    texts = {"tokenizer", "keys.json", "notes.json"} & arrays.keys()
    name = random.choice([*sorted(texts), *sorted({"ngrams"} & metadata.keys()), *["network"] * 3])
    if name in texts:
        text = json.dumps(_odd_part(random, json.loads(arrays[name].tobytes())))
        arrays[name] = np.frombuffer(text.encode(), np.uint8)
    else:
        metadata[name] = json.dumps(_odd_part(random, json.loads(metadata.get(name, "{}"))))
    return save(arrays, metadata)


def json_value(random, content):
    """A value in a file of JSON."""
    return json.dumps(_odd_part(random, json.loads(content))).encode()


def tensor(random, content):
    """A sound container whose tensors disagree. Some go together, and are dropped or cut together."""
    arrays, metadata = load(content), _metadata(content)
    name = random.choice(sorted(arrays))
    group = next((g for g in [("tree", "nodes"), ("ngrams",)] if name.startswith(g)), (name,))
    match random.randrange(8):
        case 0:
            arrays = {other: array for other, array in arrays.items() if not other.startswith(group)}
            metadata.pop(group[0], None)
        case 1:
            arrays |= {other: array[1:] for other, array in arrays.items() if other.startswith(group)}
        case 2:
            arrays[random.choice(["inputs", "outputs", "nodes", "arrays.best"])] = arrays[name]
        case _:
            arrays[name] = _odd_array(random, arrays[name])
    return save({name: array.copy() for name, array in arrays.items()}, metadata)


def index(random, content):
    """A setting or an array of an index, under a checksum that fits."""
    arrays, metadata = load(content), _metadata(content)
    if (name := random.choice(["settings", *sorted(arrays)])) == "settings":
        metadata[name] = json.dumps(_odd_part(random, json.loads(metadata[name])))
    else:
        arrays[name] = _odd_array(random, arrays[name]).copy()
    return save(arrays, metadata | {"checksum": checksum(metadata["settings"], arrays)})


def attribute(random, content):
    """One of an object that Gensim pickled. These are the test's own files, so they may be unpickled."""
    model = pickle.loads(content, encoding="latin-1")
    wv = getattr(model, "wv", model)
    parts = [model, wv, getattr(model, "trainables", wv), getattr(model, "vocabulary", wv)]
    parts += [entry for entry in vars(wv).get("vocab", {}).values() if hasattr(entry, "count")][:1]
    attributes = random.choice([*map(vars, parts), vars(wv).get("expandos") or vars(wv)])
    name = random.choice(sorted(attributes))
    attributes[name] = _odd_part(random, attributes[name])
    return pickle.dumps(model, random.choice([2, 4, 4, 5]))


def npy(random, content):
    array = np.load(io.BytesIO(content))
    if random.random() < 0.5:
        np.save(file := io.BytesIO(), _odd_array(random, array))
        return file.getvalue()
    fields = _odd_part(random, np.lib.format.header_data_from_array_1_0(array))
    text = random.choice([repr(fields), repr(fields), "(" * 99, "-" * 9000 + "1"]).encode()
    return content[:8] + len(text).to_bytes(2, "little") + text + array.tobytes()


def npz(random, content):
    method = random.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_DEFLATED, zipfile.ZIP_LZMA])
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w", method) as new,
    ):
        chosen = random.choice(old.namelist())
        for name in old.namelist():
            new.writestr(name, npy(random, old.read(name)) if name == chosen else old.read(name))
    return file.getvalue()


def column(random, content):
    table = pq.read_table(pa.BufferReader(content))
    values = random.choice([None, -1, 2**62, 0.5, "a", b"\xff", [], [None], [1e300], [[1]], ["a"], {"a": 1}])
    index = random.randrange(table.num_columns)
    table = table.set_column(index, table.column_names[index], pa.array([values] * len(table)))
    pq.write_table(table.slice(0, random.choice([0, 1, None])), file := io.BytesIO())
    return file.getvalue()


def _metadata(content):
    return json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")]).get("__metadata__", {})


def _odd_part(random, value):
    """`value` with one part of it, at any depth, dropped or replaced."""
    if isinstance(value, np.ndarray) and value.size and random.random() < 0.9:
        return _odd_array(random, value)
    if isinstance(value, tuple) and value:
        return (random.choice(EDGES), *value[1:])
    if not isinstance(value, dict | list) or not value or random.random() < 0.07:
        alike = NUMBERS if isinstance(value, int | float) else WORDS if isinstance(value, str) else ODD
        return random.choice(random.choice([ODD, alike]))
    value, place = value.copy(), random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if random.random() < 0.1:
        del value[place]
    else:
        value[place] = _odd_part(random, value[place])
    return value


def _odd_array(random, array):
    if array.dtype.kind not in "fiu" or not array.size or random.random() < 0.3:
        shapes = [array[1:], array[:0], array[..., :1], array.T, array.ravel(), array[None], array[::-1]]
        return random.choice([*shapes, np.array(1), np.ones(array.shape, random.choice(TYPES))])
    flat = array.flatten()
    at, other = random.randrange(len(flat)), random.randrange(len(flat))
    if random.random() < 0.3:  # a tree stays full, and may gain a cycle
        flat[[at, other]] = flat[[other, at]]
    else:
        values = [math.nan, math.inf, 3e38, 0] if array.dtype.kind == "f" else [*EDGES, 2**61]
        with np.errstate(all="ignore"):
            flat[random.choice([at, at, ...])] = np.array(random.choice(values)).astype(array.dtype)
    return flat.reshape(array.shape)
