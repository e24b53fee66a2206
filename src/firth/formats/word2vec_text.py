"""word2vec's text format, which is also fastText's .vec: a header, then a line for each row."""

from firth.formats import lines
from firth.formats.records import Embeddings
from firth.formats.rows import Header, Rows
from firth.formats.streams import Source, Target


def recognise(source: Source) -> bool:
    header = Header.of(source)
    return header is not None and lines.look_like_rows(lines.first_lines(source, header.length))


def read(source: Source) -> Embeddings:
    header, wanted = Header.required(source, bytes_per_value=2)
    # Two lines too many, to learn whether the file goes on.
    batches = lines.batched(source, header.length, wanted + 2 * (wanted == header.rows))
    rows = Rows(header.dim, wanted if source.size else 0, wanted, source.dtype)
    found = lines.read_rows(source, batches, rows)
    if len(found.keys) < wanted:
        raise header.cut_short(source, len(found.keys))
    if found.keys[wanted:] not in ([], ["<unk>"]):  # GloVe adds that row, and does not count it
        raise header.exceeded(source)
    return found


def write(embeddings: Embeddings, target: Target) -> None:
    keys = lines.checked_keys(embeddings, "word2vec-text", target.spaced_keys)
    target.stream.write(b"%d %d\n" % embeddings.matrix.shape)
    lines.write_rows(keys, embeddings.matrix, target)
