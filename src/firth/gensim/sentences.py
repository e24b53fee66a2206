"""Gensim's corpora, and their way into firth's ids."""

from __future__ import annotations

import functools
import itertools
import operator
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from firth import machine
from firth.compression import plain_suffix
from firth.files import StrPath
from firth.gensim.utils import to_unicode
from firth.settings import TextSettings
from firth.vectors.checks import require_count

if TYPE_CHECKING:
    from firth.text import Corpus

MAX_WORDS_IN_BATCH = 10_000


class LineSentence:
    """Each line of a file, or of an open file, as a token list. `limit` is a number of lines."""

    def __init__(
        self, source: Any, max_sentence_length: int = MAX_WORDS_IN_BATCH, limit: int | None = None
    ) -> None:
        require_count("max_sentence_length", max_sentence_length)
        self.source, self.max_sentence_length, self.limit = source, max_sentence_length, limit

    def __iter__(self) -> Iterator[list[str]]:
        most = self.max_sentence_length
        for source in self._sources():
            for line in itertools.islice(_lines(source), self.limit):
                if len(line) > most:  # a huge line never becomes one list
                    yield from (
                        piece[0].split() for piece in re.finditer(rf"(?:\S++\s*+){{1,{most}}}+", line)
                    )
                elif words := line.split():
                    yield words

    def _sources(self) -> list[Any]:
        return [self.source]


class PathLineSentences(LineSentence):
    """The lines of each file in a folder, in order of name, or of one file."""

    def __init__(
        self, source: StrPath, max_sentence_length: int = MAX_WORDS_IN_BATCH, limit: int | None = None
    ) -> None:
        from firth.text import source_files

        super().__init__(source, max_sentence_length, limit)
        self.input_files = list(map(str, source_files(source)))

    def _sources(self) -> list[Any]:
        return self.input_files


class Text8Corpus(LineSentence):
    """A text that is one long line, in pieces."""

    def __init__(self, fname: StrPath, max_sentence_length: int = MAX_WORDS_IN_BATCH) -> None:
        super().__init__(fname, max_sentence_length)
        self.fname = self.fn = fname  # `fn` is its name on a corpus from the downloader


class PhrasedCorpus:
    """A corpus whose phrases are joined as it is read."""

    def __init__(self, phrases: Any, corpus: Any) -> None:
        self.obj, self.corpus = phrases, corpus

    def __iter__(self) -> Iterator[list[Any]]:
        book = self.obj.phrasebook
        for row in self.corpus:
            yield book.join(row.split() if isinstance(row, str) else row if type(row) is list else list(row))

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, index: Any) -> Any:
        return self.obj[self.corpus[index]]


def _lines(source: Any) -> Iterable[str]:
    from firth.text.decoding import read_blocks, split_lines

    if isinstance(source, str | os.PathLike):
        return split_lines(read_blocks(Path(source).expanduser(), "utf-8"))
    if source.seekable():
        source.seek(0)
    return map(to_unicode, source)


def chosen_source(sentences: Any, corpus_file: Any) -> Any:
    """The one corpus among a call's two arguments."""
    if (sentences is None) == (corpus_file is None):
        raise TypeError("give the corpus once: as an iterable of token lists, or as the path corpus_file")
    if corpus_file is None:
        if not isinstance(sentences, Iterable | os.PathLike) and not hasattr(sentences, "__getitem__"):
            raise TypeError(f"a corpus is an iterable of token lists, not {type(sentences).__name__}")
        return sentences
    if not isinstance(corpus_file, str | os.PathLike):
        raise TypeError(f"corpus_file is a path, not {type(corpus_file).__name__}")
    return LineSentence(corpus_file)


def read_once(source: Any, threads: int | None = None) -> Corpus:
    """Every token as an id. Whole files and phrases take firth's own paths, and never become token lists."""
    from firth.text import join_phrases, scan

    threads = min(threads or machine.cpus(), machine.cpus())
    if type(source) is PhrasedCorpus:
        return join_phrases(read_once(source.corpus, threads), source.obj.phrasebook, threads)
    if not isinstance(source, Iterable | os.PathLike):
        source = iter(source)  # it has only `__getitem__`
    settings = TextSettings(tokenizer="spaces", lowercase=False, unwrap=False, threads=threads)
    return scan(_whole_files(source) or source, settings)


class Reader:
    """Reads a model's corpora, and keeps the ids of one that cannot or need not be read again."""

    _exhausted: tuple[Any, Corpus] | None = None  # a generator that has been read, and what it held
    _counted: tuple[Any, Corpus] | None = None  # a snapshot of the lists just counted, and their ids

    def read(self, source: Any, threads: int | None, keep: bool = False) -> Corpus:
        """With `keep`, the next call does not read the same token lists again."""
        counted, self._counted = self._counted, None
        lists = _snapshot(source) if keep or counted else None
        corpus = counted[1] if counted and counted[0] == lists else self._read(source, threads)
        if keep and lists:
            self._counted = lists, corpus
        return corpus

    def _read(self, source: Any, threads: int | None) -> Corpus:
        corpus, origin = read_once(source, threads), source
        if not corpus.tokens and self._exhausted and self._exhausted[0] is source:
            return self._exhausted[1]
        while isinstance(origin, PhrasedCorpus):
            origin = origin.corpus
        self._exhausted = (source, corpus) if isinstance(origin, Iterator) else None
        return corpus

    def __getstate__(self) -> None:
        """A copy or a pickle starts empty."""


def _snapshot(source: Any) -> tuple[list[int], list[Any]] | None:
    """What a list of token lists holds now. Taking and comparing two costs far less than reading it again."""
    if type(source) is not list or set(map(type, source)) != {list}:
        return None
    return list(map(len, source)), functools.reduce(operator.iadd, source, [])


def _whole_files(source: Any) -> list[Path]:
    from firth.text.tables import SUFFIXES

    # A subclass may yield other things than the file's lines.
    if type(source) not in (LineSentence, PathLineSentences, Text8Corpus):
        return []
    files = source._sources()
    is_whole = source.limit is None and source.max_sentence_length == MAX_WORDS_IN_BATCH
    are_texts = all(isinstance(f, str | os.PathLike) and plain_suffix(f) not in SUFFIXES for f in files)
    return list(map(Path, files)) if is_whole and are_texts else []
