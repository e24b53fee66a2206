"""How long jobs tell their callers how far they have come. The library itself prints nothing unless asked."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """How far a job has come.

    Args:
        stage: What it is doing, such as "reading" or "training".
        done: The work done in this stage.
        total: All the work of the stage, in the same unit, if that is known.
        detail: Text to show, such as "6.1M words/s, loss 2.31".
        is_note: Whether `detail` is a fact to keep on the screen, and no measure of work.
    """

    stage: str
    done: float
    total: float | None = None
    detail: str = ""
    is_note: bool = False


Report = Callable[[Progress], None]

_SECONDS_BETWEEN_LINES = 10


def silent(_: Progress) -> None:
    """The report that shows nothing."""


def reporter(progress: bool | Report) -> AbstractContextManager[Report]:
    """The report behind a `progress=` argument: True shows it on standard error, a function receives it."""
    if callable(progress):
        return nullcontext(progress)
    if not progress:
        return nullcontext(silent)
    return _progress_bars() if sys.stderr.isatty() else _log_lines()


@contextmanager
def _progress_bars() -> Iterator[Report]:
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}"),
        rich.BarColumn(bar_width=20),
        rich.TaskProgressColumn(),
        rich.TextColumn("{task.fields[detail]}", markup=False),
        rich.TimeRemainingColumn(),
    )
    with rich.Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),  # else what is printed for a file would go to the terminal
    ) as bars:

        def report(now: Progress) -> None:
            if now.is_note:
                bars.console.out(f"{now.stage}: {now.detail}", highlight=False)
            if bars.tasks and bars.tasks[0].description != now.stage:
                bars.remove_task(bars.task_ids[0])
            task = bars.task_ids[0] if bars.tasks else bars.add_task(now.stage, total=now.total, detail="")
            bars.update(task, completed=now.done, total=now.total, detail=now.detail)

        yield report


@contextmanager
def _log_lines() -> Iterator[Report]:
    """For a log file or a notebook: a line now and then, and one on how the job ended."""
    starts: dict[str, tuple[float, float]] = {}
    shown, last = time.monotonic(), Progress("", 0)
    notes: list[str] = []  # they wait for the next line, so that an early error stands alone

    def show(line: str) -> None:
        print(*notes, line, sep="\n", file=sys.stderr)
        notes.clear()

    def report(now: Progress) -> None:
        nonlocal shown, last
        if now.is_note:
            notes.append(f"{now.stage}: {now.detail}")
            return
        clock, last = time.monotonic(), now
        began, first = starts.setdefault(now.stage, (clock, now.done))
        if clock - shown < _SECONDS_BETWEEN_LINES:
            return
        shown, parts = clock, [now.detail]
        if now.total and now.done > first:
            left = (clock - began) * (now.total - now.done) / (now.done - first)
            parts = [f"{now.done / now.total:.0%}", now.detail, f"{left:.0f} s left"]
        show(f"{now.stage}: {', '.join(filter(None, parts))}")

    yield report
    if last.detail and last.done == last.total:
        show(f"{last.stage}: done, {last.detail}")
