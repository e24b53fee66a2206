"""Arguments that name something to read, on this machine or at an address."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, get_origin

from cyclopts import Parameter, Token

from firth.remote import path_or_address


def _places(hint: Any, tokens: Sequence[Token]) -> Any:
    places = [path_or_address(token.value) for token in tokens]
    return many(places) if (many := get_origin(hint)) in (list, tuple) else places[0]


# An address becomes an `Address`, which prints without its secrets. `Path` would also merge its slashes.
READ = Parameter(converter=_places)
Input = Annotated[Path, READ]
