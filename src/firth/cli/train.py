"""`firth train`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from cyclopts import Parameter

import firth
from firth.cli.info import history_rows
from firth.cli.output import JsonFlag, note, show
from firth.files import require_writable
from firth.settings import Settings

_RUN = Parameter(group="Run", negative=())


@dataclass(frozen=True, kw_only=True)
class Flags(Settings):
    def __new__(cls, **given: Any) -> Self:
        """Further training takes the model's settings, so it must know which were typed."""
        flags = super().__new__(cls)
        vars(flags)["given"] = given
        return flags


def train(
    *corpus: Annotated[str, Parameter(allow_leading_hyphen=False, required=True)],
    output: Annotated[Path, Parameter(name=("--output", "-o"))],
    flags: Annotated[Flags | None, Parameter(name="*", group="Settings")] = None,
    start: Annotated[Path | None, _RUN, Parameter(name="--from")] = None,
    freeze: Annotated[bool, _RUN] = False,
    freeze_words: Annotated[Path | None, _RUN] = None,
    force: Annotated[bool, _RUN] = False,
    resume: Annotated[bool, _RUN] = False,
    checkpoint_every: Annotated[float | None, _RUN] = None,
    validation: Annotated[Path | None, _RUN] = None,
    patience: Annotated[int | None, _RUN] = None,
    evaluate: Annotated[list[Path] | None, _RUN] = None,
    cluster: Annotated[str | None, _RUN] = None,
    workers: Annotated[int | None, _RUN] = None,
    as_json: JsonFlag = False,
) -> None:
    """Train word2vec on text and save the model.

    Args:
        corpus: Text files, tables or folders; - is standard input. A cluster also takes URIs.
        output: Where to save the model. Checkpoints go beside it.
        start: A model, or anyone's vectors, to go on from. Its settings hold unless you give others.
        freeze: Keep the exact vectors of all the words of --from.
        freeze_words: Keep the exact vectors of the words in this file, one on each line.
        force: Replace the output even if it is another kind of file.
        resume: Go on from the last checkpoint.
        checkpoint_every: Seconds between checkpoints. The default keeps saving to 2% of the time.
        validation: Held-out text, whose loss is recorded after each epoch.
        patience: Stop after this many epochs without a lower validation loss, and keep the best.
        evaluate: A word-pair or analogy file, or a folder of them, to score after each epoch.
        cluster: Train on Ray: local starts it here, auto finds a running one, or give its head's HOST:PORT.
        workers: Workers of the cluster. The default is one for each machine or GPU, or two on a local one.
    """
    from firth.training.checkpoint import checkpoint_path
    from firth.training.cluster import is_uri

    if freeze_words:
        for path in output, checkpoint_path(output):
            require_writable(path, [freeze_words])
    model = firth.train(
        [name if cluster and is_uri(name) else Path(name) for name in corpus],
        start=start,
        output=output,
        freeze=freeze or (_words_in(freeze_words, start) if freeze_words else False),
        force=force,
        resume=resume,
        checkpoint_every=checkpoint_every,
        validation=validation,
        patience=patience,
        evaluate=evaluate or (),
        cluster=cluster,
        workers=workers,
        progress=True,
        **(vars(flags)["given"] if flags else {}),
    )
    show(history_rows(model.history), as_json)
    note(f"saved {len(model.vectors):,} words × {model.settings.dim} to {output}")


def _words_in(path: Path, start: Path | None) -> list[Any]:
    words = [word for line in path.read_text("utf-8-sig").splitlines() if (word := line.strip())]
    return list(map(firth.load(start).lexicon.typed, words)) if start else words
