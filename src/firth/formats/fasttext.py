"""fastText's .bin: its arguments, a dictionary, the input rows of words and n-grams, and the output rows."""

import re
import struct
from typing import Any, NamedTuple

import numpy as np

from firth.errors import ClassifierError
from firth.formats.checks import check
from firth.formats.huffman import huffman_tree, nodes_for
from firth.formats.keys import MAX_KEY, decode_keys, plain_keys, short_keys
from firth.formats.mapping import stacked
from firth.formats.records import Embeddings, Network, NgramTable
from firth.formats.streams import CHUNK, Source, Target, converted, row_blocks
from firth.formats.subwords import compose_stored, recover_own_rows
from firth.settings import MAX_DIM, TEXTBOOK, Settings

_MAGIC = struct.pack("<i", 793712314)  # absent from files of before 2017
_VERSION = 12
_ARGUMENTS = "<12id"
_ENTRY = re.compile(rb"([^\0]{0,%d}+\0)(.{8})." % MAX_KEY, re.DOTALL)  # a word, its count and its kind
_ARCHITECTURES = {1: "cbow", 2: "skipgram"}
_SUPERVISED = 3
_MOST_ZEROS = 1 << 33  # bytes of unused buckets that a compressed file may hold at no cost
_SHARED = ("window", "epochs", "min_count", "negative")  # both arguments of fastText and settings of ours
_OBJECTIVES = {1: "hierarchical", 2: "negative", 3: "softmax", 4: "negative"}  # 4 is one against all


class _Arguments(NamedTuple):
    dim: int
    window: int
    epochs: int
    min_count: int
    negative: int
    word_ngrams: int
    loss: int
    model: int
    buckets: int
    shortest: int
    longest: int
    rate_updates: int
    sample: float

    @property
    def plausible(self) -> bool:
        known = self.loss in _OBJECTIVES and self.model in (*_ARCHITECTURES, _SUPERVISED)
        return known and 1 <= self.dim <= MAX_DIM and self.buckets >= 0


class _Cursor:
    """Reads a mapped file from start to end."""

    def __init__(self, source: Source) -> None:
        dim, buckets = struct.unpack_from("<8xi28xi", source.head.ljust(44, b"\0"))
        zeros = min(4 * dim * buckets, _MOST_ZEROS) if source.head.startswith(_MAGIC) else 0
        self.data, self.position = source.mapped(max(zeros, 0)), 0

    def take(self, size: int, what: str) -> np.ndarray:
        if self.position + size > len(self.data):
            raise ValueError(f"it is cut short at byte {len(self.data):,}, in {what}")
        self.position += size
        return self.data[self.position - size : self.position]

    def unpack(self, layout: str, what: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout), what).tobytes())

    def matrix(self, rows: int, dim: int, what: str) -> np.ndarray:
        if (shape := self.unpack("<2q", what)) != (rows, dim):
            raise ValueError(f"{what} have the shape {shape}, where {(rows, dim)} is needed")
        return self.take(4 * rows * dim, what).view("<f4").reshape(rows, dim)

    def dictionary(self, size: int, words: int) -> tuple[bytes, bytes]:
        """The words, each ended by a zero, and their counts as int64."""
        data, spellings, counts = self.data.data, bytearray(), bytearray()
        for number in range(1, size + 1):
            if (entry := _ENTRY.match(data, self.position)) is None:
                raise ValueError(f"it is cut short at word {number:,} of {size:,}")
            self.position = entry.end()
            if number <= words:  # labels come last, and have no rows
                spellings += entry[1]
                counts += entry[2]
        return bytes(spellings), bytes(counts)


def recognise(source: Source) -> bool:
    if source.head.startswith(_MAGIC):
        return True
    long_enough = len(source.head) >= struct.calcsize(_ARGUMENTS)
    return long_enough and _Arguments(*struct.unpack_from(_ARGUMENTS, source.head)).plausible


