import math
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from firth import formats
from firth.cli.eval_log import LogFlags, eval_log
from firth.cli.inputs import Input
from firth.cli.output import JsonFlag, note, show, show_json
from firth.cli.queries import Limit, ModelPath
from firth.remote import is_address
from firth.vectors import Score, evaluate, evaluation, load, read_sets
from firth.vectors.search import Method
from firth.vectors.sets import EvaluationSet


def eval(
    model: ModelPath,
    /,
    *sets: Input,
    top: int = evaluation.TOP,
    pair_top: int | None = None,
    method: Method = "add",
    unseen: Annotated[bool, Parameter(negative="")] = False,
    limit: Limit = None,
    log: LogFlags | None = None,
    json: JsonFlag = False,
) -> None:
    """Score models on rated word pairs and on analogies, or on a held-out log.

    Args:
        sets: Files of word pairs or analogies, folders of them, or a log. Further models may come first.
        top: Ask and answer analogies among this many words, from the most frequent.
        pair_top: The same limit for word pairs.
        method: Answer analogies by 3CosAdd or 3CosMul.
        unseen: Also score the pairs whose words have vectors only through their n-grams.
    """
    is_log = log.log if log else _is_of_a_log(model)
    others = list(filter(_is_firth_file if is_log else _is_model, sets))  # a log can pass for vectors
    files = [path for path in sets if path not in others]
    if not files:
        raise ValueError(
            "give a file of word pairs or analogies after the model: firth eval MODEL SET... [--log]"
        )
    paths = list(dict.fromkeys((model, *others)))
    clash = len({path.name for path in paths}) < len(paths)
    models = {str(path) if clash else path.name: path for path in paths}
    if is_log:
        return eval_log(models, files, log or LogFlags(), json)
    tasks = _sets_in(files)
    results = {
        path: evaluate(load(path, limit), tasks, top=top, pair_top=pair_top, method=method, unseen=unseen)
        for path in paths
    }
    if json:
        scored = ((str(path), one) for path in results for one in results[path])
        return show_json([{"model": path} | asdict(one, dict_factory=_record) for path, one in scored])
    names = [{"model": name} if others else {} for name in models]
    tables = [
        [name | row for score in scores for row in _rows(score)]
        for name, scores in zip(names, results.values())
    ]
    show([row for rows in zip(*tables) for row in rows])  # each set has all its models together
    return note("Only covered pairs and questions are scored. Intervals are 95%.")


def _sets_in(files: list[Path]) -> list[EvaluationSet]:
    try:
        return read_sets(files)
    except ValueError as error:
        raise ValueError(f"{error}. If this is a held-out log, add --log") from None


def _is_of_a_log(path: Path) -> bool:
    """Whether the model was trained on one. Three columns of a log can pass for rated pairs."""
    with formats.fetched(path) as copy:
        network = formats.read(copy, network=True).network if formats.detect(copy) == "firth" else None
    return bool(network and network.settings.get("group"))


def _is_firth_file(path: Path) -> bool:
    with formats.fetched(path) as copy:
        return copy.is_file() and formats.detect(copy) == "firth"


def _is_model(path: Path) -> bool:
    if is_address(path):
        with formats.fetched(path) as copy:
            return _is_model(copy)
    if not path.is_file() or (format := formats.detect(path)) is None:
        return False
    if format not in ("glove", "word2vec-text"):
        return True
    # A set can pass for vectors in text, but for ones that are damaged, whose keys hold spaces or,
    # where its own keys are integers, whose first column is whole.
    try:
        with warnings.catch_warnings(action="ignore", category=formats.DuplicateKeyWarning):
            top = formats.read(path, limit=3)
    except ValueError:
        return False
    numbered = format == "glove" and all(str(key).isdecimal() for key in top.keys)
    if numbered and top.matrix.shape[1] == 2 and not (top.matrix[:, 0] % 1).any():
        return False
    return all(len(str(key).split()) == 1 for key in top.keys)


def _record(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return dict(fields, coverage=Score(**dict(fields)).coverage)


def _rows(score: Score) -> list[dict[str, Any]]:
    title = score.name if score.searched is None else f"{score.name} (top {score.searched:,})"
    return [
        {
            "set": title if part is score else f" {part.name}",
            "metric": part.metric,
            "score": None if math.isnan(part.score) else part.score,
            "interval": None if math.isnan(part.score) else f"{part.low:.2f} to {part.high:.2f}",
            "coverage": f"{100 * part.covered // part.total}% of {part.total}",
        }
        for part in (score, score.semantic, score.syntactic, *score.sections)
        if part
    ]
