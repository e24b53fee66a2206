"""Many separate texts as ids, for embedding them. Nothing here loads Numba."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from firth import machine
from firth.progress import Report, silent
from firth.settings import TextSettings
from firth.text import chunks
from firth.text.numbering import END, Numbering, sentences_of
from firth.text.parallel import ordered_map
from firth.text.phrasebook import Key, Phrasebook
from firth.text.phrases import Joiner
from firth.text.ragged import Ragged, offsets_of
from firth.text.sources import Source, SourceReader, as_tokens
from firth.text.tokenizer import Tokenizer, lines_of

_WORTH_BULK = 200_000  # characters: below this, importing and calling Arrow takes longer than the work
_BATCH_ROWS, _BATCH_SIZE = 1 << 16, 1 << 24


@dataclass(frozen=True, eq=False)
class Encoded:
    """Text t is `ids[offsets[t]:offsets[t + 1]]`, as places in `words`."""

    words: list[Key]  # each distinct token once, whether or not a model knows it
    ids: np.ndarray  # int32
    offsets: np.ndarray  # (texts + 1,) int64


def encode(texts: Sequence[Any], tokenizer: Tokenizer) -> Encoded:
    """The tokens of each text, as ids.

    Args:
        texts: Texts or token lists. A missing one (None, NaN) is empty.
        tokenizer: Splits the texts, and joins the phrases in both.
    """
    rows = [text if isinstance(text, str) else as_tokens(text) or "" for text in texts]
    if sum(map(len, rows)) < _WORTH_BULK:
        return number_tokens(tokenizer(row) if isinstance(row, str) else tokenizer.join(row) for row in rows)
    if not tokenizer.phrases and tokenizer.kind != "function":
        return _split(rows, tokenizer)
    lines = [lines_of(row) if isinstance(row, str) else [row] for row in rows]
    encoded = _split(list(itertools.chain.from_iterable(lines)), tokenizer)
    for book in tokenizer.phrases:
        encoded = _join(encoded, book)
    return _regrouped(encoded, lines)


def _regrouped(encoded: Encoded, groups: list[list[Any]]) -> Encoded:
    """The rows of each group as one text."""
    sizes = np.fromiter(map(len, groups), np.int64, len(groups))
    return Encoded(encoded.words, encoded.ids, encoded.offsets[offsets_of(sizes)])


def number_tokens(sentences: Iterable[Any]) -> Encoded:
    """The `sentences`, which are lists of tokens, as ids in order of first appearance."""
    numbering, offsets = Numbering(), [0]

    def tokens() -> Iterator[list[Any]]:
        for sentence in sentences:
            offsets.append(offsets[-1] + len(sentence))
            yield sentence

    ids = np.concatenate([numbering.number(chunk.pieces) for chunk in chunks.token_chunks(tokens())])
    return Encoded(numbering.words(), ids, np.array(offsets))


def _split(rows: list[Any], tokenizer: Tokenizer) -> Encoded:
    """The tokens before phrases are joined. A huge text is read in parts, as it is in training."""
    if max(map(len, rows)) <= chunks.CHARACTERS:
        return _split_parts(rows, tokenizer)
    parts = [list(chunks.text_chunks([row], tokenizer)) if isinstance(row, str) else [row] for row in rows]
    return _regrouped(_split_parts(list(itertools.chain.from_iterable(parts)), tokenizer), parts)


def _split_parts(rows: list[Any], tokenizer: Tokenizer) -> Encoded:
    if tokenizer.kind != "function" and all(map(isinstance, rows, itertools.repeat(str))):
        with suppress(UnicodeEncodeError):  # Arrow cannot hold half a surrogate pair
            return _split_in_bulk(rows, tokenizer)
    return number_tokens(tokenizer.split(row) if isinstance(row, str) else row for row in rows)


def _split_in_bulk(texts: list[str], tokenizer: Tokenizer) -> Encoded:
    """Arrow finds the distinct pieces between white space, so that the tokeniser sees each only once."""
    import pyarrow as pa
    from pyarrow import compute

    def split(part: Any) -> tuple[Any, np.ndarray]:
        pieces = compute.ascii_split_whitespace(part)
        return pieces.flatten().dictionary_encode(), np.diff(pieces.offsets)

    threads = machine.cpus()
    parts = (pa.array(batch, pa.large_string()) for batch in chunks.batched(texts, chunks.CHARACTERS))
    coded, lengths = zip(*ordered_map(split, parts, threads))
    coded = pa.chunked_array(coded).unify_dictionaries().chunks
    words, piece_ids = _tokenize(coded[0].dictionary.to_pylist(), tokenizer)

    def expand(part: int) -> tuple[np.ndarray, np.ndarray]:
        tokens = piece_ids.take(coded[part].indices.to_numpy())
        return tokens.values, np.diff(offsets_of(tokens.lengths)[offsets_of(lengths[part])])

    ids, sizes = map(np.concatenate, zip(*ordered_map(expand, range(len(coded)), threads)))
    return Encoded(words, ids, offsets_of(sizes))


def _tokenize(pieces: list[str], tokenizer: Tokenizer) -> tuple[list[Key], Ragged]:
    """The distinct tokens of the pieces, and the ids of those in each piece."""
    numbering, ids = Numbering(["\n"]), []  # one less than the line feed's id is END
    for text in chunks.text_chunks(["\n".join([*pieces, ""])], tokenizer):
        tokens = tokenizer.spaced(text).replace("\n", " \n ").split(" ")
        ids.append(numbering.number(list(filter(None, tokens))) - 1)
    return numbering.words()[1:], sentences_of(np.concatenate(ids))


def _join(encoded: Encoded, book: Phrasebook) -> Encoded:
    joiner = Joiner(encoded.words, book)
    joined = sentences_of(joiner.join(np.insert(encoded.ids, encoded.offsets[1:], END))[0])
    used = np.bincount(joined.values, minlength=len(joiner.words)) > 0
    new_ids = used.cumsum(dtype=np.int32) - 1
    words = list(itertools.compress(joiner.words, used.tolist()))
    return Encoded(words, new_ids.take(joined.values), offsets_of(joined.lengths))


def text_batches(source: Source, settings: TextSettings, *, report: Report = silent) -> Iterator[list[Any]]:
    """A source's lines, rows or items in batches of bounded size. Empty ones keep their place.

    Args:
        source: Anything that `read_corpus` takes.
        settings: How to read files.
        report: Is told the progress.
    """
    if settings.group is not None:
        raise ValueError("each row is a text of its own here, so group does not apply")
    reader = SourceReader(source, settings, report)
    rows, done = reader.rows(), 0
    # A generator may reuse its list, so each is copied.
    for batch in chunks.batched(rows if reader.holds_texts else map(list, rows), _BATCH_SIZE, _BATCH_ROWS):
        reader.report(done := done + len(batch), "texts")
        yield batch
