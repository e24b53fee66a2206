"""Work on a stream of chunks in threads, with the results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

_MOST_THREADS = 8  # one thread feeds and drains the rest; more would only hold more chunks in memory


def ordered_map(work: Callable[[Chunk], Result], chunks: Iterable[Chunk], threads: int) -> Iterator[Result]:
    """`map(work, chunks)` on `threads`. Few are in flight, so memory stays flat and Ctrl-C is prompt."""
    if threads == 1:
        yield from map(work, chunks)
    else:
        yield from _on_pool(work, chunks, min(threads, _MOST_THREADS))


def serial_map(work: Callable[[Chunk], Result], chunks: Iterable[Chunk], threads: int) -> Iterator[Result]:
    """As `ordered_map`, for `work` that must see the chunks in turn. One thread does it beside the caller."""
    return map(work, chunks) if threads == 1 else _on_pool(work, chunks, 1)


def _on_pool(work: Callable[[Chunk], Result], chunks: Iterable[Chunk], threads: int) -> Iterator[Result]:
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for chunk in chunks:
            pending.append(pool.submit(work, chunk))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
