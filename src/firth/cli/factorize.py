import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from firth import counts, formats
from firth.cli.inputs import READ
from firth.cli.output import JsonFlag, show
from firth.counts import FactorizeSettings
from firth.text import source_files
from firth.training.signals import Signals


def factorize(
    corpus: Annotated[list[Path], READ],
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    format: str | None = None,
    force: Annotated[bool, Parameter(negative=())] = False,
    settings: Annotated[FactorizeSettings | None, Parameter(name="*", group="Settings")] = None,
    json: JsonFlag = False,
) -> None:
    """Make vectors from counts: co-occurrence, PPMI and SVD.

    Args:
        corpus: Text files, tables or folders; - is standard input.
        output: The file to write.
        format: The output's format, as in `firth convert`. By default its suffix decides.
        force: Replace the output even if it is another kind of file.
    """
    format = formats.format_for(output, format)
    formats.require_output(output, format, source_files(corpus), force=force)
    began = time.perf_counter()
    vectors = counts.factorize(corpus, settings, progress=True)
    with Signals() as signals:
        signals.defer()
        vectors.save(output, format, force=force, progress=True)
        signals.stop_after_saving(output)
    seconds = round(time.perf_counter() - began, 2)
    show([{"path": str(output), "words": len(vectors), "dim": vectors.dim, "seconds": seconds}], json)
