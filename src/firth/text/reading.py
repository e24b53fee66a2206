"""From a source to a corpus: scan every token, join phrases, choose the vocabulary."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from firth.progress import Report, silent
from firth.settings import TextSettings
from firth.signatures import signature_of
from firth.text.corpus import Corpus
from firth.text.folders import list_files
from firth.text.mistaken_graphs import note_edge_list
from firth.text.numbering import END
from firth.text.phrasebook import Key
from firth.text.phrases import join_phrases, learn_phrases
from firth.text.scripts import note_unsegmented
from firth.text.sources import Source, SourceReader, is_frame
from firth.text.tokenizer import Tokenizer
from firth.text.vocabulary import choose_words, rank_words

_INTEGER = re.compile("0|-?[1-9][0-9]{0,99}")


@dataclass(frozen=True)
class _ReadCall(TextSettings):
    source: Source | Corpus
    settings: TextSettings | None = None
    _: KW_ONLY
    tokenizer: Any = None  # wider than the setting, since it may be a model's own
    known: Sequence[Key] = ()
    report: Report = silent


@signature_of(_ReadCall)
def read_corpus(
    source: Source | Corpus,
    settings: TextSettings | None = None,
    *,
    tokenizer: Tokenizer | str | Callable[[str], Iterable[str]] | None = None,
    known: Sequence[Key] = (),
    report: Report = silent,
    **changes: Any,
) -> Corpus:
    """Read a source once, into ids of the words that reach `min_count`, most frequent first.

    Args:
        source: A path, a list of `Path`s, or an iterable of texts or of token lists. With `group`, a
            log: the path of a table, or a data frame.
        settings: How to read it.
        tokenizer: The setting of that name or, for further training, the model's own `Tokenizer`.
        known: Words that come first, and keep their ids whatever their count.
        report: Is told the progress.
    """
    if not isinstance(tokenizer, Tokenizer | None):
        tokenizer, changes["tokenizer"] = None, tokenizer
    settings = (settings or TextSettings()).changed(**changes)
    corpus = scan(source, settings, tokenizer=tokenizer, report=report)
    if isinstance(source, Corpus) and source.words[: len(known)] == list(known):
        return corpus
    corpus = spelt_as(corpus, known)
    if corpus.holds == "walks":  # every node stays, spelt as the earlier model spells it
        settings = settings.changed(min_count=1, max_vocabulary=None)
        if all(isinstance(word, str) for word in known):
            corpus = dataclasses.replace(corpus, words=list(map(str, corpus.words)))
    elif not len(known) and not isinstance(source, Corpus) and corpus.ordered and corpus.holds != "log":
        note_edge_list(corpus)
    if len(known):
        words = choose_words(corpus.words, corpus.counts, settings, known)
        return corpus.select(words, settings.thread_count)
    ranked = rank_words(corpus.words, corpus.counts, settings.min_count)
    return corpus.take(ranked[: settings.max_vocabulary], settings.thread_count)


def read_sequences(
    source: Source | Corpus,
    settings: TextSettings,
    *,
    tokenizer: Tokenizer | None = None,
    known: Sequence[Key] = (),
) -> Iterator[list[Key]]:
    """Each group of a log, or each sentence, with all its tokens. The arguments are `scan_held_out`'s."""
    corpus = scan_held_out(source, settings, tokenizer, known)
    sequence: list[Key] = []
    for block in corpus.blocks():
        for word in block.tolist():
            if word == END:
                yield sequence
                sequence = []
            else:
                sequence.append(corpus.words[word])


def scan_held_out(
    source: Source | Corpus, settings: TextSettings, tokenizer: Tokenizer | None, known: Sequence[Key]
) -> Corpus:
    """`scan` for what a model is to be measured on.

    Args:
        source: Anything that `read_corpus` takes. Token lists will do where the settings describe a log.
        settings: How to read it.
        tokenizer: The model's.
        known: The model's keys.
    """
    if settings.group is not None and not is_frame(source) and not list_files(source):
        settings = settings.changed(group=None, order=None, ordered=settings.keeps_order)
    return spelt_as(scan(source, settings, tokenizer=tokenizer), known)


