from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from firth import findings
from firth.cli.inputs import Input
from firth.cli.output import JsonFlag, note, show
from firth.cli.queries import Words
from firth.cli.train import SettingFlags
from firth.findings.change import AT_LEAST, FDR
from firth.findings.pool import Unit


def changes(
    first: Input,
    second: Input,
    /,
    *,
    words: Words = (),
    fdr: float = FDR,
    unit: Unit | None = None,
    at_least: int = AT_LEAST,
    every: Annotated[bool, Parameter(name="--all", negative="")] = False,
    settings: Annotated[SettingFlags | None, Parameter(name="*", group="Settings")] = None,
    json: JsonFlag = False,
) -> None:
    """List the words that two corpora use more differently than chance would explain.

    Args:
        first: A text file, a table or a folder.
        second: The corpus to compare it with.
        words: Test only these words, and list them all.
        fdr: The false discovery rate: the share of the significant words that may be so by chance.
        unit: What is dealt at random. By default files if both corpora have several.
        at_least: Test the words that occur this often in each corpus.
        every: List the words that are not significant too.
    """
    typed = settings.typed if settings else {}
    found = findings.changes(
        first, second, words=words or None, fdr=fdr, unit=unit, at_least=at_least, progress=True, **typed
    )
    listed = [change for change in found if change.significant or every or words]
    show([asdict(change) if json else _row(change) for change in listed], json)
    significant = sum(change.significant for change in found)
    note(
        f"{significant:,} of {len(found):,} words are significant at a false discovery rate of {fdr:g}, "
        f"against {found.unit}s dealt at random"
    )


def _row(change: findings.WordChange) -> dict[str, object]:
    return {
        "word": change.word,
        "first": change.counts[0],
        "second": change.counts[1],
        "distance": change.distance,
        "chance": change.chance,
        "p": f"{change.p:.2g}",
        "significant": "yes" if change.significant else "no",
        "near, in the first": ", ".join(map(str, change.first)),
        "near, in the second": ", ".join(map(str, change.second)),
    }
