"""One run from end to end: check, read, prepare the tables, and train."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from firth import formats
from firth.backends import Backend, Job, open_backend, require_device
from firth.files import StrPath, require_space
from firth.formats import Embeddings
from firth.progress import Progress, Report, reporter
from firth.remote import path_or_address
from firth.settings import Settings
from firth.text import Corpus, Holds, Source, read_corpus, source_files
from firth.text.reading import scan_held_out
from firth.training.checkpoint import Checkpoints, checkpoint_path, model_bytes, require_no_unfinished_run
from firth.training.cluster import open_cluster_backend, read_on_cluster, shards_here
from firth.training.defaults import BY_SIZE, summary
from firth.training.habits import keep_habits
from firth.training.history import Epoch, RunState
from firth.training.inherit import first_rate, inherited_settings, observed_counts, with_implied_counts
from firth.training.item_defaults import holds_items, with_item_defaults
from firth.training.learner import Learner, prepare
from firth.training.loop import Loop
from firth.training.monitor import Monitor, best_epoch
from firth.training.options import Options
from firth.training.signals import Signals
from firth.training.walk_defaults import walk_decay_scales
from firth.vectors import Vectors, read_sets
from firth.vectors.table import as_list

Opener = Callable[[Job, Corpus], Backend]


def run(
    source: Source | Corpus,
    changes: dict[str, Any],
    options: Options,
    start: StrPath | Embeddings | Vectors | None,
    signals: Signals,
) -> tuple[Embeddings, list[Epoch]]:
    """The trained model and its history. All that can be checked is checked before the corpus is read."""
    base = _open(start)
    settings = inherited_settings(base, changes) if base else Settings(**changes)
    frozen, sets = _frozen_rows(options, base), read_sets(options.evaluate)
    _require_output(options, source, start)
    with reporter(options.progress) as report, _reading(source, settings, base, options, report) as corpus:
        corpus.require_pairs()
        settings = settings.changed(ordered=corpus.ordered)
        held_out = _held_out(options, corpus, settings)
        chosen = [name for name in BY_SIZE if getattr(settings, name) is None]
        if of_items := holds_items(corpus):  # further training keeps the model's own window and negatives
            settings = with_item_defaults(
                settings, corpus, vars(settings) if base and base.network else changes
            )
        learner = _learner(corpus, settings, base)
        learner.freeze(frozen)
        report(Progress("settings", 1, 1, summary(learner.job.settings), is_note=True))
        if options.output is not None:
            require_space(options.output, model_bytes(learner))
        monitor = Monitor(learner, held_out, options.patience, sets, options.callback)
        state = _fit(learner, corpus, monitor, options, report, signals)
        model = _finish(learner, state, chosen, corpus.holds)
        if of_items and corpus.ordered:
            keep_habits(model, learner.job.settings, corpus)
    return model, state.history


def _reading(
    source: Source | Corpus, settings: Settings, base: Embeddings | None, options: Options, report: Report
) -> AbstractContextManager[Corpus]:
    tokenizer, known = (base.tokenizer, base.keys) if base else (None, ())
    if options.cluster is not None:
        return read_on_cluster(options.cluster, options.workers, source, settings, tokenizer, known, report)
    require_device(settings, len(known))
    return nullcontext(read_corpus(source, settings, tokenizer=tokenizer, known=known, report=report))


def _fit(
    learner: Learner,
    corpus: Corpus,
    monitor: Monitor,
    options: Options,
    report: Report,
    signals: Signals,
) -> RunState:
    base, checkpoints = learner.base, None
    opener = open_backend if options.cluster is None else open_cluster_backend
    earlier = list(map(Epoch.from_json, base.network.history)) if base and base.network else []
    if options.output is not None:
        facts = {
            "the corpus or the number of workers" if options.cluster else "the corpus": corpus.fingerprint(),
            "the validation text": None if monitor.validation is None else monitor.validation.fingerprint(),
            "patience": monitor.patience,
        }
        checkpoints = Checkpoints(options.output, learner, facts, options.checkpoint_every)
    resuming = checkpoints is not None and options.resume and checkpoints.path.exists()
    if base and not base.network and not resuming:
        _fit_outputs(learner, corpus, opener, report)
    with closing(opener(learner.job, corpus)) as backend:
        resumed = checkpoints.resume(backend, len(corpus)) if checkpoints and options.resume else None
        state = resumed or RunState(earlier)
        hook = monitor if monitor.is_needed else None
        Loop(learner, backend, corpus, state, hook, checkpoints, report, signals=signals).run()
    return state


def _fit_outputs(learner: Learner, corpus: Corpus, opener: Opener, report: Report) -> None:
    """Vectors alone bring no output table. One pass learns it while they are frozen."""
    assert learner.base
    held = learner.with_job(
        settings=learner.job.settings.changed(epochs=1), rate_scales=learner.job.rate_scales.copy()
    )
    held.freeze(np.arange(len(learner.base.keys)))
    with closing(opener(held.job, corpus)) as backend:
        Loop(held, backend, corpus, RunState([]), report=report, stage="fitting").run()


def _finish(learner: Learner, state: RunState, chosen: list[str], holds: Holds) -> Embeddings:
    settings, base = learner.job.settings, learner.base
    if base:  # each further run starts from the same first rate
        settings = settings.changed(learning_rate=first_rate(base, settings))
    kept: dict[str, Any] = {} if state.best is None else {"kept_epoch": best_epoch(state).epoch}
    learner = learner.with_job(settings=settings, tables=learner.job.tables.packed())
    model = learner.embeddings(
        history=[record.to_json() for record in state.history],
        state=kept | {"chosen": chosen, "holds": holds},
    )
    return with_implied_counts(model, base) if base else model


def _open(start: StrPath | Embeddings | Vectors | None) -> Embeddings | None:
    if isinstance(start, Vectors):
        return start.to_embeddings()
    if start is None or isinstance(start, Embeddings):
        return start
    if not isinstance(start, str | os.PathLike):
        raise ValueError(f"start must be a path, a Model or Vectors, not {type(start).__name__}")
    return formats.read(start, network=True)


def _require_output(options: Options, source: Source | Corpus, start: Any) -> None:
    if options.output is None:
        return
    if options.cluster is not None:
        source = shards_here(source)
    texts = [
        text for text in (source, options.validation) if text is not None and not isinstance(text, Corpus)
    ]
    inputs: list[StrPath] = [path for text in texts for path in source_files(text)]
    inputs += [
        path_or_address(path)
        for path in (start, *as_list(options.evaluate))
        if isinstance(path, str | os.PathLike)
    ]
    for path in Path(options.output), checkpoint_path(options.output):
        formats.require_output(path, "firth", inputs, force=options.force, model=True)
    if not options.resume:
        require_no_unfinished_run(options.output)


def _frozen_rows(options: Options, base: Embeddings | None) -> np.ndarray:
    if options.freeze is False or options.freeze is None:
        return np.empty(0, np.int64)
    if base is None:
        raise ValueError("freeze holds the vectors of an earlier model, so give one as start= (--from)")
    if options.freeze is True:
        return np.arange(len(base.keys))
    vectors = Vectors.from_embeddings(base)
    return np.array([vectors.index(word) for word in as_list(options.freeze)], np.int64)


def _learner(corpus: Corpus, settings: Settings, base: Embeddings | None) -> Learner:
    counts = corpus.counts.copy()
    if base and (earlier := observed_counts(base)) is not None:
        counts[: len(base.keys)] += earlier
    learner = prepare(corpus.words, counts, corpus.tokenizer, settings, base, corpus.holds)
    if corpus.holds == "walks":
        learner = learner.with_job(decay_scales=walk_decay_scales(learner.job, corpus))
    if base is None:
        return learner
    # The earlier text is not there to hold a row up, so decay acts only on this text's share of it.
    now, ever = (learner.job.row_sums(each) for each in (corpus.counts, counts))
    return learner.with_job(
        decay_scales=(learner.job.decay_scales * now / np.maximum(ever, 1)).astype(np.float32)
    )


def _held_out(options: Options, corpus: Corpus, settings: Settings) -> Corpus | None:
    if options.validation is None:
        return None
    held_out = scan_held_out(options.validation, settings, corpus.tokenizer, corpus.words).select(
        corpus.words
    )
    try:
        held_out.require_pairs()
    except ValueError:
        raise ValueError("no sentence of the validation text holds two words of the vocabulary") from None
    return held_out
