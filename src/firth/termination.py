"""A request to end the process, as an exception, so that unfinished files are deleted on the way out."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminated(KeyboardInterrupt):
    """The process was told to end, or its terminal closed."""

    def __init__(self, number: int) -> None:
        super().__init__("terminated")
        self.signal = number


@contextmanager
def as_exception() -> Iterator[None]:
    """Have SIGTERM and SIGHUP act as Ctrl-C does, unless the program handles or ignores them itself."""
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [number for number in _SIGNALS if on_main_thread and signal.getsignal(number) == signal.SIG_DFL]
    received: list[int] = []

    def receive(number: int, _: Any) -> None:
        received.append(number)
        raise Terminated(number)

    for number in numbers:
        signal.signal(number, receive)
    try:
        yield
    except KeyboardInterrupt as error:
        if received and type(error) is KeyboardInterrupt:  # a library has dropped the signal's own exception
            raise Terminated(received[0]) from None
        raise
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
