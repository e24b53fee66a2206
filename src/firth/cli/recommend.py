"""`firth recommend`"""

from typing import Annotated

from cyclopts import Parameter

from firth.cli.output import JsonFlag, note, show
from firth.cli.queries import Count, Labels, ModelPath, Words, labels_for, neighbour_rows
from firth.training import Model


def recommend(
    model: Annotated[ModelPath, Parameter(help="A full model, not vectors alone.")],
    /,
    *items: str,
    k: Count = 10,
    repeats: Annotated[bool, Parameter(negative="")] = False,
    among: Words = (),
    exclude: Words = (),
    labels: Labels = None,
    json: JsonFlag = False,
) -> None:
    """List the items that go best with some items.

    Args:
        items: What is in the basket, or what came before, the latest last. With none, list the most popular.
        repeats: Let the given items be recommended again.
        among: Recommend only these items.
        exclude: Never recommend these items.
    """
    recommender = Model.load(model).recommender
    names = labels_for(recommender.lexicon.words, labels)
    if unknown := [item for item in (*items, *among, *exclude) if not recommender.rows(item)]:
        note(f"firth: the model does not know {', '.join(map(repr, unknown)):.300}")
    if not recommender.rows(items):
        note("firth: with no known item to go by, these are the most popular")
    (found,) = recommender.recommend([items], k, repeats, among or None, exclude)
    show(neighbour_rows(found, "chance", names, heading="item"), json)
