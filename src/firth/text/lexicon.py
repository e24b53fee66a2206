"""The old name of `Numbering`."""

from firth.text.numbering import Numbering

Lexicon = Numbering
