"""word2vec's binary format: a header, then for each row its key, a space and float32 values."""

import itertools
import re
from collections.abc import Iterator

import numpy as np

from firth import machine
from firth.formats.keys import MAX_KEY, decode_keys, short_keys
from firth.formats.records import Embeddings
from firth.formats.rows import Header, Rows
from firth.formats.streams import Source, Target, first_not_finite
from firth.text.parallel import ordered_map

# A float32 that is 0, or between 2⁻⁴¹ and 2³¹ in size. Its last byte holds its sign and most of its exponent.
_ORDINARY = rb"(?:...[\x2b-\x4e\xab-\xce]|\0\0\0[\0\x80])"
_PROSE = re.compile(rb"[ -~\s]{64,}")  # text that happens to start with two numbers
_AFTER_SPACE = 256  # bytes of a key that may follow its first space
_FEW_VALUES = 8  # fewer can look ordinary by chance, so a closing newline counts too
_CHECKED_VALUES = 32


def recognise(source: Source) -> bool:
    header = Header.of(source)
    return header is not None and not _PROSE.fullmatch(source.head, header.length)


def read(source: Source) -> Embeddings:
    header, wanted = Header.required(source, bytes_per_value=4)
    rows = Rows(header.dim, wanted if source.size else 0, wanted)

    def store(part: tuple[bytes, list[bytes], int, np.ndarray]) -> bytes:
        data, keys, first, block = part
        width = 4 * header.dim
        starts = np.cumsum(np.fromiter(map(len, keys), np.int64, len(keys)) + width) - width
        block[:] = _gather(data, starts, header.dim)
        if (bad := first_not_finite(block)) is not None:
            raise source.not_finite(keys[bad].strip(), f"row {first + bad + 1:,}")
        return b"\n".join([*keys, b""])

    parts = ((data, keys, rows.count, rows.claim(len(keys))) for data, keys in _scan(source, header, wanted))
    # A matrix that grows may move, so then each part is stored before the next is claimed.
    names = ordered_map(store, parts, machine.cpus() if source.size else 1)
    # word2vec.c closes each row with a newline, which shows here in the next key.
    joined = b"".join(names).replace(b" \n\n", b" \n").removeprefix(b"\n")
    words, matrix = decode_keys(joined, b" \n", source, binary=True), rows.finish()
    if "\ufffd" in joined.decode(source.encoding, "replace"):
        _require_aligned(words, matrix, source)
    return Embeddings(words, matrix)


def _scan(source: Source, header: Header, wanted: int) -> Iterator[tuple[bytes, list[bytes]]]:
    """Chunks that start at a row, each with the keys of its whole rows. A key keeps its closing space."""
    width = 4 * header.dim
    count, data = 0, b""
    for chunk in itertools.chain(filter(None, source.chunks(header.length)), [b""]):
        pattern = _row_pattern(header.dim, last=not chunk)
        data += chunk
        if keys := list(filter(None, pattern.findall(data)))[: wanted - count]:
            yield data, keys
            count, data = count + len(keys), data[sum(map(len, keys)) + width * len(keys) :]
        if count == wanted:
            if wanted < header.rows:
                return
            if data := data.strip():
                raise header.exceeded(source)
        if len(data) > MAX_KEY + width + _AFTER_SPACE + 2:
            raise source.error(f"no key ends within {MAX_KEY:,} bytes", f"row {count + 1:,}")
    if count < wanted:
        raise header.cut_short(source, count)


def _row_pattern(dim: int, last: bool) -> re.Pattern[bytes]:
    """A row, with its key as the group. Unless the data is the file's `last`, a row near its end waits.

    Gensim writes keys that hold spaces. Such a key goes on past its first space if the values there are
    noise, and those after a later space are not.
    """
    values = b"%b{%d}" % (_ORDINARY, min(dim, _CHECKED_VALUES))
    aligned = values if dim >= _FEW_VALUES else rb"%b|.{%d}\n" % (values, 4 * dim)
    more = rb"[^\x00-\x1f]{0,%d}? " % (_AFTER_SPACE - 1)
    # An atomic group, since Python before 3.11.5 misplaces the end of a possessive one.
    key = rb"[^ ]*+ (?>(?=%b)(?!%b)%b(?=%b)|)" % (more, aligned, more, values)
    # The second branch swallows an unfinished row, which the search would otherwise try at every byte.
    return re.compile(rb"(%b).{%d}(?=.{%d})|.+" % (key, 4 * dim, 0 if last else _AFTER_SPACE), re.DOTALL)


def _require_aligned(keys: list[str], matrix: np.ndarray, source: Source) -> None:
    """Noise in a row, and stray bytes in the next key, show a space that was missed."""
    for row, following in enumerate(keys[1:]):
        if "\\x" in following and not re.fullmatch(_ORDINARY + b"+", matrix[row].tobytes(), re.DOTALL):
            problem = f"the key that starts {keys[row][:40]!r} seems to hold a space, which hides its end"
            raise source.error(problem, f"row {row + 1:,}")


def _gather(data: bytes, starts: np.ndarray, dim: int) -> np.ndarray:
    """The vectors that begin at the bytes `starts`."""
    every = np.ndarray(len(data) - 4 * dim + 1, f"V{4 * dim}", data, strides=1)  # one at each byte
    return every[starts].view("<f4").reshape(-1, dim)


def write(embeddings: Embeddings, target: Target) -> None:
    keys = short_keys(embeddings.keys, "word2vec-binary", " \n")
    target.stream.write(b"%d %d\n" % embeddings.matrix.shape)
    for rows, block in target.placed_blocks(embeddings.matrix, keys):
        parts = [b"", b" ", b"", b"\n"] * len(block)
        parts[::4] = " ".join(keys[rows]).encode().split(b" ")
        parts[2::4] = block.view(f"V{4 * block.shape[1]}").ravel().tolist()
        target.stream.write(b"".join(parts))
