"""One vector for each text: the mean of its words' vectors."""

import itertools
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np

from firth.text import Key
from firth.text.batches import Encoded, encode, number_tokens
from firth.text.ragged import Ragged, lengths_of, offsets_of
from firth.text.sources import as_tokens, plain_rows
from firth.text.tokenizer import BETWEEN_IDS, Tokenizer
from firth.vectors.checks import require_choice
from firth.vectors.pooling import bag_means, sif_weights
from firth.vectors.table import WordTable

Weights = Literal["mean", "sif"]
Empty = Literal["warn", "error", "zero"]
Split = Callable[[str], Iterable[str]]

_WEIGHTS, EMPTY = get_args(Weights), get_args(Empty)
_BATCH = 1 << 17  # texts
_AS_TYPED = Tokenizer("tokens")
_WORDS, _WORD_BOUNDARIES = Tokenizer(lowercase=False), Tokenizer(lowercase=False, version=1)
_BETWEEN_IDS = re.compile(f"[{BETWEEN_IDS}]")


class EmptyTextWarning(UserWarning):
    """Some texts have no known word, and got zeros. `rows` holds their positions."""

    rows: Sequence[int] = ()


@dataclass(frozen=True, eq=False)
class TextTokens:
    """The tokens of some texts, with the vector of each that has one."""

    vectors: WordTable
    encoded: Encoded
    table: np.ndarray  # (N, dim) float32
    places: np.ndarray  # for each of `encoded.words`, its place in `table`, or −1
    rows: np.ndarray  # for each of them, the model's row, or −1

    def of_text(self, number: int) -> list[tuple[Key, np.ndarray | None]]:
        """Each token of text `number` in order, with its vector, or None if the mean leaves it out."""
        start, stop = self.encoded.offsets[number : number + 2]
        return [
            (self.encoded.words[word], self.table[self.places[word]] if self.places[word] >= 0 else None)
            for word in self.encoded.ids[start:stop]
        ]

    def means(self, weights: Weights = "mean") -> tuple[np.ndarray, np.ndarray]:
        """Each text's vector, and how many of its tokens went into it. `weights` is that of `embed`."""
        require_choice("weights", weights, _WEIGHTS)
        vectors, encoded, scales = self.vectors, self.encoded, None
        if weights == "sif":
            scales = np.empty(len(self.table) + 1)  # the last is for place −1
            scales[self.places] = sif_weights(self.rows, vectors.counts, len(vectors))
        places = self.places.astype(np.int32).take(encoded.ids)
        matrix, known = bag_means(self.table, places, encoded.offsets, scales)
        if not np.isfinite(matrix).all():
            vectors.find(encoded.words)  # names the damaged row, if there is one
            raise ValueError("the mean of a text's vectors is too large for float32")
        return matrix, known


def batches_of(texts: Any) -> Iterator[list[Any]]:
    """Any iterable of texts as lists, at least one. A bare text is a list of one."""
    if hasattr(texts, "columns") or isinstance(texts, (bytes, Mapping)) or not isinstance(texts, Iterable):
        raise ValueError(f"give a text, or a list or one column of texts, not a {type(texts).__name__}")
    # A generator may fill one list again and again, so each is copied as it comes.
    rows = [texts] if isinstance(texts, str) else plain_rows(texts)
    items = (text if isinstance(text, str) else as_tokens(text)[:] for text in rows)
    while len(batch := list(itertools.islice(items, _BATCH))) == _BATCH:
        yield batch
    yield batch


