"""The command line. Each command is one module, imported only when it runs."""

import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from firth import termination
from firth.cli.output import note
from firth.remote import without_secrets

COMMANDS: dict[str, str] = {
    "convert": "Convert vectors or a model to another format.",
    "download": "Fetch public vectors, a corpus or evaluation sets.",
    "factorize": "Make vectors from counts: co-occurrence, PPMI and SVD.",
    "train": "Train word2vec on text and save the model.",
    "info": "Show what a model or vector file holds.",
    "demo": "Train on the installed Python code's own prose, and show some neighbours.",
    "similar": "List the nearest words to a word.",
    "index": "Build an index for quick, approximate search.",
    "analogy": "A is to B as C is to what?",
    "recommend": "List the items that go best with some items.",
    "embed": "Give one vector for each text of a file.",
    "eval": "Score models on rated word pairs and on analogies, or on a held-out log.",
    "senses": "Group a word's neighbours by sense.",
    "compare": "List the words whose use differs most between two models.",
    "changes": "Find the words whose use differs significantly between two corpora.",
    "stable": "Show how often a word's neighbours recur when the corpus is resampled.",
    "axis": "Place words between two lists of words.",
    "association": "Test an association between lists of words (WEAT).",
    "explore": "Explore a model in the browser.",
    "explain": "Learn how word2vec works, step by step, in the browser.",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command. A user's mistake is one line on standard error and a non-zero status."""
    with _reopened("stderr", _Lossy):
        return _run(arguments)


def _run(arguments: Sequence[str] | None) -> int:
    app = App(
        name="firth",
        help="Word embeddings from raw text.",
        default_parameter=Parameter(negative_iterable=()),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for name, summary in COMMANDS.items():
        app.command(f"firth.cli.{name}:{name}", name=name, help=summary)
    try:
        with termination.as_exception(), warnings.catch_warnings(), _reopened("stdout", io.FileIO):
            warnings.showwarning = lambda message, *_, **__: _say(str(message))
            app(arguments, exit_on_error=False, print_error=False)
    except BrokenPipeError:
        return 141
    except CycloptsError as error:
        return _fail(str(error), 2)
    except KeyError as error:
        return _fail(str(error.args[0]), 1)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except ValueError as error:
        return _fail(str(error), 1)
    except MemoryError as error:
        return _fail(f"out of memory. {error}", 1)
    except KeyboardInterrupt as error:
        return _fail(str(error) or "interrupted", 128 + getattr(error, "signal", signal.SIGINT))
    return 0


class _Lossy(io.FileIO):
    """For progress and notes: a closed pipe or a full log must not cost a model."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


@contextmanager
def _reopened(name: str, kind: type[io.FileIO]) -> Iterator[None]:
    """A standard stream in a buffer of our own, so that a failed write is dealt with here, and only once.

    Python's own would fail again as it exits or, under PYTHONUNBUFFERED, lose the end of a write in silence.
    A pipe or a file gets UTF-8, since the system's code page may lack a key's letters.
    """
    given = getattr(sys, name)
    if given is not getattr(sys, f"__{name}__") or (given and given.isatty()):
        yield
        return
    file = kind(given.fileno(), "w", closefd=False) if given else kind(os.devnull, "w")
    errors = given.errors if given else "replace"
    with (
        io.TextIOWrapper(io.BufferedWriter(file), "utf-8", errors, line_buffering=True) as stream,
        (redirect_stdout if name == "stdout" else redirect_stderr)(stream),
    ):
        yield


def _fail(message: str, status: int) -> int:
    _say(message)
    return status


def _say(message: str) -> None:
    note(f"firth: {without_secrets(' '.join(message.splitlines()))}")
