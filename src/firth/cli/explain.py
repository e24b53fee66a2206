"""`firth explain`"""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from firth import formats
from firth.cli.output import note
from firth.cli.serving import Browser, Port, serve
from firth.files import replacing
from firth.web.lesson import lesson, standalone

_USUAL_PORT = 8958


def explain(
    *sentence: str,
    out: Annotated[Path | None, Parameter(name=["-o", "--out"])] = None,
    force: Annotated[bool, Parameter(negative=())] = False,
    port: Port = None,
    browser: Browser = True,
) -> None:
    """Learn how word2vec works, step by step, in the browser.

    Args:
        sentence: The sentence that the lesson works on. The default is "the cat sat on the mat".
        out: Write the lesson as one HTML file that needs no server.
        force: Replace the output even if it is another kind of file.
    """
    text = " ".join(sentence or ["the cat sat on the mat"])
    if out is None:
        return serve(lambda: lesson(text), port, _USUAL_PORT, browser)
    formats.require_output(out, "page", force=force)
    with replacing(out) as stream:
        stream.write(standalone(text).encode())
    return note(f"Wrote the lesson to {out}")
