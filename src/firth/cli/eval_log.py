"""`firth eval` on a held-out log."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from firth.cli.inputs import READ
from firth.cli.output import note, show, show_json
from firth.settings import TextSettings
from firth.vectors.checks import require_count

if TYPE_CHECKING:
    from firth.training.held_out import LogScore


@Parameter(name="*", group="A held-out log")
@dataclass(frozen=True, kw_only=True)
class LogFlags:
    log: Annotated[bool, Parameter(show_default=False)] = True
    """The files are a held-out log, or lines of ids. A model of a log, or any flag below, implies it."""
    column: str | None = None
    """The column of items. This and the next two default to those that the model was trained with."""
    group: str | None = None
    """The column that says whose each row is."""
    order: str | None = None
    """The column that puts a group's rows in order."""
    counts_from: Annotated[Path | None, READ] = None
    """The training log, for the baselines to count. Without it they count the held-out log's given items."""
    k: Annotated[int, Parameter(name=["-k", "--k"])] = 10
    """How many items to recommend for each group."""
    repeats: Annotated[bool, Parameter(negative="")] = False
    """Let the given items be recommended, and asked for, again."""
    questions: int = 10_000
    """Score at most this many groups, drawn at random."""


def eval_log(models: dict[str, Path], files: Sequence[Path], flags: LogFlags, json: bool) -> None:
    """Score the `models`, by name. The first says how the log is read."""
    from firth.text import read_corpus, read_sequences
    from firth.training import Model, held_out

    require_count("k", flags.k)
    require_count("questions", flags.questions)
    opened = {name: Model.load(path) for name, path in models.items()}
    first = next(iter(opened.values()))
    settings, tokenizer = _reading(first.settings, flags), first.embeddings.tokenizer
    groups = read_sequences(list(files), settings, tokenizer=tokenizer, known=first.embeddings.keys)
    questions = held_out.questions_of(groups, settings.keeps_order, flags.repeats)
    asked = held_out.answerable(questions, flags.questions)
    if flags.counts_from:
        counted = read_corpus(flags.counts_from, settings, tokenizer=tokenizer)
    else:
        counted = read_corpus([given for given, _ in questions], min_count=1, ordered=settings.keeps_order)
    recommenders = [(name, model.recommender) for name, model in opened.items()]
    recommenders += held_out.baselines(counted).items()
    scores = [held_out.score(name, each, asked, flags.k, flags.repeats) for name, each in recommenders]
    if json:
        show_json(list(map(asdict, scores)))
    else:
        show(list(map(_row, scores)))
    hidden = "the last item" if settings.keeps_order else "half of the items"
    note(f"{len(asked):,} groups, each with {hidden} hidden and {flags.k} recommended. Intervals are 95%.")
    if not flags.counts_from:
        note("The baselines saw only the held-out log. For a fair contest, add --counts-from TRAINING_LOG.")


def _reading(trained: TextSettings, flags: LogFlags) -> TextSettings:
    """A log is read as the model's was, where the flags do not say otherwise."""
    is_like_training = flags.group is None or trained.group is not None
    return TextSettings(
        column=flags.column or trained.column,
        group=flags.group or trained.group,
        order=flags.order or trained.order,
        ordered=trained.ordered if is_like_training and flags.order is None else None,
        encoding=trained.encoding,
        quoting=trained.quoting,
        unwrap=False,
        min_count=1,
    )


def _row(score: "LogScore") -> dict[str, Any]:
    return {
        "recommender": score.name,
        "hit rate": score.hit_rate,
        "interval": f"{score.low:.3f} to {score.high:.3f}",
        "NDCG": score.ndcg,
        "coverage": score.coverage,
        "catalogue": score.catalogue,
    }
