"""`firth train`"""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Self

from cyclopts import Parameter

import firth
from firth.cli.info import history_rows
from firth.cli.inputs import READ
from firth.cli.output import JsonFlag, note, show
from firth.files import require_writable
from firth.formats import require_output
from firth.graphs import Walks, WalkSettings
from firth.progress import reporter
from firth.remote import local_copy, path_or_address
from firth.settings import Settings, TextSettings
from firth.text import source_files
from firth.training.checkpoint import checkpoint_path
from firth.training.options import Options

_RUN = Parameter(group="Run", negative=())
_FOR_WALKS_TOO = {"encoding", "threads", "stopwords", "ordered"}
_NOT_FOR_WALKS = {setting.name for setting in fields(TextSettings)} - _FOR_WALKS_TOO


class _Typed:
    """Remembers which flags were typed, since further training takes the others from the model."""

    typed: dict[str, Any]

    def __new__(cls, **typed: Any) -> Self:
        flags = super().__new__(cls)
        vars(flags)["typed"] = typed
        return flags


@dataclass(frozen=True, kw_only=True)
class SettingFlags(_Typed, Settings):
    """A flag for each setting."""


@dataclass(frozen=True, kw_only=True)
class RunFlags(_Typed, Options):
    """A flag for each option. These few are narrowed to what a command line can give."""

    output: Annotated[Path, Parameter(name=("--output", "-o"))] = field()
    freeze: bool = False
    """Keep the exact vectors of all the words of --from."""
    validation: Annotated[Path | None, READ] = None
    evaluate: Annotated[tuple[Path, ...], READ] = ()
    callback: Annotated[None, Parameter(parse=False)] = None
    progress: Annotated[bool, Parameter(parse=False)] = True


@dataclass(frozen=True, kw_only=True)
class WalkFlags(_Typed, WalkSettings):
    """A flag for each setting of walks."""


def train(
    *corpus: Annotated[str, Parameter(allow_leading_hyphen=False, required=True)],
    run: Annotated[RunFlags, _RUN, Parameter(name="*")],
    start: Annotated[Path | None, READ, _RUN, Parameter(name="--from")] = None,
    freeze_words: Annotated[Path | None, READ, _RUN] = None,
    settings: Annotated[SettingFlags | None, Parameter(name="*", group="Settings")] = None,
    graph: Annotated[bool, Parameter(group="Graph", negative=())] = False,
    walk: Annotated[WalkFlags | None, Parameter(name="*", group="Graph")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Train word2vec on text, a log or a graph, and save the model.

    Args:
        corpus: Text files, tables or folders, or their addresses; - is standard input.
        start: A model, or anyone's vectors, to go on from. Its settings hold unless you give others.
        freeze_words: Keep the exact vectors of the words in this file, one on each line.
        graph: The files are edge lists. Train on random walks, which give each node a vector.
    """
    arguments = run.typed | (settings.typed if settings else {})
    if freeze_words:
        for path in run.output, checkpoint_path(run.output):
            require_writable(path, [freeze_words])
        arguments["freeze"] = run.freeze or _words_in(freeze_words, start)
    sources: Any = list(map(path_or_address, corpus))
    if graph:
        sources = _walks(sources, walk or WalkFlags(), settings or SettingFlags(), run)
    elif walk and walk.typed:
        raise ValueError(f"--{next(iter(walk.typed)).replace('_', '-')} shapes walks, so add --graph")
    model = firth.train(sources, start=start, progress=True, **arguments)
    show(history_rows(model.history), as_json)
    note(f"saved {len(model.vectors):,} words × {model.settings.dim} to {run.output}")


def _walks(paths: list[Path], walk: WalkFlags, settings: SettingFlags, run: RunFlags) -> Walks:
    if run.cluster:
        raise ValueError("walks are made and trained on one machine, so --graph does not go with --cluster")
    for name, value in settings.typed.items():
        if name in _NOT_FOR_WALKS and (name, value) != ("min_count", 1):
            raise ValueError(
                f"--{name.replace('_', '-')} is for text and logs, not --graph: every node gets a vector, "
                "and an edge's nodes are the columns source and target, or else the first two"
            )
    for path in run.output, checkpoint_path(run.output):
        require_output(path, "firth", source_files(paths), force=run.force, model=True)
    common = {name: getattr(settings, name) for name in ("seed", "threads", "encoding")}
    with reporter(True) as report:
        return firth.walks(paths, report=report, **common, **walk.typed)


def _words_in(path: Path, start: Path | None) -> list[Any]:
    with local_copy(path) as file:
        words = [word for line in file.read_text("utf-8-sig").splitlines() if (word := line.strip())]
    return list(map(firth.load(start).lexicon.typed, words)) if start else words
