"""Keys on their way into and out of files."""

import codecs
import dataclasses
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from firth.compression import SUFFIXES, plain_suffix
from firth.formats.records import Embeddings
from firth.formats.streams import Source
from firth.text.numbering import as_keys

MAX_KEY = 1 << 16  # bytes, in the formats that mark a key's end with a separator
_KEYS_PER_STRAY = 100


class DuplicateKeyWarning(UserWarning):
    """A file repeats a key. Only its first row was kept."""


def plain_keys(keys: Sequence[Any]) -> list[Any]:
    """The keys as Python strings and integers, each of which must occur once."""
    plain = as_keys(keys, "key")
    _require_distinct(plain, "occurs twice")
    return plain


def string_keys(keys: Sequence[Any], format: str, forbidden: str) -> list[str]:
    """The keys for a format that holds only UTF-8 text, free of the characters in `forbidden`."""
    strings = plain_keys(keys)
    if int in set(map(type, strings)):
        strings = list(map(str, strings))
        _require_distinct(strings, f"is both a string and an integer, and {format} has only strings")
    unfit = re.compile(f"[{re.escape(forbidden)}\ud800-\udfff]")
    if unfit.search("".join(strings)):
        key = next(filter(unfit.search, strings))
        raise cannot_hold(format, key, f"it contains {unfit.findall(key)[0]!r}")
    return strings


def short_keys(keys: Sequence[Any], format: str, forbidden: str) -> list[str]:
    """As `string_keys`, for the formats whose readers must find the end of each key."""
    strings = string_keys(keys, format, forbidden)
    for key in strings if max(map(len, strings), default=0) > MAX_KEY // 4 else ():
        if len(key.encode()) > MAX_KEY:
            raise cannot_hold(format, key[:40] + "…", f"it is longer than {MAX_KEY:,} bytes")
    return strings


def key_array(keys: Sequence[Any], format: str, forbidden: str = "") -> list[str] | np.ndarray:
    """The keys for a typed column: int64 if all are integers that fit, else strings."""
    plain = plain_keys(keys)
    if set(map(type, plain)) == {int} and min(plain) >= -(2**63) and max(plain) < 2**63:
        return np.array(plain, np.int64)
    return string_keys(plain, format, forbidden)


def key_lines(keys: Sequence[Any], format: str) -> bytes:
    """The keys as a file of their own, one to a line."""
    strings = string_keys(keys, format, "\t\n\r")
    for key in strings:
        if not key.replace("\ufeff", "").strip():
            raise cannot_hold(format, key, "it would be a blank line")
    if strings and strings[0].startswith("\ufeff"):
        raise cannot_hold(format, strings[0], "it would be read as a byte order mark")
    return "".join(f"{key}\n" for key in strings).encode()


def beside(path: Path, ending: str) -> Path:
    """The second file of a pair: `a.keys.txt` beside `a.npy` or `a.npy.gz`."""
    stem = Path(path.stem).stem if path.suffix.lower() in SUFFIXES else path.stem
    return path.with_name(stem + ending)


def require_unshared(path: Path, key_file: Path, content: bytes) -> None:
    """`a.npy` and `a.npy.gz` share their `key_file`, so neither may change its `content` under the other."""
    for packing in ("", *SUFFIXES):
        other = beside(path, plain_suffix(path) + packing)
        if other != path and other.is_file() and key_file.is_file() and key_file.read_bytes() != content:
            raise ValueError(f"{key_file} holds the keys of {other}, which differ; choose another name")


def cannot_hold(format: str, key: Any, reason: str) -> ValueError:
    return ValueError(f"{format} cannot hold the key {key!r}, since {reason}; the format 'firth' can")


def _require_distinct(keys: list[Any], problem: str) -> None:
    if len(set(keys)) < len(keys):
        raise ValueError(f"the key {Counter(keys).most_common(1)[0][0]!r} {problem}")


def decode_keys(joined: bytes, end: bytes, source: Source, binary: bool = False) -> list[str]:
    """Keys that each close with `end`, as text.

    A stray byte is written as in `caf\\xc3`, unless so many keys have one that the encoding looks wrong.
    `binary` excuses one more, and any number of keys that stop inside a character, as C programs cut them.
    """
    try:
        return joined.decode(source.encoding).split(end.decode())[:-1]
    except UnicodeError:
        raw = joined.split(end)[:-1]
    valid = {row: _decodes(key, source.encoding) for row, key in enumerate(raw) if not key.isascii()}
    stray = [row for row in valid if not valid[row] and not _decodes(raw[row], source.encoding, binary)]
    if len(stray) > sum(valid.values()):
        problem = f"the key {raw[stray[0]][:40]!r} is not {source.encoding}"
        advice = "name the file's encoding with `firth convert --encoding`, or encoding="
        if len(stray) > len(raw) // _KEYS_PER_STRAY + binary:
            raise source.error(f"{problem}; {advice}", f"row {stray[0] + 1:,}")
        message = (
            f"{problem}, so the stray bytes of {len(stray):,} key(s) are escaped; to avoid that, {advice}"
        )
        warnings.warn(f"{source.path}: {message}", stacklevel=2)
    return [key.decode(source.encoding, "backslashreplace") for key in raw]


def _decodes(key: bytes, encoding: str, may_be_cut: bool = False) -> bool:
    try:
        codecs.getincrementaldecoder(encoding)().decode(key, final=not may_be_cut)
    except UnicodeError:
        return False
    return True


def without_duplicates(embeddings: Embeddings, path: Path) -> Embeddings:
    """Keep the first row of each key, as the most frequent, and warn of the others."""
    keys, counts = embeddings.keys, embeddings.counts
    if len(set(keys)) == len(keys):
        return embeddings
    firsts = dict(zip(reversed(keys), reversed(range(len(keys)))))
    kept = sorted(firsts.values())
    example = next(key for row, key in enumerate(keys) if firsts[key] != row)
    message = f"{len(keys) - len(kept):,} row(s) repeat an earlier key, such as {example!r}, and are left out"
    warnings.warn(f"{path}: {message}", DuplicateKeyWarning, stacklevel=3)
    return dataclasses.replace(
        embeddings,
        keys=[keys[row] for row in kept],
        matrix=embeddings.matrix[kept],
        counts=None if counts is None else counts[kept],
    )