def holds_model(source: Source) -> bool:
    """Whether the output rows are trained. Those of an export of vectors alone are zeros."""
    if not source.head.startswith(_MAGIC):
        return True
    file = _Cursor(source)
    dim, _, words = file.unpack("<8xi52x2i", "its header")
    return bool(file.data[-4 * words * dim :].any())


def read(source: Source) -> Embeddings:
    with source.parsing("this fastText file is damaged"):
        embeddings = _read(source)
        check(embeddings)
    return embeddings


def _read(source: Source) -> Embeddings:
    file, signed = _Cursor(source), source.head.startswith(_MAGIC)
    if signed and (version := file.unpack("<2i", "its header")[1]) > _VERSION:
        raise source.error(f"this is version {version} of fastText's format; firth reads up to {_VERSION}")
    arguments = _Arguments(*file.unpack(_ARGUMENTS, "its header"))
    size, words, _, _, pruned = (
        file.unpack("<3i2q", "its header") if signed else (*file.unpack("<3iq", "its header"), -1)
    )
    if not arguments.plausible or not 0 <= words <= size:
        raise ValueError("its header holds impossible values")
    spellings, tallies = file.dictionary(size, words)
    quantised = pruned >= 0 or (signed and file.unpack("?", "the input rows")[0])
    if quantised or arguments.model == _SUPERVISED:
        kind = "quantised supervised" if quantised else "supervised"
        problem = f"this is a {kind} fastText model, a classifier; firth reads only word vectors"
        raise source.error(problem, kind=ClassifierError)
    inputs = file.matrix(words + arguments.buckets, arguments.dim, "the input rows")
    file.take(signed, "the output rows")
    outputs = file.matrix(words, arguments.dim, "the output rows")

    keys = plain_keys(decode_keys(spellings, b"\0", source, binary=True))
    counts = np.frombuffer(tallies, "<i8")
    ngrams = _ngram_table(inputs[words:], arguments, source)
    stored = Embeddings(keys, inputs[:words], counts, ngrams=ngrams)
    check(stored)
    stored = stored.first(source.limit)
    if ngrams:
        matrix = compose_stored(stored.keys, ngrams, stored.matrix, source.spill)
    else:  # a copy, since the file's rows are seldom aligned
        matrix = stacked((block for _, block in row_blocks(stored.matrix)), stored.matrix.shape, source.spill)
    source.require_finite(matrix, keys)
    network = None
    if source.network and words:
        source.require_finite(outputs, what="output row")
        own = converted(stored.matrix) if ngrams else matrix
        network = _network(arguments, ngrams, own, converted(outputs), counts)
    return Embeddings(stored.keys, matrix, stored.counts, ngrams=ngrams, network=network)


def _ngram_table(rows: np.ndarray, arguments: _Arguments, source: Source) -> NgramTable | None:
    shortest = max(arguments.shortest, 1)
    if not arguments.buckets or arguments.longest < shortest:
        return None
    source.require_finite(rows, what="n-gram row")
    # fastText fills every bucket. Rows of zeros are those that firth had not stored.
    ids = np.flatnonzero(np.concatenate([block.any(axis=1) for _, block in row_blocks(rows)]))
    if len(ids) < len(rows):
        used = (block[block.any(axis=1)] for _, block in row_blocks(rows))
        rows = stacked(used, (len(ids), arguments.dim), source.spill)
    return NgramTable(shortest, arguments.longest, arguments.buckets, ids.astype(np.int32), rows)


def _network(
    arguments: _Arguments, ngrams: NgramTable | None, own: np.ndarray, outputs: np.ndarray, counts: np.ndarray
) -> Network:
    settings: dict[str, Any] = {
        "architecture": _ARCHITECTURES[arguments.model],
        "objective": _OBJECTIVES[arguments.loss],
        "dim": arguments.dim,
        "tokenizer": "spaces",
        "lowercase": False,
        "sample": arguments.sample if arguments.sample < 1 else 0,  # firth would take 1 for a count
        **{name: max(getattr(arguments, name), 1) for name in _SHARED},
    }
    if ngrams:
        settings |= {"subwords": [ngrams.shortest, ngrams.longest], "buckets": ngrams.buckets}
    if settings["objective"] == "hierarchical":
        return Network(settings, own, nodes=outputs[:-1], tree=huffman_tree(counts))
    return Network(settings, own, outputs)


