"""A page as one document, which holds its own styles and scripts. So no server needs a route to files."""

import base64
import dataclasses
import hashlib
import json
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

import numpy as np

_STATIC = files("firth.web") / "static"
_DECIMALS = 6


def page(name: str, data: Any) -> str:
    """The page in the folder `name`, with `data` for its scripts.

    Modules import one another by names such as `shared/dom.js`, which an import map turns into their text.
    """
    imports = {path: _module_url(path, source) for path, source in _sources(name, ".js")}
    scripts = {"importmap": to_json({"imports": imports}), "application/json": to_json(data)}
    style = "\n".join(source for _, source in _sources(name, ".css"))
    # Modules inherit the nonce. It depends on the data, so no word in the data can hold it.
    nonce = hashlib.sha256(repr(scripts).encode()).hexdigest()[:32]
    policy = (
        f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    scripts["module"] = f'import "{name}/main.js";'
    head = [
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">',
        f'<style nonce="{nonce}">{style}</style>',
        *(f'<script type="{kind}" nonce="{nonce}">{text}</script>' for kind, text in scripts.items()),
    ]
    frame = (_STATIC / "shared" / "frame.html").read_text("utf-8")
    return frame.format(
        name=name, head="\n".join(head), body="".join(s for _, s in _sources(name, "body.html"))
    )


def to_json(value: Any) -> str:
    """JSON in ASCII, which can stand inside a script element."""
    return json.dumps(value, default=plain, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")


def plain(value: Any) -> Any:
    """A dataclass or an array as what JSON can hold."""
    if dataclasses.is_dataclass(value):
        return vars(value)
    array = np.asarray(value)
    return (array.astype(np.float64).round(_DECIMALS) if array.dtype.kind == "f" else array).tolist()


def _sources(name: str, ending: str) -> Iterator[tuple[str, str]]:
    for folder in "shared", name:
        for file in sorted((_STATIC / folder).iterdir(), key=lambda file: file.name):
            if file.name.endswith(ending):
                yield f"{folder}/{file.name}", file.read_text("utf-8")


def _module_url(path: str, source: str) -> str:
    named = f"{source}\n//# sourceURL={path}"
    return "data:text/javascript;charset=utf-8;base64," + base64.b64encode(named.encode()).decode()
