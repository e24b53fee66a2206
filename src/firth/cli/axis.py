from firth.cli.output import JsonFlag, show
from firth.cli.queries import Count, Limit, ModelPath, Words, keys, neighbour_rows
from firth.vectors import load
from firth.vectors.checks import require_count


def axis(
    model: ModelPath,
    /,
    *words: str,
    positive: Words,
    negative: Words,
    k: Count = 10,
    limit: Limit = None,
    json: JsonFlag = False,
) -> None:
    """Place words between two lists of words.

    Args:
        words: The words to place. Without them, the k at each end of the axis are listed.
        positive: The words at one end, such as she her woman.
        negative: The words at the other, such as he his man.
    """
    require_count("k", k)
    vectors = load(model, limit)
    placed = vectors.axis(keys(vectors, positive), keys(vectors, negative), keys(vectors, words) or None)
    if not words:
        del placed[k:-k]
    show(neighbour_rows(placed), json)
