"""A trained model, and `train`, which makes one."""

import dataclasses
from collections.abc import Iterable, Set
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from firth import formats
from firth.files import StrPath
from firth.formats import Embeddings
from firth.remote import path_or_address
from firth.settings import Settings, checked
from firth.signatures import method_signature_of, signature_of
from firth.text import Corpus, Key, Source
from firth.training.checkpoint import checkpoint_path
from firth.training.history import Epoch
from firth.training.inherit import stored_settings
from firth.training.options import Options
from firth.training.prediction import Predictor
from firth.training.recommending import Recommendation, Recommender, recommender_of
from firth.training.run import run
from firth.training.signals import Signals
from firth.vectors import Vectors
from firth.vectors.checks import require_count
from firth.vectors.table import as_list, is_batch

TableName = Literal["input", "output", "sum", "concatenation"]


@dataclass(frozen=True)
class _TrainOnCall(Options, Settings):
    corpus: Source | Corpus


@dataclass(frozen=True, kw_only=True)
class _TrainCall(_TrainOnCall):
    start: "StrPath | Model | Vectors | None" = None


class Model:
    """Word vectors with all that is needed to predict words and to train on.

    `firth.train` makes one, and `Model.load` opens one.

    Attributes:
        embeddings: The keys and arrays, as a file holds them.
        settings: What it was last trained with.
        history: The record of each epoch, earlier runs included.
    """

    def __init__(self, embeddings: Embeddings) -> None:
        if embeddings.network is None:
            raise ValueError("these are vectors alone, not a full model")
        self.embeddings = embeddings
        self.settings = stored_settings(embeddings)
        self.history = [Epoch.from_json(record) for record in embeddings.network.history]

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Open a model that firth, fastText or Gensim saved.

        Args:
            path: The model's file.
        """
        path = path_or_address(path)
        embeddings = formats.read(path, network=True)
        if embeddings.network is None:
            raise ValueError(
                f"{path} holds vectors alone, not a full model; open it with firth.load, "
                "or train on from it with firth.train(corpus, start=path)"
            )
        try:
            return cls(embeddings)
        except ValueError as error:
            raise formats.FormatError(f"{path}: {error}") from None

    def save(self, path: StrPath, format: str = "firth") -> None:
        """Write the whole model. The old file stays whole until the new one is.

        Args:
            path: The file to write.
            format: One of `firth.formats.FORMATS`. Those that hold no model get the vectors alone.
        """
        formats.write(self.embeddings, path, format)

    @method_signature_of(_TrainOnCall)
    def train(self, corpus: Source | Corpus, **arguments: Any) -> "Model":
        """Train on, with the arguments of `firth.train`. New words join the end of the vocabulary.

        The model's settings hold unless others are given, and the learning rate starts at half its first.
        If the run fails or is interrupted, the model stays as it was.

        Args:
            corpus: A path, a list of Paths, or any iterable of texts or of token lists.
        """
        trained = train(corpus, start=self, **arguments)
        trained.history[: len(self.history)] = self.history
        self.__dict__ = trained.__dict__
        return self

    @cached_property
    def vectors(self) -> Vectors:
        """The usual word vectors: the input table, finished as `centre` and `spelling` say."""
        return Vectors.from_embeddings(dataclasses.replace(self.embeddings, network=None))

    @cached_property
    def _inputs(self) -> Vectors:
        model = self.embeddings
        assert model.network
        if model.ngrams or model.network.inputs is model.matrix:
            return self.vectors
        return Vectors.from_embeddings(dataclasses.replace(model, matrix=model.network.inputs, network=None))

    def table(self, name: TableName) -> Vectors:
        """The input table as it was trained, the output table, their sum or their concatenation.

        Args:
            name: "input", "output", "sum" or "concatenation".
        """
        checked("table", name, TableName)
        model = self.embeddings
        if name == "input":
            return self._inputs
        outputs = model.network.outputs if model.network else None
        if outputs is None:
            raise ValueError("hierarchical softmax has only the input table: its output rows are tree nodes")
        if name != "output":
            inputs = self._inputs.storage[:]
            outputs = inputs + outputs if name == "sum" else np.hstack([inputs, outputs])
        return Vectors.from_embeddings(Embeddings(model.keys, outputs, model.counts, model.tokenizer))

    def predict(self, words: Key | Iterable[Key], k: int = 10) -> list[tuple[Key, float]]:
        """The `k` most probable words as `[(word, probability), ...]`.

        Skip-gram predicts the context of a word, or the mean of that over several. CBOW predicts the centre
        of a bag of words.

        Args:
            words: One word, or several.
            k: How many words to return.
        """
        require_count("k", k)
        hidden = self._inputs.lookup(as_list(words))
        if not len(hidden):
            raise ValueError("a prediction needs at least one word")
        if self.settings.kind.cbow:
            hidden = hidden.mean(axis=0, keepdims=True)
        chances = Predictor(self.embeddings, self.settings).probabilities(hidden).mean(axis=0)
        best = np.argsort(-chances, kind="stable")[:k]
        return [(self.embeddings.keys[row], float(chances[row])) for row in best]

    def recommend(
        self,
        items: Key | Iterable[Key] | Iterable[Iterable[Key]],
        k: int = 10,
        repeats: bool = False,
        *,
        among: Iterable[Key] | None = None,
        exclude: Iterable[Key] | None = None,
    ) -> Recommendation | list[Recommendation]:
        """The `k` items that go best with some items, as `[(item, chance), ...]`.

        Unknown items are passed over. If none is known, the answer is the most popular.

        Args:
            items: One item or several, the latest last. A list of lists is a batch.
            k: How many items to return.
            repeats: Let the given items be recommended again.
            among: Recommend only these items.
            exclude: Never recommend these items.
        """
        listed = as_list(items)
        if any(map(is_batch, listed)):
            return self.recommender.recommend(listed, k, repeats, among, exclude)
        query = set(listed) if isinstance(items, Set) else listed
        return self.recommender.recommend([query], k, repeats, among, exclude)[0]

    @cached_property
    def recommender(self) -> Recommender:
        """What answers `recommend`."""
        return recommender_of(self.embeddings, self.settings)

    def __repr__(self) -> str:
        settings, size = self.settings, f"{len(self.embeddings.keys):,} words × {self.settings.dim}"
        return f"<Model: {size}, {settings.architecture}, {settings.objective}, {len(self.history)} epochs>"

    def _repr_html_(self) -> str:
        from firth.vectors.display import model_html

        return model_html(self.vectors, self.settings, [epoch.loss for epoch in self.history])


class SaveError(OSError):
    """Training finished, but the model could not be written. `model` holds it, to be saved elsewhere."""

    model: Model


@signature_of(_TrainCall)
def train(
    corpus: Source | Corpus, *, start: StrPath | Model | Vectors | None = None, **arguments: Any
) -> Model:
    """Train word2vec, and return the model.

    The keywords are the fields of `Settings`, which shape the model, and of `Options`, which shape the run.

    Args:
        corpus: A path, a list of Paths, or any iterable of texts or of token lists.
        start: A model or anyone's vectors, or the path of either, to go on from.
    """
    options, changes = Options.split(arguments)
    origin = start.embeddings if isinstance(start, Model) else start
    with Signals() as signals:
        embeddings, history = run(corpus, changes, options, origin, signals)
        model = Model(embeddings)
        model.history = history
        if options.output is not None:
            _save(model, options.output)
            signals.stop_after_saving(options.output)
    return model


def _save(model: Model, path: StrPath) -> None:
    try:
        model.save(path)
    except OSError as error:
        failure = SaveError(error.errno, error.strerror or str(error), str(path))
        failure.model = model
        failure.add_note("The trained model is this error's .model; at a prompt, sys.last_value.model")
        raise failure from None
    checkpoint_path(path).unlink(missing_ok=True)
