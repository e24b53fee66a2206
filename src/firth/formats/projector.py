"""The TensorBoard projector's pair of files: the vectors as TSV, and their labels beside them."""

from pathlib import Path

from firth import machine
from firth.formats import decimals
from firth.formats.keys import beside
from firth.formats.records import Embeddings
from firth.formats.streams import Target
from firth.text.parallel import ordered_map


def key_file(path: Path) -> Path:
    return beside(path, ".metadata.tsv")  # a single column has no header


def write(embeddings: Embeddings, target: Target) -> None:
    blocks = target.blocks(embeddings.matrix, embeddings.keys)
    for rows in ordered_map(lambda block: decimals.format_rows(block, b"\t"), blocks, machine.cpus()):
        target.stream.write(b"\n".join(rows) + b"\n")
