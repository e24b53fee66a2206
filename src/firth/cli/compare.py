from dataclasses import asdict, replace

from firth.cli.output import JsonFlag, show, show_json
from firth.cli.queries import Count, Labels, Limit, ModelPath, keys, labels_for
from firth.text.labels import labelled
from firth.vectors import alignment, load


def compare(
    first: ModelPath,
    second: ModelPath,
    /,
    *words: str,
    k: Count = 20,
    top: int = alignment.ANCHORS,
    limit: Limit = None,
    labels: Labels = None,
    json: JsonFlag = False,
) -> None:
    """Align two models, and list the words whose use differs most for their frequency.

    It cannot tell change from chance. `firth changes`, which takes the two corpora, can.

    Args:
        words: Report these words instead.
        top: Align on this many shared words, from the most frequent, and rank those.
    """
    before, after = load(first, limit), load(second, limit)
    changes = alignment.compare(before, after, k, top=top, words=keys(before, words) or None)
    if names := labels_for(dict.fromkeys([*before.words, *after.words]), labels):
        changes = [
            replace(
                change,
                word=labelled(change.word, names),
                first=tuple(labelled(key, names) for key in change.first),
                second=tuple(labelled(key, names) for key in change.second),
            )
            for change in changes
        ]
    if json:
        return show_json([asdict(change) for change in changes])
    rows = [
        {
            "word": change.word,
            "distance": change.distance,
            "near, in the first": ", ".join(map(str, change.first)),
            "near, in the second": ", ".join(map(str, change.second)),
            "score": change.score,
        }
        for change in changes
    ]
    return show(rows)
