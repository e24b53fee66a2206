"""Vectors at an address: which files to copy, so that they can be read as on a disk."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from firth.compression import plain_suffix
from firth.files import StrPath
from firth.formats.keys import beside
from firth.progress import Report, silent
from firth.remote import Address, local_copy, path_or_address

# What the readers of folders look at. A repository often holds far more, such as the same model for ONNX.
_READ_IN_A_FOLDER = re.compile(
    r"(data/)?part[^/]*\.parquet|(0_StaticEmbedding/)?(model\.safetensors|tokenizer\.json|config\.json)"
)


@contextmanager
def fetched(path: StrPath, report: Report = silent) -> Iterator[Path]:
    """A path as it is, or a temporary copy of the vectors at an address.

    Args:
        path: Anything that `read` takes.
        report: Is told the progress.
    """
    where = path_or_address(path)
    if not isinstance(where, Address):
        yield where
        return
    _, _, member = str(where).partition(".zip/")
    if member:
        where = Address(where.url.replace(f".zip/{member}", ".zip", 1))
    with local_copy(where, _READ_IN_A_FOLDER.fullmatch, report) as copy:
        if plain_suffix(copy) == ".npy":
            keys = Address(re.sub(r"(?i)\.npy(\.\w+)?(?=$|[?#])", ".keys.txt", where.url, count=1))
            with local_copy(keys) as key_copy:
                key_copy.replace(beside(copy, ".keys.txt"))
        yield copy / member
