from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from firth.cli.output import JsonFlag, show, show_json
from firth.cli.queries import Limit, ModelPath, Words, keys
from firth.vectors import associations, load


def association(
    model: ModelPath,
    /,
    *,
    x: Annotated[Words, Parameter(name="-x")],
    y: Annotated[Words, Parameter(name="-y")],
    a: Annotated[Words, Parameter(name="-a")],
    b: Annotated[Words, Parameter(name="-b")],
    limit: Limit = None,
    json: JsonFlag = False,
) -> None:
    """Test whether X goes with A, and Y with B, more than the other way round (WEAT).

    Args:
        x: The first targets, such as rose tulip daisy.
        y: The second targets, such as ant flea moth.
        a: The first attributes, such as love peace.
        b: The second attributes, such as hatred filth.
    """
    vectors = load(model, limit)
    lists = [keys(vectors, words) for words in (x, y, a, b)]
    found = associations.association(vectors, lists[:2], lists[2:])
    if json:
        return show_json(asdict(found))
    return show([{"effect size": found.effect_size, "p": f"{found.p:.2g}", "partitions": found.partitions}])
