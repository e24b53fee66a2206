"""Ctrl-C, SIGTERM and SIGHUP, held back until a checkpoint or the result has been written."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from firth.files import StrPath

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Interrupted(KeyboardInterrupt):
    """A signal stopped training. The message says how to go on, and `signal` is its number."""

    def __init__(self, message: str, number: int) -> None:
        super().__init__(message)
        self.signal = number


class Signals:
    """From `defer` to the end of the `with` block, the first signal waits. A second one acts at once."""

    def __init__(self) -> None:
        self.pending: int | None = None
        self._at_once = False
        self._earlier: dict[int, Any] = {}  # the handlers to put back

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._earlier.items():
            signal.signal(number, handler)

    def defer(self) -> None:
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                if signal.getsignal(number) not in (signal.SIG_IGN, None):
                    self._earlier.setdefault(number, signal.signal(number, self._receive))

    def stop_after_saving(self, path: StrPath) -> None:
        """Obey a signal that waited for the result to be written."""
        if self.pending:
            raise Interrupted(f"interrupted, after the finished result was saved to {path}", self.pending)

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """For work that can be dropped at any point."""
        self._at_once = True
        try:
            if self.pending:
                raise Interrupted("interrupted", self.pending)
            yield
        finally:
            self._at_once = False

    def _receive(self, number: int, _: Any) -> None:
        earlier, self.pending = self.pending, number
        if earlier or self._at_once:
            raise Interrupted("interrupted", number)