def spelt_as(corpus: Corpus, known: Sequence[Key]) -> Corpus:
    """The `corpus` with 7 or "7", whichever the `known` words of a model have."""
    if not len(known):
        return corpus
    has_text = any(isinstance(word, str) for word in known)
    if corpus.holds != "log":
        return corpus if has_text else with_integers(corpus)
    # One odd id makes text of all those in a log, so two logs of one shop may differ in kind.
    spellings = {str(word): word for word in known}
    words = [
        spellings.get(text, text if has_text or not _INTEGER.fullmatch(text) else int(text))
        for text in map(str, corpus.words)
    ]
    return dataclasses.replace(corpus, words=words)


def with_integers(corpus: Corpus) -> Corpus:
    """The `corpus` with integers for keys, if every word is one. A file can hold `7` only as text."""
    return dataclasses.replace(corpus, words=as_integers(corpus.words))


def as_integers(words: list[Key]) -> list[Key]:
    """The `words` as integers if every one is a whole number, and otherwise as they are."""
    are_whole = all(isinstance(word, str) and _INTEGER.fullmatch(word) for word in words)
    return list(map(int, words)) if are_whole else words


def scan(
    source: Source | Corpus,
    settings: TextSettings,
    *,
    tokenizer: Tokenizer | None = None,
    report: Report = silent,
) -> Corpus:
    """Read a source into ids of every distinct token but the stopwords, in order of first appearance.

    Args:
        source: A path, a list of `Path`s, or an iterable of texts or of token lists.
        settings: How to read it.
        tokenizer: A model's own, which brings its phrases. Without one, those that `settings` ask for are
            learnt.
        report: Is told the progress.
    """
    corpus = source if isinstance(source, Corpus) else _scan_sentences(source, settings, tokenizer, report)
    if (tokenizer := corpus.tokenizer.stopping(settings.stopwords)).stopwords:
        corpus = dataclasses.replace(corpus, tokenizer=tokenizer)
        if len(kept := [word for word in corpus.words if not tokenizer.stops(word)]) < len(corpus.words):
            corpus = corpus.select(kept, settings.thread_count)
    if settings.ordered in (None, corpus.ordered):
        return corpus
    return dataclasses.replace(corpus, ordered=settings.keeps_order)


def _scan_sentences(
    source: Source, settings: TextSettings, tokenizer: Tokenizer | None, report: Report
) -> Corpus:
    if tokenizer and tokenizer.kind == "function" and callable(settings.tokenizer):
        tokenizer = dataclasses.replace(tokenizer, function=settings.tokenizer)
    if settings.group is None:
        corpus = _scan_text(source, settings, tokenizer, report)
    else:
        from firth.text.logs import scan_log  # loads Arrow and DuckDB

        corpus = scan_log(source, settings, tokenizer or Tokenizer("tokens"), report)
    if tokenizer is None:
        return learn_phrases(corpus, settings, report) if settings.phrases else corpus
    for book in tokenizer.phrases:
        corpus = join_phrases(corpus, book, settings.thread_count, report)
    return corpus


def _scan_text(source: Source, settings: TextSettings, tokenizer: Tokenizer | None, report: Report) -> Corpus:
    reader = SourceReader(source, settings, report)
    from firth.text.scanning import scan_tokens  # loads Numba, so a bad source is refused first

    chosen = tokenizer or (Tokenizer.of(settings) if reader.holds_texts else Tokenizer("tokens"))
    corpus = scan_tokens(reader, chosen, settings.thread_count)
    if tokenizer is None:
        note_unsegmented(corpus.words, corpus.counts, chosen)
    if reader.holds_single_ids and chosen.kind != "function":
        raise ValueError(
            f"the column {settings.column!r} holds a single id in each row, which makes no sentence; "
            "name the column of users, sessions or baskets with --group (group=)"
        )
    return corpus
