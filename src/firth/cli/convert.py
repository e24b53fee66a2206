from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from firth import formats
from firth.cli.inputs import Input
from firth.cli.output import JsonFlag, note, show
from firth.progress import reporter

OtherTable = Literal["output", "sum", "concatenation"]


def convert(
    source: Input,
    target: Path,
    /,
    *,
    format: str | None = None,
    limit: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    dtype: Literal["float32", "float16"] = "float32",
    table: Literal["input"] | OtherTable | None = None,
    source_format: str | None = None,
    encoding: str = "utf-8",
    force: Annotated[bool, Parameter(negative=())] = False,
    json: JsonFlag = False,
) -> None:
    """Convert vectors or a model to another format.

    Parameters
    ----------
    source
        Any vector or model file, compressed or not.
    target
        The file to write. The suffixes .gz, .bz2, .xz and .zst compress it.
    format
        firth, word2vec-binary, word2vec-text, glove, fasttext, parquet, numpy or projector. By default the
        target's suffix decides.
    limit
        Keep only this many rows from the top.
    dtype
        float16 halves a firth file, and keeps the vectors alone.
    table
        Write only this table of a model, as vectors. `input` is the usual word vectors.
    source_format
        The source's format, where its content could be read in two ways.
    encoding
        The encoding of the source's keys.
    force
        Replace the target even if it is another kind of file.
    """
    format = formats.format_for(target, format, dtype)
    whole = formats.can_hold_model(format) and table is None and limit is None and dtype == "float32"
    formats.require_output(target, format, [source], force=force, model=whole)
    with reporter(True) as report:
        read = partial(formats.read, source, format=source_format, encoding=encoding, progress=report)
        if table is None or table == "input":
            embeddings = read(limit=limit, network=whole)
        else:
            embeddings = _other_table(read(network=True), table).first(limit)
        formats.write(embeddings, target, format, dtype=dtype, force=force, progress=report)
    rows, dim = embeddings.matrix.shape
    holds = "model" if embeddings.network else "vectors"
    if json:
        show([{"path": str(target), "format": format, "holds": holds, "words": rows, "dim": dim}], json)
    else:  # the target may be standard output
        note(f"wrote {target}: {holds} of {rows:,} words × {dim}, as {format}")


def _other_table(model: formats.Embeddings, name: OtherTable) -> formats.Embeddings:
    from firth.training import Model

    if model.network is None:
        raise ValueError(f"--table {name} needs a full model, and the source holds vectors alone")
    return Model(model).table(name).to_embeddings()
