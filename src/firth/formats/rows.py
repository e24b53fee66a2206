"""For files that are read row by row: word2vec's header, and a matrix that grows only as rows arrive."""

import re
from dataclasses import dataclass

import numpy as np

from firth import machine
from firth.errors import CutShortError, FormatError
from firth.formats.streams import Source
from firth.settings import MAX_DIM

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(\d{1,30})[ \t]++(\d{1,30})[ \t]*+(?:\r*\n|\r|\Z)")
_LARGE = 1 << 26
_KEY = 200  # bytes that a key takes while its file is read


@dataclass(frozen=True)
class Header:
    """The line `rows dim`."""

    rows: int
    dim: int
    length: int

    @staticmethod
    def of(source: Source) -> "Header | None":
        found = _HEADER.match(source.head)
        return Header(int(found[1]), int(found[2]), found.end()) if found else None

    @staticmethod
    def required(source: Source, bytes_per_value: int) -> tuple["Header", int]:
        """The header and the number of rows to read, if the file is large enough to hold them."""
        if (header := Header.of(source)) is None:
            raise source.error("a word2vec file starts with its numbers of rows and dimensions", "header")
        if not 1 <= header.dim <= MAX_DIM:
            raise source.error(f"vectors have 1 to {MAX_DIM:,} dimensions, not {header.dim:,}", "header")
        wanted = min(header.rows, source.limit or header.rows)
        if source.size is not None and wanted * header.dim * bytes_per_value > source.size:
            promise = f"{header.rows:,} rows of {header.dim:,} values"
            problem = f"it promises {promise}, but the file ends at byte {source.size:,}"
            raise source.error(problem, "header", CutShortError)
        return header, wanted

    def cut_short(self, source: Source, rows: int) -> FormatError:
        problem = f"the file is cut short here, though its header promises {self.rows:,} rows"
        return source.error(problem, f"row {rows + 1:,}", CutShortError)

    def exceeded(self, source: Source) -> FormatError:
        return source.error(f"more follows the {self.rows:,} rows that it promises", "header")


class Rows:
    """A matrix filled block by block. It has room for `expected` rows, and grows to `most`."""

    def __init__(self, dim: int, expected: int, most: float, dtype: type = np.float32) -> None:
        _require_memory(expected, dim * np.dtype(dtype).itemsize)
        self._matrix: np.ndarray = np.empty((expected, dim), dtype)
        self.dim = dim
        self._most = most
        self.count = 0

    def append(self, block: np.ndarray) -> None:
        self.claim(len(block))[:] = block

    def claim(self, count: int) -> np.ndarray:
        """The next rows, to be filled. They move if a later claim goes beyond the rows expected."""
        end = self.count + count
        room, dim = len(self._matrix), self.dim
        if end > room:
            rows = int(max(end, min(room * 1.25, self._most)))
            _require_memory(rows - room, dim * self._matrix.itemsize)
            self._matrix.resize((rows, dim), refcheck=False)  # in place, where the allocator can
        self.count = end
        return self._matrix[end - count : end]

    def finish(self) -> np.ndarray:
        self._matrix.resize((self.count, self.dim), refcheck=False)
        return self._matrix


def _require_memory(rows: int, row_bytes: int) -> None:
    if (size := rows * (row_bytes + _KEY)) > _LARGE:
        machine.require_memory(size, "the vectors", "load fewer rows with --limit (limit= in Python)")
