"""The corpus on its way to the device. Threads copy the next chunks while the kernel trains on this one."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch

from firth.text import END, Corpus
from firth.windows import WindowReader

AHEAD = 4  # chunks


class Ids(NamedTuple):
    """Ids on the device. Those from `first` to `last` are centres; the rest only complete their windows."""

    ids: torch.Tensor  # int32
    first: int
    last: int


class Feed:
    def __init__(
        self, corpus: Corpus, keep: np.ndarray, windows: WindowReader, device: torch.device, resident: bool
    ) -> None:
        """`keep` is each word's chance to survive subsampling. A `resident` corpus is copied only once."""
        self._corpus, self._keep, self._windows = corpus, np.append(keep, [0, 0]), windows
        self._device, self._resident = device, resident
        # A margin that expects to keep so many tokens keeps fewer than `reach` with a chance below 1e-13.
        self._enough = 2 * windows.reach + 64
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None
        self._pool = ThreadPoolExecutor(AHEAD, "firth")
        self._chunks: dict[tuple[int, int], Future[Ids]] = {}

    def switch_to(self, corpus: Corpus) -> None:
        """Go on with this corpus. Sets come as a new one in each pass."""
        if corpus is not self._corpus:
            self._corpus, self._chunks = corpus, {}

    def take(self, *wanted: tuple[int, int]) -> Ids:
        """The first of these spans, while the others are fetched.

        Hold it until the device has done with it: another stream may reuse its memory.
        """
        if not self._resident:
            self._chunks = {span: chunk for span, chunk in self._chunks.items() if span in wanted}
        for span in wanted:
            if span not in self._chunks:
                self._chunks[span] = self._pool.submit(self._upload, *span)
        return self._chunks[wanted[0]].result()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        self._chunks.clear()

    def _upload(self, start: int, stop: int) -> Ids:
        margin = 4 * self._enough
        while not (self._suffices(start - margin, start) and self._suffices(stop, stop + margin)):
            margin *= 4
        origin = max(start - margin, 0)
        ids = torch.from_numpy(self._windows.marked(self._corpus.read(origin, stop + margin)))
        with torch.cuda.stream(self._stream):  # `to` returns once the copy is whole
            return Ids(ids.to(self._device), start - origin, stop - origin)

    def _suffices(self, start: int, stop: int) -> bool:
        """Whether no window can cross that part of the stream."""
        ids = self._windows.marked(self._corpus.read(start, stop))
        return len(ids) < stop - start or END in ids or self._keep[ids].sum() >= self._enough