def write(embeddings: Embeddings, target: Target) -> None:
    keys = short_keys(embeddings.keys, "fasttext", "\0")
    if not keys:
        raise ValueError("fasttext cannot hold a table without rows; the format 'firth' can")
    size, dim = embeddings.matrix.shape
    counts = np.arange(size, 0, -1) if embeddings.counts is None else np.maximum(embeddings.counts, 1)
    arguments = _arguments(embeddings)
    put = target.stream.write
    put(_MAGIC + struct.pack("<i", _VERSION) + struct.pack(_ARGUMENTS, *arguments))
    put(struct.pack("<3i2q", size, size, 0, counts.sum(), -1))
    put(b"".join([key.encode() + struct.pack("<xqx", count) for key, count in zip(keys, counts.tolist())]))
    put(struct.pack("<?2q", False, size + arguments.buckets, dim))
    for block in target.blocks(_own_rows(embeddings, keys), keys):
        put(block.data)
    if embeddings.ngrams:
        _write_buckets(embeddings.ngrams, target)
    put(struct.pack("<?2q", False, size, dim))
    for block in target.blocks(_output_rows(embeddings, counts)):
        put(block.data)


def _arguments(embeddings: Embeddings) -> _Arguments:
    network, ngrams = embeddings.network, embeddings.ngrams
    settings = vars(Settings(**TEXTBOOK)) | (network.settings if network else {})
    if network and network.outputs is None and network.tree:
        loss = 1
    else:
        loss = 3 if settings["objective"] == "softmax" else 2
    return _Arguments(
        dim=embeddings.matrix.shape[1],
        **{name: min(settings[name], 2**31 - 1) for name in _SHARED},
        word_ngrams=1,
        loss=loss,
        model=1 if settings["architecture"] == "cbow" else 2,
        buckets=ngrams.buckets if ngrams else 0,
        shortest=ngrams.shortest if ngrams else 0,
        longest=ngrams.longest if ngrams else 0,
        rate_updates=100,
        sample=settings["sample"],
    )


def _own_rows(embeddings: Embeddings, keys: list[str]) -> np.ndarray:
    """The rows from which fastText composes the very vectors of `embeddings`."""
    if (ngrams := embeddings.ngrams) is None:
        return embeddings.matrix
    if embeddings.network and keys == list(embeddings.keys):  # an integer key gains n-grams as a string
        return embeddings.network.inputs
    return recover_own_rows(keys, ngrams, embeddings.matrix)


def _write_buckets(ngrams: NgramTable, target: Target) -> None:
    """Every bucket's row, with zeros for those that are not stored."""
    dim = ngrams.matrix.shape[1]
    step = max(CHUNK // 4 // dim, 1)
    edges = [*range(0, ngrams.buckets, step), ngrams.buckets]
    rows = np.searchsorted(ngrams.ids, edges)
    for start, stop, first, last in zip(edges, edges[1:], rows, rows[1:]):
        block = np.zeros((stop - start, dim), np.float32)
        block[ngrams.ids[first:last] - start] = ngrams.matrix[first:last]
        target.stream.write(target.checked(block, start).data)


def _output_rows(embeddings: Embeddings, counts: np.ndarray) -> np.ndarray:
    network = embeddings.network
    if network and network.outputs is not None:
        return network.outputs
    if network and network.tree and network.nodes is not None:
        return nodes_for(huffman_tree(counts), network.tree, network.nodes)
    return np.broadcast_to(np.float32(0), embeddings.matrix.shape)
