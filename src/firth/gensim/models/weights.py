"""A model's attributes and arrays, and their way into and out of firth's learner and files."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any

import numpy as np

from firth import machine
from firth.formats import Embeddings, Network
from firth.formats.gensim_notes import pack, padded, whole
from firth.gensim.models.subwords import FastTextKeyedVectors
from firth.gensim.rates import attributes_of, settings_of, stored_settings_of, usual_context
from firth.gensim.saving import Notes, plain_attributes, set_attributes, writable
from firth.settings import Settings
from firth.vectors.checks import require_count

if TYPE_CHECKING:
    from firth.training.learner import Learner


class Weights:
    """The part of `Word2Vec` that holds its arrays. Users may assign to them, so each run copies them."""

    _holds = "a model"
    wv: Any
    syn1: Any
    syn1neg: Any
    workers: int
    cbow_mean: int
    ns_exponent: float
    _history: list[dict[str, Any]]

    def prepare_weights(self, update: bool = False) -> None:
        """Make rows for all the keys or, with `update`, for those that have none."""
        wv = self.wv
        if not update:
            wv.vectors, wv._tree, self._history = np.empty((0, wv.vector_size), np.float32), None, []
            wv._reorderings.clear()
            if self._has_subwords:
                wv.vectors_vocab = wv.vectors
                wv._clear_ngrams()
            for name in ("syn1", "syn1neg"):
                vars(self).pop(name, None)
        if len(wv):
            self._copy_from(self._learner(self._settings(), len(wv.vectors)))

    def init_weights(self) -> None:
        self.prepare_weights()

    def update_weights(self) -> None:
        self.prepare_weights(update=True)

    @property
    def cum_table(self) -> np.ndarray:
        """The cumulative distribution of negatives, out of 2³¹ − 1."""
        from firth.backends.sampling import noise_distribution

        chances = noise_distribution(np.maximum(self.wv._counts(), 1), self.ns_exponent)
        return (chances.cumsum() * (2**31 - 1)).round().astype(np.uint32)

    def estimate_memory(self, vocab_size: int | None = None, report: Any = None) -> dict[str, int]:
        """The bytes that each part takes, roughly, and their `total`."""
        size, settings = vocab_size or len(self.wv), self._settings()
        tables = {"vectors": True, "syn1": settings.kind.tree, "syn1neg": settings.kind.negatives}
        report = {**(report or {}), "vocab": 150 * size}
        report |= {name: 4 * size * settings.dim for name, is_there in tables.items() if is_there}
        if self._has_subwords:
            report |= {"syn0_vocab": report["vectors"], "syn0_ngrams": self.wv._ngrams.matrix.nbytes}
        return report | {"total": sum(report.values())}

    def _settings(self, **changes: Any) -> Settings:
        require_count("workers", whole(self.workers))
        settings = settings_of(vars(self) | {"vector_size": self.wv.vector_size} | changes)
        return self._with_subwords(settings.changed(threads=min(int(self.workers), machine.cpus())))

    def _with_subwords(self, settings: Settings) -> Settings:
        if getattr(self.wv, "bucket", 0):
            return settings.changed(subwords=(max(self.wv.min_n, 1), self.wv.max_n), buckets=self.wv.bucket)
        return settings

    @property
    def _has_subwords(self) -> bool:
        return isinstance(self.wv, FastTextKeyedVectors)

    def _outputs(self) -> np.ndarray | None:
        """`syn1neg`, in the present order of the keys."""
        while self.wv._reorderings:
            order = self.wv._reorderings.pop(0)
            if hasattr(self, "syn1neg"):
                self.syn1neg = padded(self.syn1neg, len(order))[order]
        return getattr(self, "syn1neg", None)

    def _network(self, settings: Settings, size: int) -> Network:
        """The tables of the first `size` words. Output rows that are missing count as untrained."""
        from firth.formats.huffman import huffman_tree
        from firth.training.grafting import grown_tree

        def table(name: str, rows: Any) -> np.ndarray:
            rows = np.empty((0, settings.dim), np.float32) if rows is None else np.asarray(rows)
            if rows.ndim != 2 or rows.shape[1] != settings.dim or len(rows) > size:
                raise ValueError(
                    f"{name} has the shape {rows.shape}, which does not fit {size} keys × {settings.dim}"
                )
            return padded(rows, size)

        wv, outputs, nodes, tree = self.wv, None, None, None
        if len(wv.vectors) != size:
            raise ValueError(f"wv.vectors has {len(wv.vectors)} rows, but there are {size} keys")
        if settings.kind.negatives:
            outputs = table("syn1neg", self._outputs())
        if settings.kind.tree and size:
            nodes = table("syn1", getattr(self, "syn1", None) if wv._tree else None)[:-1]
            counts = np.maximum(wv._counts()[:size], 1)
            tree = grown_tree(wv._tree, counts) if wv._tree else huffman_tree(counts)
        inputs = table("vectors_vocab", wv.vectors_vocab) if self._has_subwords else wv.vectors
        return Network(settings.to_json(), inputs, outputs, nodes, tree, self._history)

    def _starting_point(self, settings: Settings, size: int) -> Embeddings:
        """What a learner starts from. The engine knows only the mean, so a sum goes into the output rows."""
        wv, network = self.wv, self._network(settings, size)
        if (terms := self._terms_in_sum(settings)) != 1:
            tables = {name: getattr(network, name) for name in ("outputs", "nodes")}
            network = dataclasses.replace(
                network, **{n: t * terms for n, t in tables.items() if t is not None}
            )
        ngrams = wv._ngrams_to_train() if settings.subwords else None
        return Embeddings(wv.index_to_key[:size], wv.vectors, ngrams=ngrams, network=network)

    def _terms_in_sum(self, settings: Settings) -> int:
        return 1 if self.cbow_mean or not settings.kind.cbow else usual_context(settings)

    def _learner(self, settings: Settings, known: int) -> Learner:
        """Tables for all the keys, of which the first `known` keep their rows."""
        from firth.training.learner import prepare

        base = self._starting_point(settings, known) if known else None
        return prepare(self.wv.index_to_key, np.maximum(self.wv._counts(), 1), None, settings, base)

    def _with_locks(self, learner: Learner) -> Learner:
        """The learner with its scales multiplied by the `lockf` arrays, as they stand now."""
        wv, rate_scales, tables = self.wv, learner.job.rate_scales.copy(), learner.job.tables
        rate_scales[: len(wv)] *= wv._lock_factors(
            wv.vectors_vocab_lockf if self._has_subwords else wv.vectors_lockf
        )
        if learner.buckets is not None:
            rate_scales[len(wv) : tables.first_output] *= np.take(
                wv.vectors_ngrams_lockf, learner.buckets % len(wv.vectors_ngrams_lockf)
            )
        balance = (
            self._terms_in_sum(learner.job.settings) ** 1.5
        )  # undoes the scale of `_starting_point` in each step
        rate_scales[: tables.first_output] /= balance
        rate_scales[tables.first_output :] *= balance
        # As in Gensim, a word moves no further for being in a narrow window.
        return learner.with_job(
            rate_scales=rate_scales, context_scale=1 / usual_context(learner.job.settings)
        )

    def _copy_from(self, learner: Learner) -> None:
        """Copy the learner's rows out, into the arrays that users may be holding where they still fit."""
        wv, tables, terms = self.wv, learner.job.tables, self._terms_in_sum(learner.job.settings)
        if learner.buckets is not None:
            wv._update_ngrams(learner.buckets, tables.ngrams)
        if self._has_subwords:
            wv.vectors_vocab = _copied_into(wv.vectors_vocab, tables.words)
            wv.adjust_vectors()
        else:
            wv.vectors = _copied_into(wv.vectors, tables.words)
        if len(tables.outputs):
            self.syn1neg = _copied_into(getattr(self, "syn1neg", None), tables.outputs, terms)
        if tree := learner.job.tree:
            wv._tree = tree
            self.syn1 = _copied_into(getattr(self, "syn1", None), padded(tables.nodes, len(wv)), terms)

    def _to_embeddings(self) -> Embeddings:
        attributes = plain_attributes(self)
        settings = self._with_subwords(stored_settings_of(attributes | {"vector_size": self.wv.vector_size}))
        network = self._network(settings, len(self.wv))
        notes = pack(self.wv._notes() | {"attributes": attributes})
        return dataclasses.replace(self.wv._to_embeddings(), network=network, notes=notes)

    def _set_defaults(self) -> None:
        raise NotImplementedError

    def _restore(self, embeddings: Embeddings, notes: Notes, mapped: bool) -> None:
        network = embeddings.network
        assert network
        self._set_defaults()
        set_attributes(self, notes.get("attributes") or attributes_of(embeddings))
        self.wv = type(self.wv)._of(embeddings, notes, mapped)
        self.wv._tree, self._history = network.tree, list(network.history)
        if network.outputs is not None:
            self.syn1neg = writable(network.outputs, mapped)
        if network.nodes is not None:
            self.syn1 = padded(network.nodes, len(self.wv))


def _copied_into(old: Any, rows: np.ndarray, divisor: int = 1) -> np.ndarray:
    fits = isinstance(old, np.ndarray) and old.shape == rows.shape and old.dtype == rows.dtype
    return np.divide(
        rows, divisor, out=old if fits and old.flags.writeable else np.empty(rows.shape, rows.dtype)
    )
