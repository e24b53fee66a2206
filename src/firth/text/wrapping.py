"""Prose that is wrapped at a fixed width: telling it from lines that are records, and joining its lines.

The shares below were set on NLTK's Gutenberg books. docs/text.md lists what they were then checked on.
"""

import itertools
import re
import statistics
import string
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

SAMPLE = 1 << 17  # characters at the start of a file that decide for all of it

_WIDTHS = range(25, 201)
_CONTEXT = 2 * _WIDTHS.stop  # characters on each side of a line end that decide whether it stays
_SENTENCE_END = tuple(".!?:…\"'”’»)。؟।")
_PUNCTUATION = string.punctuation + "“”‘’«»„—…"
# While lines are joined, these stand for a line end that stays and for one that leaves no space.
_KEPT, _DROPPED = "\r", "\uffff"
_AFTER_HYPHEN = re.compile(r"\n(?<=\w-\n) {0,40}(?=\w)")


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
    pairs = list(itertools.pairwise([*lines, ""]))
    followed = [(line, after) for line, after in pairs if line and after]
    # Where a line stops inside a sentence. Repeated lines are no more evidence than one.
    breaks = {(line, after) for line, after in followed if not line.endswith(_SENTENCE_END)}
    if len(breaks) < max(len(set(followed)) / 2, 4):
        return None
    lengths = sorted(len(line) for line, _ in breaks)
    width = lengths[len(lengths) * 99 // 100]
    if width not in _WIDTHS or _share(len(line) > 1.5 * width for line in lines if line) > 0.1:
        return None
    next_words = [after.split(maxsplit=1)[0] for _, after in breaks]
    if _share(len(word) < width / 3 and _continues_sentence(word) for word in next_words) < 0.35:
        return None
    needed = [len(line) + 1 + len(word) for (line, _), word in zip(breaks, next_words)]

    # Typists and some programs leave a ragged margin. Then the ends of the paragraphs must be those of prose.
    last_lines = {line for line, after in pairs if line and (not after or len(line) < 0.75 * width)}
    is_prose = sum(line.endswith(_SENTENCE_END) for line in last_lines) >= max(len(last_lines) / 3, 2)
    margin = max(0.85 * lengths[len(lengths) * 9 // 10], 0.7 * width)
    is_ragged = is_prose and _share(room > margin for room in needed) >= 0.7
    is_filled = _share(room > width for room in needed) >= 0.9 and _vary([line for line, _ in breaks])
    if not (is_ragged or is_filled):
        return None
    inner_ends = sum(len(line) < width / 2 and line.endswith(_SENTENCE_END) for line, _ in followed)
    blank_lines = sum(bool(line) and not after for line, after in pairs[:-2])
    indent = statistics.mode(sorted(len(after) - len(after.lstrip()) for _, after in breaks))
    return Wrapping(width, blank_lines >= inner_ends, indent)


def _continues_sentence(word: str) -> bool:
    first = word[0]
    is_code = any(map(str.isdigit, word)) or "_" in word.strip(_PUNCTUATION)
    return first.isalpha() and not first.isupper() and not is_code


def _share(answers: Iterable[bool]) -> float:
    counts = Counter(answers)
    return counts[True] / counts.total()


def _vary(lines: list[str]) -> bool:
    """Records of a fixed number of words or of characters fill their lines too."""
    words, characters = Counter(len(line.split()) for line in lines), Counter(map(len, lines))
    return len(lines) >= 12 and max(*words.values(), *characters.values()) < 0.6 * len(lines)


def unwrap(blocks: Iterable[str], wrapping: Wrapping) -> Iterator[str]:
    """The same text with each paragraph on one line.

    Args:
        blocks: The text, cut anywhere, with line feeds as its only line ends.
        wrapping: How it is wrapped.
    """
    held, done = "", 0
    for block in itertools.chain(blocks, [None]):
        text = held + (block or "")
        stop = len(text) if block is None else max(len(text) - _CONTEXT, done)
        marked = _AFTER_HYPHEN.sub(lambda gap: _DROPPED * len(gap[0]), _mark_kept_ends(text, wrapping))
        yield marked[done:stop].replace(_DROPPED, "").replace("\n", " ").replace(_KEPT, "\n")
        done = min(stop, _CONTEXT)
        held = text[stop - done :]


def _mark_kept_ends(text: str, wrapping: Wrapping) -> str:
    """`text` with `_KEPT` for each line end that wrapping did not make."""
    before_blank_line = r"(?=[^\S\n]{0,200}\n)"
    if not wrapping.width:
        return re.sub(rf"\n{before_blank_line}", _KEPT, text)
    half = wrapping.width // 2
    # Headings, lists and verse: the line is under half full, and the next word would have fitted.
    after_short_line = rf"(?<![^\n{_KEPT}]{{{half}}}\n)(?! {{0,8}}\S{{{half}}})"
    after_long_line = rf"(?<=[^\n{_KEPT}]{{{3 * half}}}\n)"
    if not wrapping.blank_lines:
        text = _mark_last_lines(text, wrapping)
    return re.sub(rf"\n(?:{before_blank_line}|{after_short_line}|{after_long_line})", _KEPT, text)


def _mark_last_lines(text: str, wrapping: Wrapping) -> str:
    """A paragraph ends where a sentence does, if the next line is indented or its first word had room."""
    width = wrapping.width

    def mark(end: re.Match[str]) -> str:
        line = text[max(end.start() - width, 0) : end.start()].rpartition("\n")[2]
        is_indented = len(end["indent"]) > wrapping.indent
        return _KEPT if is_indented or len(line) + 1 + len(end["word"]) <= width else "\n"

    stop = f"[{re.escape(''.join(_SENTENCE_END))}]"
    return re.sub(rf"\n(?<={stop}\n)(?=(?P<indent>[ \t]{{0,40}})(?P<word>\S{{0,200}}))", mark, text)
