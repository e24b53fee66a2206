"""Names in place of bare ids."""

from functools import cached_property

from firth.text import Key
from firth.text.labels import labelled
from firth.vectors.lexicon import Lexicon


class LabelledLexicon(Lexicon):
    """Keys such as `Whole milk (1029743)`, so that every view shows names. A bare id still finds its row."""

    def __init__(self, bare: Lexicon, labels: dict[Key, str]) -> None:
        super().__init__([labelled(key, labels) for key in bare.words], bare.tokenizer)
        self._bare = bare

    @cached_property
    def index(self) -> dict[Key, int]:
        return self._bare.index | Lexicon(self.words).index

    def typed(self, text: str) -> Key:
        row = self.row(super().typed(text))
        return text if row < 0 else self.words[row]
