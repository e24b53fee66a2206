"""Prose that is wrapped at a fixed width: telling it from lines that are records, and joining its lines.

The shares below were set on NLTK's Gutenberg books, Reuters stories and Declarations of Human Rights, and
checked on its other corpora, on tweets and on purchase logs.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from statistics import fmean, mode

SAMPLE = 1 << 17  # characters at the start of a file that decide for all of it

_MOST_BREAKS = 400  # that are weighed, spread over the sample
_WIDTHS = range(25, 201)
_CONTEXT = 2 * _WIDTHS.stop  # characters on each side of a line end that decide whether it stays
_SENTENCE_END = ".!?:…\"'”’»)。؟।"
_LOWER_CASE = "[a-zß-öø-ÿά-ώа-џ]"  # Latin, Greek and Cyrillic

# While lines are joined, these stand for a line end that stays and for one that leaves no space.
_KEPT, _DROPPED = "\r", "\uffff"
_BEFORE_BLANK_LINE = r"(?=[^\S\n]{0,200}\n)"
_AFTER_HYPHEN = re.compile(r"-\n(?<=\w-\n) {0,40}(?=\w)")
_AFTER_SENTENCE = re.compile(
    rf"\n(?<=[{re.escape(_SENTENCE_END)}]\n)(?=(?P<indent>[ \t]{{0,40}})(?P<word>\S{{0,200}}))"
)


@dataclass(frozen=True)
class Wrapping:
    """How a text is wrapped. Without a width, every line end is joined unless a blank line follows.

    Args:
        width: The length of a full line.
        blank_lines: Blank lines part its paragraphs. If not, a paragraph ends in a short line.
        indent: The indent of a line inside a paragraph.
    """

    width: int = 0
    blank_lines: bool = True
    indent: int = 0


def find_wrapping(text: str) -> Wrapping | None:
    """How `text`, the start of a file, is wrapped. None if its lines are records."""
    lines = list(map(str.rstrip, text[:SAMPLE].split("\n")))
    if not _has_margin(lines):
        return None
    pairs = list(itertools.pairwise([*lines, ""]))
    followed = dict.fromkeys(filter(all, pairs))  # no line is blank, and a repeat is no new evidence
    # Where a line stops inside a sentence, and the next seems to carry it on.
    breaks = [(line, after) for line, after in followed if line[-1] not in _SENTENCE_END]
    if len(breaks) < max(len(followed) / 2, 4):
        return None
    carried_on = {after for _, after in breaks}
    breaks = breaks[:: len(breaks) // _MOST_BREAKS + 1]
    lengths = sorted(len(line) for line, _ in breaks)
    longest = min(_percentile(lengths, 99), 1.5 * _percentile(lengths, 90))  # past it, two lines ran together
    width = max(length for length in lengths if length <= longest)
    next_words = [after.split(maxsplit=1)[0] for _, after in breaks]
    if width not in _WIDTHS or fmean(_is_plain_word(word, width) for word in next_words) < 0.35:
        return None

    # A program fills each line. Typists leave a ragged margin, so their paragraphs must end as prose does.
    needed = [len(line) + 1 + len(word) for (line, _), word in zip(breaks, next_words)]
    is_filled = fmean(room > width for room in needed) >= 0.9 and _vary([line for line, _ in breaks])
    margin = max(0.85 * _percentile(lengths, 90), 0.7 * width)
    # A word processor's markup, or a dateline since removed, takes room from a paragraph's first line.
    inner = [room for room, (line, _) in zip(needed, breaks) if line in carried_on]
    reaches_margin = any(
        fmean(room > margin for room in some) >= 0.7 for some in (needed, inner) if len(some) >= 4
    )
    is_ragged = reaches_margin and _has_paragraphs(pairs, width)
    if not (is_filled or is_ragged):
        return None

    blank_lines = sum(bool(line) and not after for line, after in pairs[:-2])
    short_ends = sum(len(line) < width / 2 and line[-1] in _SENTENCE_END for line, _ in followed)
    indent = mode(sorted(len(after) - len(after.lstrip()) for _, after in breaks))
    return Wrapping(width, blank_lines >= short_ends, indent)


def _has_margin(lines: list[str]) -> bool:
    """Whether the longer lines that stop inside a sentence are all about as long. Most records fail here."""
    lengths = sorted([len(line) for line in lines if line and line[-1] not in _SENTENCE_END])
    return bool(lengths) and 0.85 * _percentile(lengths, 90) <= _percentile(lengths, 70) < _WIDTHS.stop


def _is_plain_word(word: str, width: int) -> bool:
    """A record more often starts with a capital, a number, a mark or a code."""
    is_code = len(word) >= width / 3 or "_" in word or any(map(str.isdigit, word))
    return word[0].isalpha() and not word[0].isupper() and not is_code


def _vary(lines: list[str]) -> bool:
    """Records of a fixed number of words or of characters fill their lines too."""
    words, characters = Counter(len(line.split()) for line in lines), Counter(map(len, lines))
    return len(lines) >= 12 and max(*words.values(), *characters.values()) < 0.6 * len(lines)


def _has_paragraphs(pairs: list[tuple[str, str]], width: int) -> bool:
    """Whether sentences often end in the lines that are short or that a blank one follows."""
    last_lines = {line for line, after in pairs if line and (not after or len(line) < 0.75 * width)}
    return sum(line[-1] in _SENTENCE_END for line in last_lines) >= max(len(last_lines) / 3, 2)


def _percentile(ascending: list[int], percent: int) -> int:
    return ascending[len(ascending) * percent // 100]


def unwrap(blocks: Iterable[str], wrapping: Wrapping) -> Iterator[str]:
    """The same text with each paragraph on one line.

    Args:
        blocks: The text, cut anywhere, with line feeds as its only line ends.
        wrapping: How it is wrapped.
    """
    held, done = "", 0  # the end of the last block, and how much of that has been given out
    for block in itertools.chain(blocks, [None]):
        text = held + (block or "")
        stop = len(text) if block is None else max(len(text) - _CONTEXT, done)
        marked = _mark_kept_ends(text, wrapping)
        marked = _AFTER_HYPHEN.sub(lambda found: "-".ljust(len(found[0]), _DROPPED), marked)
        yield marked[done:stop].replace(_DROPPED, "").replace("\n", " ").replace(_KEPT, "\n")
        done = min(stop, _CONTEXT)
        held = text[stop - done :]


def _mark_kept_ends(text: str, wrapping: Wrapping) -> str:
    """`text` with `_KEPT` for each line end that wrapping did not make."""
    if not wrapping.width:
        return re.sub(rf"\n{_BEFORE_BLANK_LINE}", _KEPT, text)
    half = wrapping.width // 2
    # Headings, lists and verse: the line is under half full, and the next word would have fitted.
    after_short_line = rf"(?<!.{{{half}}}\n)(?! {{0,8}}\S{{{half}}})"
    # But a full line that starts in lower case carries on the one before.
    after_short_line += rf"(?! {{0,8}}{_LOWER_CASE}.{{{3 * half // 2},{wrapping.width}}}\n)"
    after_long_line = rf"(?<=.{{{3 * half}}}\n)"
    marked = re.sub(rf"\n(?:{_BEFORE_BLANK_LINE}|{after_short_line}|{after_long_line})", _KEPT, text)

    def mark_paragraph(end: re.Match[str]) -> str:
        """It ends where a sentence does, if the next line is indented or its first word had room."""
        line = text[max(end.start() - wrapping.width, 0) : end.start()].rpartition("\n")[2]
        had_room = len(line) + 1 + len(end["word"]) <= wrapping.width
        return _KEPT if had_room or len(end["indent"]) > wrapping.indent else "\n"

    return marked if wrapping.blank_lines else _AFTER_SENTENCE.sub(mark_paragraph, marked)
