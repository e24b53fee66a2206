"""Arguments that name something to read, on this machine or at an address."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, get_origin

from cyclopts import Parameter, Token

from firth.remote import path_or_address


def _places(hint: Any, tokens: Sequence[Token]) -> Any:
    places = [path_or_address(token.value) for token in tokens]
    return many(places) if (many := get_origin(hint)) in (list, tuple) else places[0]


class _Reading(Parameter):
    def __get_pydantic_core_schema__(self, *_: Any) -> dict[str, str]:
        """Where Pydantic is loaded, Cyclopts has it check each value, and it would refuse an `Address`."""
        return {"type": "any"}


# An address becomes an `Address`, which prints without its secrets. `Path` would also merge its slashes.
READ = _Reading(converter=_places)
Input = Annotated[Path, READ]