def look_up_tokens(
    vectors: WordTable, texts: Sequence[Any], tokenizer: Split | None = None, lowercase: bool | None = None
) -> TextTokens:
    """The tokens that `embed` finds in texts, and the vectors that it averages.

    Args:
        vectors: The words' vectors.
        texts: Texts or token lists.
        tokenizer: A function that splits a text, in place of the model's own.
        lowercase: Whether to put texts in lower case. By default, as the model's corpus was.
    """
    chosen = _tokenizer_for(vectors, tokenizer, lowercase)
    encoded = encode(texts, chosen)
    foreign = vectors.tokenizer is None and tokenizer is None
    if (foreign or chosen.kind == "tokens") and any(isinstance(text, str) for text in texts):
        encoded = _match_keys(encoded, vectors, foreign)
    if vectors.tokenizer and vectors.tokenizer.stopwords:  # n-grams would give them vectors
        stops, normalize = vectors.tokenizer.stops, vectors.lexicon.normalize
        keys = ["" if stops(normalize(word)) else word for word in encoded.words]
    else:
        keys = encoded.words
    if vectors.ngrams is None and vectors.storage.dtype == np.float32 and vectors.stored.flags.c_contiguous:
        rows = vectors.lexicon.rows(keys)
        return TextTokens(vectors, encoded, vectors.stored, rows, rows)
    table, rows, known = vectors.find(keys)
    order = rows.argsort(kind="stable")  # the model's own order, so that no sum depends on its batch
    return TextTokens(vectors, encoded, table[order], np.where(known, order.argsort(), -1), rows)


def describe_empty(count: int, total: int, first: Iterable[int], unit: str) -> str:
    """Say that `count` of `total` texts have no known word, and list the `first` after the word `unit`."""
    places = ", ".join(map(str, itertools.islice(first, 5))) + (", ..." if count > 5 else "")
    return f"no known word in {count:,} of {total:,} texts ({unit} {places})"


def report_empty(known: np.ndarray, empty: Empty) -> None:
    """Warn of the texts whose count of `known` words is 0, or refuse them, as `empty` says."""
    if empty == "zero" or not (rows := (known == 0).nonzero()[0].tolist()):
        return
    message = describe_empty(len(rows), len(known), rows, "at position")
    if empty == "error":
        raise ValueError(message)
    warning = EmptyTextWarning(f"{message}; their vectors are zeros")
    warning.rows = rows
    warnings.warn(warning, stacklevel=3)


def _tokenizer_for(vectors: WordTable, function: Split | None, lowercase: bool | None) -> Tokenizer:
    """The model's tokeniser, with whatever the caller replaces."""
    own = vectors.tokenizer or _AS_TYPED
    if function is not None and not callable(function):
        raise ValueError(f"tokenizer must be a function from a text to its tokens, not {function!r}")
    if isinstance(function, Tokenizer):
        own = function
    elif function is not None:
        own = replace(own, kind="function", function=function)
    if lowercase is None or lowercase == own.lowercase:
        return own
    return replace(own, kind="spaces" if own.kind == "tokens" else own.kind, lowercase=lowercase)


def _keys_in(piece: Key, vectors: WordTable, foreign: bool) -> Sequence[Key]:
    """The keys in a piece between spaces that is no key itself: `7,` may be an integer, and `man.` a word."""
    if not isinstance(piece, str) or (piece.isascii() and piece.isalpha()):
        return [piece]
    parts = [piece] if vectors.tokenizer and vectors.tokenizer.version == 1 else _BETWEEN_IDS.split(piece)
    ids = [vectors.lexicon.typed(part) for part in parts if part]
    if not set(ids) <= set(parts):
        return ids
    if not foreign:
        return [piece]
    # Nothing tells whether the other tool kept `B-52` whole or parted `7,8`, so its keys decide.
    whole, plain = _WORDS.split(piece), _WORD_BOUNDARIES.split(piece)
    known_whole, known_plain = (np.count_nonzero(vectors.lexicon.rows(keys) >= 0) for keys in (whole, plain))
    return whole if known_whole == len(whole) or known_whole > known_plain or not plain else plain


def _match_keys(encoded: Encoded, vectors: WordTable, foreign: bool) -> Encoded:
    """The texts with `_keys_in` in place of each unknown piece."""
    words = encoded.words
    unknown = np.flatnonzero(vectors.lexicon.rows(words) < 0).tolist()
    found = ((place, _keys_in(words[place], vectors, foreign)) for place in unknown)
    if not (parts := {place: keys for place, keys in found if keys != [words[place]]}):
        return encoded
    replaced = number_tokens(parts.get(place, [word]) for place, word in enumerate(words))
    tokens = Ragged(replaced.ids, lengths_of(replaced.offsets).astype(np.int32)).take(encoded.ids)
    return Encoded(replaced.words, tokens.values, offsets_of(tokens.lengths)[encoded.offsets])
