"""The phrases that one pass has learnt, and how they join the tokens of a sentence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

Key = str | int
Phrase = tuple[Key, ...]  # a first word, any connectors, a last word


@dataclass(frozen=True)
class Phrasebook:
    """Phrases with their `scores`, and the `delimiter` that joins the words of each into one token."""

    scores: Mapping[Phrase, float] = field(hash=False)
    delimiter: str = "_"

    def __repr__(self) -> str:
        return f"Phrasebook({len(self.scores):,} phrases)"

    @cached_property
    def connectors(self) -> frozenset[Key]:
        """The words that stand inside some phrase."""
        return frozenset(word for phrase in self.scores for word in phrase[1:-1])

    @cached_property
    def _first_words(self) -> frozenset[Key]:
        return frozenset(phrase[0] for phrase in self.scores)

    def token_for(self, phrase: Phrase) -> str:
        """The token that stands for `phrase`."""
        return self.delimiter.join(map(str, phrase))

    def find(self, tokens: Sequence[Key]) -> Iterator[tuple[int, Phrase]]:
        """The phrases among `tokens`, each with its position. Of two that overlap, the left one wins."""
        first_words, connectors, free = self._first_words, self.connectors, 0
        for start, token in enumerate(tokens):
            if token in first_words and start >= free:
                last = start + 1
                while last < len(tokens) and tokens[last] in connectors:
                    last += 1
                phrase = tuple(tokens[start : last + 1])
                if phrase in self.scores:
                    yield start, phrase
                    free = last + 1

    def join(self, tokens: Sequence[Any]) -> list[Any]:
        """A sentence's `tokens`, with each phrase as one token."""
        joined: list[Any] = []
        done = 0
        for start, phrase in self.find(tokens):
            joined += tokens[done:start]
            joined.append(self.token_for(phrase))
            done = start + len(phrase)
        joined += tokens[done:]
        return joined

    def to_json(self) -> dict[str, Any]:
        """The record that a model's file keeps."""
        return {
            "delimiter": self.delimiter,
            "phrases": [list(phrase) for phrase in self.scores],
            "scores": list(self.scores.values()),
        }

    @classmethod
    def from_json(cls, record: Any) -> Self:
        """The phrases of a `record` from `to_json`."""
        match record:
            case {"delimiter": str(delimiter), "phrases": list(phrases), "scores": list(scores)} if (
                len(phrases) == len(scores)
                and all(type(phrase) is list and len(phrase) > 1 for phrase in phrases)
                and {type(word) for phrase in phrases for word in phrase} <= {str, int}
                and set(map(type, scores)) <= {float, int}
            ):
                return cls(dict(zip(map(tuple, phrases), scores)), delimiter)
        raise ValueError("the tokeniser's phrases are damaged")
