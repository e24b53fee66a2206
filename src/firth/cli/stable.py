from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from firth.cli.inputs import Input
from firth.cli.output import JsonFlag, show
from firth.cli.queries import Count
from firth.cli.train import SettingFlags
from firth.findings import stable_neighbours
from firth.findings.pool import Unit


def stable(
    corpus: Input,
    /,
    *words: Annotated[str, Parameter(required=True)],
    k: Count = 10,
    runs: int | None = None,
    unit: Unit | None = None,
    settings: Annotated[SettingFlags | None, Parameter(name="*", group="Settings")] = None,
    json: JsonFlag = False,
) -> None:
    """Show how often each neighbour of some words recurs when the corpus is resampled.

    Args:
        corpus: A text file, a table or a folder.
        words: The words whose neighbours to count.
        runs: How many models to train. By default 20, and down to 5 for a large corpus.
        unit: What is drawn, with replacement. By default files if there are several.
    """
    typed = settings.typed if settings else {}
    found = stable_neighbours(corpus, words, k, runs=runs, unit=unit, progress=True, **typed)
    show([{"of": word} | asdict(neighbour) for word, near in found.items() for neighbour in near[:k]], json)
