"""The settings of count models."""

from dataclasses import dataclass
from typing import Annotated

from firth.settings import Dim, Range, Seed, TextSettings, VectorSettings, Window

Sample = Annotated[float | None, Range(0)]
Smoothing = Annotated[float, Range(0, 1)]
Shift = Annotated[float, Range(0, open_below=True)]
Power = Annotated[float, Range(0, 2)]


@dataclass(frozen=True, kw_only=True)
class DocumentSettings(TextSettings):
    """How texts become rows. By default, every word gets a column."""

    min_count: Annotated[int, Range(1)] = 1


@dataclass(frozen=True, kw_only=True)
class CountSettings(TextSettings):
    """How pairs are counted. The defaults give plain counts."""

    window: Window = 5
    """How many words on each side count as context."""
    dynamic_window: bool = False
    """Give nearer words more weight, as if each window's size were drawn from 1 to `window`."""
    sample: Sample = 0
    """Thin out words whose share of the corpus is above about this. 0 keeps every token.
    Left open, it follows the corpus, and is 0 for one of few symbols."""
    seed: Seed = 1
    """The seed of all random draws."""


@dataclass(frozen=True, kw_only=True)
class FactorizeSettings(CountSettings, VectorSettings):
    """How counts become vectors. The defaults are the measured best."""

    window: Window = 3
    dynamic_window: bool = True
    sample: Sample = None
    dim: Dim = 100
    """Dimensions of a vector."""
    smoothing: Smoothing = 0.75
    """Raise each context's count to this power, so that rare contexts weigh less."""
    shift: Shift = 0.5
    """Subtract the logarithm of this from PMI, as that many negative samples would."""
    power: Annotated[float | None, Range(0, 2)] = None
    """The p of U·Σ^p. The default is 0.25, or 0.5 with fewer than 200 words for each dimension."""
