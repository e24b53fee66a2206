"""A long array of ids, written once and then read by any number of threads."""

import mmap
import tempfile
import weakref
from collections.abc import Iterable
from typing import Any

import numpy as np

_MOST_BYTES_IN_MEMORY = 32 << 20


class IdStream:
    """Held in memory while small, and in an unnamed temporary file once large."""

    def __init__(self, blocks: Iterable[np.ndarray]) -> None:
        self._file = tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY, prefix="firth-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        for block in blocks:
            try:
                self._file.write(np.ascontiguousarray(block, np.int32).data)
                self._file.flush()
            except OSError as error:
                problem = f"cannot hold the corpus's ids: {error.strerror}"
                advice = "set TMPDIR to a folder with more room"
                raise OSError(error.errno, f"{problem}; {advice}", tempfile.gettempdir()) from None
        self._length = self._file.tell() // 4
        self._file.seek(0)
        self._memory = self._file.read() if 4 * self._length <= _MOST_BYTES_IN_MEMORY else None

    def __len__(self) -> int:
        return self._length

    def __reduce__(self) -> tuple[Any, ...]:
        return IdStream, ([self.read(0, len(self))],)

    def read(self, start: int, stop: int) -> np.ndarray:
        """A copy of the ids from `start` up to `stop`, as far as there are any."""
        start, stop = max(int(start), 0), min(int(stop), self._length)
        if start >= stop:
            return np.empty(0, np.int32)
        if self._memory is not None:
            return np.frombuffer(self._memory, np.int32, stop - start, 4 * start).copy()
        # A map has no file position for threads or forked processes to fight over, and a brief one
        # adds nothing to resident memory.
        skip = 4 * start % mmap.ALLOCATIONGRANULARITY
        size, offset = 4 * (stop - start) + skip, 4 * start - skip
        with mmap.mmap(self._file.fileno(), size, access=mmap.ACCESS_READ, offset=offset) as window:
            return np.frombuffer(window, np.int32, offset=skip).copy()
