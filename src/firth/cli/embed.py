import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

import numpy as np
from cyclopts import Parameter

from firth.cli.inputs import READ
from firth.cli.output import JsonFlag, note
from firth.cli.queries import Limit, ModelPath
from firth.compression import compressing, plain_suffix
from firth.files import replacing
from firth.formats import require_output
from firth.progress import reporter
from firth.settings import TextSettings
from firth.text import source_files, text_batches
from firth.vectors import load
from firth.vectors.exporting import WRITERS
from firth.vectors.texts import Empty, Weights, describe_empty, look_up_tokens

_ROWS = 4096  # written at a time


def embed(
    model: ModelPath,
    texts: Annotated[Path, READ, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    output: Annotated[Path | None, Parameter(name=["-o", "--output"])] = None,
    weights: Weights = "mean",
    empty: Empty = "warn",
    lowercase: bool | None = None,
    column: str | None = None,
    encoding: str = "utf-8",
    quoting: bool | None = None,
    limit: Limit = None,
    force: Annotated[bool, Parameter(negative=())] = False,
    json: JsonFlag = False,
) -> None:
    """Give one vector for each line or row of a file.

    Args:
        texts: Text, JSON Lines, CSV or Parquet; `-` is standard input.
        output: A .npy, .parquet, .tsv, .csv, .txt, .json or .jsonl file. Without it, vectors are printed.
        weights: The plain mean, or SIF, which scales each word down by its frequency.
        empty: A text with no known word gets zeros and a note, is an error, or just gets zeros.
        lowercase: Put texts in lower case. By default, as the model's corpus was.
        column: The column that holds the text in JSON Lines, CSV or Parquet files.
        encoding: The encoding of the texts, or `auto` to guess each file's.
        quoting: Whether quotation marks enclose the fields of a CSV or TSV file, or are part of its texts.
        force: Replace the output even if it is another kind of file.
    """
    output = None if output == Path("-") else output
    settings = TextSettings(column=column, encoding=encoding, quoting=quoting)
    inputs = [model, *source_files(texts)]
    write = WRITERS[_format(output, json)]
    if output:
        require_output(output, "matrix", inputs, force=force)
    vectors = load(model, limit)
    total: Counter[str] = Counter()
    first_empty: list[int] = []  # counted from 1

    def blocks() -> Iterator[np.ndarray]:
        for batch in text_batches(texts, settings, report=report):
            tokens = look_up_tokens(vectors, batch, lowercase=lowercase)
            matrix, known = tokens.means(weights)
            rows = np.flatnonzero(known == 0) + total["texts"] + 1
            if empty == "error" and len(rows):
                raise ValueError(f"{texts}: no known word in row {rows[0]}")
            first_empty.extend(rows[:5])
            total.update(texts=len(batch), empty=len(rows), tokens=len(tokens.encoded.ids), known=known.sum())
            yield from np.split(matrix, range(_ROWS, len(batch), _ROWS))

    with reporter(output is not None or not sys.stdout.isatty()) as report, _opened(output) as stream:
        write(blocks(), vectors.dim, stream)
    note("{texts:,} texts; {known:,} of their {tokens:,} tokens are known".format_map(total))
    if first_empty and empty == "warn":
        note(describe_empty(total["empty"], total["texts"], first_empty, "row") + "; their vectors are zeros")


def _format(output: Path | None, json: bool) -> str:
    suffix = (plain_suffix(output) if output else "") or (".json" if json else ".tsv")
    if suffix not in WRITERS:
        raise ValueError(f"{output}: the name must end in one of {', '.join(WRITERS)}")
    if json and not suffix.startswith(".json"):
        raise ValueError(f"{output}: --json writes JSON, so the name must end in .json or .jsonl")
    if output and suffix in (".npy", ".parquet") and output.suffix.lower() != suffix:
        raise ValueError(f"{output}: only text can be compressed; end the name in {suffix}")
    return suffix


@contextmanager
def _opened(output: Path | None) -> Iterator[BinaryIO]:
    if output is None:
        yield sys.stdout.buffer
        return
    with replacing(output) as file, compressing(file, output) as stream:
        yield stream
