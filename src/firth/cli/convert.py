from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from cyclopts import Parameter, validators

from firth import formats, machine
from firth.cli.inputs import Input
from firth.cli.output import JsonFlag, note, show
from firth.progress import reporter
from firth.vectors import shrinking

OtherTable = Literal["output", "sum", "concatenation"]
Count = Annotated[int | None, Parameter(validator=validators.Number(gte=1))]


def convert(
    source: Input,
    target: Path,
    /,
    *,
    format: str | None = None,
    limit: Count = None,
    words: Count = None,
    dim: Count = None,
    ngrams: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    dtype: Literal["float32", "float16", "int8"] = "float32",
    table: Literal["input"] | OtherTable | None = None,
    source_format: str | None = None,
    encoding: str = "utf-8",
    force: Annotated[bool, Parameter(negative=())] = False,
    json: JsonFlag = False,
) -> None:
    """Convert vectors or a model to another format, or make them smaller.

    Parameters
    ----------
    source
        Any vector or model file, compressed or not.
    target
        The file to write. The suffixes .gz, .bz2, .xz and .zst compress it.
    format
        firth, word2vec-binary, word2vec-text, glove, fasttext, parquet, numpy, projector, or model2vec for a
        folder that sentence-transformers reads too. By default the target's suffix decides.
    limit
        Read only this many rows from the top.
    words
        Keep this many of the most frequent words and, without --ngrams, as many n-grams as they have.
    dim
        Keep this many dimensions.
    ngrams
        Keep this many n-grams, those that matter most. 0 keeps none.
    dtype
        float16 halves a firth file, and int8 quarters it. Both keep the vectors alone.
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
    shrinks = dtype == "int8" or (words, dim, ngrams) != (None, None, None)
    unchanged = not shrinks and table is None and limit is None and dtype == "float32"
    whole = unchanged and formats.can_hold_model(format)
    limit = limit or (words and shrinking.rows_needed(words))
    formats.require_output(target, format, [source], force=force, model=whole)
    with reporter(True) as report:
        read = partial(formats.read, source, format=source_format, encoding=encoding, progress=report)
        if table is None or table == "input":
            embeddings = read(limit=limit, network=whole, spill=shrinks)
        else:
            embeddings = _other_table(read(network=True), table).first(limit)
        original = embeddings.matrix[:words]
        if shrinks:
            embeddings = shrinking.shrink(embeddings, np.arange(len(original)), dim, ngrams)
        formats.write(embeddings, target, format, dtype=dtype, force=force, progress=report)
    rows, dim = embeddings.matrix.shape
    holds = "model" if embeddings.network else "vectors"
    facts = {"path": str(target), "format": format, "holds": holds, "words": rows, "dim": dim}
    if shrinks:
        facts |= {
            "ngrams": len(embeddings.ngrams.ids)
            if embeddings.ngrams and formats.can_hold_model(format)
            else 0,
            "source_bytes": _size(source),
            "bytes": _size(target),
            "neighbours_kept": shrinking.neighbours_kept(original, embeddings.matrix, dtype),
        }
    if json:
        show([facts], json)
    else:
        _tell(facts)


def _size(path: Input) -> int | None:
    """Unknown for a pipe, a folder or an address."""
    return path.stat().st_size if isinstance(path, Path) and path.is_file() else None


def _tell(facts: dict[str, Any]) -> None:
    """On standard error, since the target may be standard output."""
    ngrams = f" and {facts['ngrams']:,} n-grams" if facts.get("ngrams") else ""
    note("wrote {path}: {holds} of {words:,} words × {dim}{0}, as {format}".format(ngrams, **facts))
    if size := facts.get("bytes"):
        before = f", from {machine.show_size(facts['source_bytes'])}" if facts["source_bytes"] else ""
        note(f"size: {machine.show_size(size)}{before}")
    if (kept := facts.get("neighbours_kept")) is not None:
        note(f"neighbours kept: {kept:.1%} of the {shrinking.NEIGHBOURS} nearest, among the words written")


def _other_table(model: formats.Embeddings, name: OtherTable) -> formats.Embeddings:
    from firth.training import Model

    if model.network is None:
        raise ValueError(f"--table {name} needs a full model, and the source holds vectors alone")
    return Model(model).table(name).to_embeddings()
