"""Candidate phrases in a stream of ids, each packed into one integer so that sorting can count them."""

from collections.abc import Iterable, Sequence

import numpy as np

from firth.text.numbering import Numbering

Gap = tuple[int, ...]  # the ids of the connectors between a phrase's first and last word


class PairCodec:
    """A key holds, from its high bits down: the gap's number, the first word's id and the last word's."""

    def __init__(self, words: int, connectors: Sequence[int], gaps: Iterable[Gap] = ()) -> None:
        self._bits = max(words.bit_length(), 1)
        self._numbers = Numbering()  # of the gaps, as bytes
        self.number([(), *gaps])
        # Both tables have one more entry, which END finds.
        self._lone_gap = np.zeros(words + 1, np.int64)
        self._lone_gap[list(connectors)] = self.number([(word,) for word in connectors])
        self.is_connector = self._lone_gap > 0
        self._has_connectors = len(connectors) > 0

    def number(self, gaps: Iterable[Gap]) -> np.ndarray:
        """The number of each of `gaps`. A new one gets the next."""
        return np.array([self._numbers[np.array(gap, np.int32).tobytes()] for gap in gaps], np.int64)

    def gaps(self) -> list[Gap]:
        """The gaps by number."""
        in_order = sorted(self._numbers, key=self._numbers.__getitem__)
        return [tuple(np.frombuffer(gap, np.int32).tolist()) for gap in in_order]

    def pack(self, gaps: np.ndarray | None, firsts: np.ndarray, lasts: np.ndarray) -> np.ndarray:
        """The keys of `firsts` and `lasts` with their `gaps`. A pair with END gets a negative one."""
        if (len(self._numbers) - 1) >> (63 - 2 * self._bits):
            raise ValueError(
                "the corpus has too many different runs of connector words; name fewer connectors"
            )
        keys = np.left_shift(firsts, self._bits, dtype=np.int64)
        keys |= lasts
        if gaps is not None:
            keys |= np.left_shift(gaps, 2 * self._bits, dtype=np.int64)
        return keys

    def unpack(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The gaps, first words and last words of `keys`."""
        mask = (1 << self._bits) - 1
        firsts, lasts = keys >> self._bits & mask, keys & mask
        return (keys >> 2 * self._bits).astype(np.int32), firsts.astype(np.int32), lasts.astype(np.int32)

    def candidates(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
        """A key for each two words of `ids` with only connectors between them.

        If there are connectors, the places of all other words come with the keys.
        """
        if not self._has_connectors:
            return self.pack(None, ids[:-1], ids[1:]), None
        places = np.flatnonzero(~self.is_connector.take(ids))
        words = ids.take(places)
        gaps = self._lone_gap.take(ids.take(places[:-1] + 1))
        long = np.flatnonzero((np.diff(places) > 2) & (np.minimum(words[:-1], words[1:]) >= 0))
        runs = map(slice, (4 * places[long] + 4).tolist(), (4 * places[long + 1]).tolist())
        gaps[long] = list(map(self._numbers.__getitem__, map(ids.tobytes().__getitem__, runs)))
        return self.pack(gaps, words[:-1], words[1:]), places
