"""The index file: plain arrays in a safetensors container, checked before FAISS sees any of them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from firth import filetypes
from firth.files import StrPath, replacing
from firth.formats import tensors
from firth.formats.streams import opened
from firth.remote import local_copy

VERSION = 1
BLOCK = 32  # rows whose codes FAISS interleaves, to scan them together
LEVELS = 16  # that a code of 4 bits tells apart

_FORMAT = "firth-index"
_DAMAGED = "this index is damaged, so build it again"
_TYPES = {"lists": "<i8", "sizes": "<i8", "centroids": "<f4", "codebook": "<f4"}
_SETTINGS = {"rows": int, "dim": int, "fingerprint": str, "scan": int, "shortlist": int, "recall": float}


@dataclass(frozen=True, eq=False)
class IndexRecord:
    """An inverted file of unit rows, at 4 bits a number."""

    lists: np.ndarray  # one after another: each list's codes and then its row numbers, in whole blocks
    sizes: np.ndarray  # (lists,) the rows in each
    centroids: np.ndarray  # (lists, codes)
    codebook: np.ndarray  # (codes, LEVELS) the values that each code stands for
    rows: int  # of the table that it was built on
    dim: int
    fingerprint: str  # the digest of that table
    scan: int  # rows whose codes one query reads, in whole lists
    shortlist: int  # rows that then get their true cosine
    recall: float

    def each_list(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each list's codes as bytes, and its row numbers."""
        start = 0
        for size in self.sizes.tolist():
            middle = start + capacity(size) * len(self.codebook) // 16  # 16 codes fill an int64
            yield self.lists[start:middle].view(np.uint8), self.lists[middle : middle + size]
            start = middle + capacity(size)


def capacity(size: int) -> int:
    """The room for a list of `size` rows: whole blocks."""
    return size + -size % BLOCK


def code_count(dim: int) -> int:
    """The codes of a row: one for each number, in whole bytes."""
    return dim + dim % 2


def digest(blocks: Iterable[np.ndarray]) -> str:
    """A hash of the arrays' bytes, as quick as reading them."""
    from xxhash import xxh3_128

    state = xxh3_128()
    for block in blocks:
        state.update(np.ascontiguousarray(block).data)
    return state.hexdigest()


def write(record: IndexRecord, path: StrPath) -> None:
    arrays = {name: getattr(record, name) for name in _TYPES}
    settings = json.dumps({name: getattr(record, name) for name in _SETTINGS})
    metadata = {"format": _FORMAT, "version": str(VERSION), "settings": settings}
    contents = {name: tensors.Tensor(array.dtype, array.shape, [array]) for name, array in arrays.items()}
    with replacing(path) as stream:
        tensors.write(stream, contents, metadata | {"checksum": checksum(settings, arrays)})


def read(path: StrPath) -> IndexRecord:
    """The record, with its arrays mapped."""
    with local_copy(path) as local, opened(local) as source, source.parsing(_DAMAGED):
        if (found := filetypes.well_known(source.head)) != "a firth index":
            raise source.error(f"this is {found + ', and ' if found else ''}not an index from `firth index`")
        metadata, descriptions, body = tensors.read_header(source.mapped())
        if int(metadata["version"]) != VERSION:
            raise source.error("another version of firth wrote this index, so build it again")
        arrays = tensors.read_tensors(descriptions, body)
        if checksum(metadata["settings"], arrays) != metadata["checksum"]:
            raise ValueError("its checksum is wrong")
        record = IndexRecord(**(json.loads(metadata["settings"]) | arrays))
        _check(record)
    return record


def checksum(settings: str, arrays: dict[str, np.ndarray]) -> str:
    return digest([np.frombuffer(settings.encode(), np.uint8), *(arrays[name] for name in _TYPES)])


def _check(record: IndexRecord) -> None:
    """FAISS trusts every size that it is given, and a checksum can be made to fit."""
    wrong = [name for name, dtype in _TYPES.items() if getattr(record, name).dtype != dtype]
    wrong += [name for name, kind in _SETTINGS.items() if type(getattr(record, name)) is not kind]
    if wrong:
        raise ValueError(f"{wrong[0]!r} has the wrong type")
    codes, count = code_count(record.dim), len(record.sizes)
    counts = count, record.scan, record.shortlist
    if not (min(counts) >= 1 and max(counts) <= record.rows and 0 <= record.recall <= 1):
        raise ValueError("a setting is out of range")
    shapes = record.sizes.shape, record.centroids.shape, record.codebook.shape
    if shapes != ((count,), (count, codes), (codes, LEVELS)):
        raise ValueError("the shapes of its tables disagree")
    if not all(np.abs(table).max() < 2 for table in (record.centroids, record.codebook)):
        raise ValueError("its centroids are not means of unit vectors")
    room = sum(map(capacity, record.sizes.tolist()))
    if record.sizes.min() < 0 or record.lists.shape != (room * codes // 16 + room,):
        raise ValueError("its lists are not of the sizes that it states")
    rows = np.sort(np.concatenate([rows for _, rows in record.each_list()]))
    if rows[0] < 0 or rows[-1] >= record.rows or (rows[1:] == rows[:-1]).any():
        raise ValueError("its lists repeat a row, or hold one that does not exist")
