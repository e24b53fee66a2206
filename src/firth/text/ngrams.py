"""fastText's character n-grams and their hash buckets, to the byte."""

from collections.abc import Sequence

import numpy as np

from firth.text.phrasebook import Key
from firth.text.ragged import lengths_of, offsets_of

_SENTENCE_END = "</s>"  # fastText's token for a line end, which has no n-grams
_FNV_BASIS, _FNV_PRIME = 2166136261, np.array(16777619, np.uint32)
_WORDS_AT_A_TIME = 4096


def ngrams(word: Key, shortest: int, longest: int) -> list[str]:
    """The n-grams of `<word>`, from `shortest` to `longest` characters, by start and then by length.

    A bracket alone is not one.
    """
    text = _bracketed(word)
    return [
        text[start : start + length]
        for start in range(len(text))
        for length in range(max(shortest, 1), min(longest, len(text) - start) + 1)
        if length > 1 or 0 < start < len(text) - 1
    ]


def ngram_buckets(
    words: Sequence[Key], shortest: int, longest: int, buckets: int
) -> tuple[np.ndarray, np.ndarray]:
    """`offsets` (V + 1,) and `ids`: word w has `ids[offsets[w]:offsets[w + 1]]`, in the order of `ngrams`.

    Args:
        words: V keys.
        shortest: The fewest characters of an n-gram.
        longest: The most characters of an n-gram.
        buckets: How many buckets the hashes are spread over.
    """
    counts, ids = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
    for start in range(0, len(words), _WORDS_AT_A_TIME):
        texts = list(map(_bracketed, words[start : start + _WORDS_AT_A_TIME]))
        count, hashes = _hash_ngrams(texts, max(shortest, 1), longest)
        counts.append(count)
        ids.append((hashes % np.uint32(buckets)).view(np.int32))
    return offsets_of(np.concatenate(counts)), np.concatenate(ids)


def _bracketed(word: Key) -> str:
    """Integer keys are names, not spellings, so they have no n-grams."""
    return f"<{word}>" if isinstance(word, str) and word != _SENTENCE_END else ""


def _hash_ngrams(texts: list[str], shortest: int, longest: int) -> tuple[np.ndarray, np.ndarray]:
    """How many n-grams each text has, and their FNV-1a hashes. All grow together, a character at a time."""
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    offsets = offsets_of(lengths)
    size, longest = int(offsets[-1]), min(longest, max(map(len, texts)))
    left = offsets[1:].repeat(lengths) - np.arange(size)  # characters from each one to its word's end
    layers = _byte_layers("".join(texts) + " " * longest)

    hashes = np.empty((max(longest - shortest + 1, 0), size), np.uint32)
    state = np.full(size, _FNV_BASIS, np.uint32)
    for length in range(1, longest + 1):
        last = slice(length - 1, length - 1 + size)
        state = (state ^ layers[0][last]) * _FNV_PRIME
        for layer in layers[1:]:
            state = np.where(layer[last], (state ^ layer[last]) * _FNV_PRIME, state)
        if length >= shortest:
            hashes[length - shortest] = state
    valid = left >= np.arange(shortest, longest + 1)[:, None]
    if shortest == 1 and longest:
        valid[0, left == 1] = valid[0, offsets[:-1][lengths > 0]] = False
    return lengths_of(offsets_of(valid.sum(axis=0))[offsets]), hashes.T[valid.T]


def _byte_layers(text: str) -> list[np.ndarray]:
    """The first byte of each character, then the second (or 0), and so on."""
    signed = np.frombuffer(text.encode(errors="surrogatepass"), np.int8)  # fastText sign-extends each byte
    data = signed.astype(np.uint32)
    if text.isascii():
        return [data]
    starts = np.flatnonzero(signed >= -64)  # all but the continuation bytes
    widths = np.diff(starts, append=len(data))
    return [data.take(starts + place, mode="clip") * (widths > place) for place in range(widths.max())]
