import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from firth import counts, formats
from firth.cli.output import JsonFlag, show
from firth.counts import FactorizeSettings
from firth.files import require_writable
from firth.text import source_files
from firth.training.signals import Signals


def factorize(
    corpus: list[Path],
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    format: str | None = None,
    settings: Annotated[FactorizeSettings | None, Parameter(name="*", group="Settings")] = None,
    json: JsonFlag = False,
) -> None:
    """Make vectors from counts: co-occurrence, PPMI and SVD.

    Parameters
    ----------
    corpus
        Text files, tables or folders; - is standard input.
    output
        The file to write.
    format
        The output's format, as in `firth convert`. By default its suffix decides.
    """
    format = formats.format_for(output, format)
    require_writable(output, source_files(corpus))
    if formats.holds_model(output):
        raise ValueError(f"{output} is a full model, which vectors alone would replace; choose another path")
    began = time.perf_counter()
    vectors = counts.factorize(corpus, settings, progress=True)
    with Signals() as signals:
        signals.defer()
        vectors.save(output, format, progress=True)
        signals.stop_after_saving(output)
    seconds = round(time.perf_counter() - began, 2)
    show([{"path": str(output), "words": len(vectors), "dim": vectors.dim, "seconds": seconds}], json)
