"""`save` and `load`, which every class shares. What is saved is a firth file."""

import datetime
import itertools
import shutil
import tempfile
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, Self

import numpy as np

from firth import formats
from firth.files import StrPath
from firth.formats import Embeddings
from firth.formats.gensim_notes import pack, unpack
from firth.gensim.errors import WrongKindError

Notes = dict[str, Any]

_CLASSES: dict[str, Any] = {}  # by name. Each class of `models` enters itself


class _ClassOnly(classmethod):
    """`model.load(path)` looks as if it filled `model`, and would leave it as it was."""

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is not None:
            raise AttributeError(
                f"load makes a new object, so call it on the class: {owner.__name__}.load(path)"
            )
        return super().__get__(instance, owner)


class SaveLoad:
    """A class that is saved as a firth file. It defines `_to_embeddings`, and `_restore` for the way back."""

    _holds = "vectors"

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        _CLASSES.setdefault(cls.__name__, cls)

    def save(
        self,
        fname_or_handle: Any = None,
        separately: Any = None,
        sep_limit: int = 0,
        ignore: Collection[str] = (),
        pickle_protocol: int = 4,
        *,
        fname: Any = None,
    ) -> None:
        """Write one firth file, to a path or to an open binary file."""
        write(self._to_embeddings(), fname or fname_or_handle, "firth")

    @_ClassOnly
    def load(cls: Any, fname: StrPath, mmap: str | None = None) -> Any:
        """Open a firth file or one that Gensim saved. With `mmap="r"`, tables stay on disk, read-only."""
        embeddings = read(fname, network=True)
        try:
            notes = unpack(embeddings.notes)
            kind = _CLASSES[_class_name(embeddings, notes, cls)]
            if kind._holds == cls._holds or (kind._holds, cls._holds) == ("a model", "vectors"):
                kind = cls if issubclass(cls, kind) else kind
                return kind._of(embeddings, notes, mmap == "r")
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise formats.FormatError(f"{fname}: its Gensim attributes are damaged: {error}") from None
        raise WrongKindError(f"{fname} holds {kind._holds}, not {cls._holds}; use {kind.__name__}.load")

    def add_lifecycle_event(self, event_name: str, log_level: int = 0, **event: Any) -> None:
        record = {**event, "event": event_name, "datetime": datetime.datetime.now().isoformat()}
        self.lifecycle_events = [*(getattr(self, "lifecycle_events", None) or ()), record]

    def _to_embeddings(self) -> Embeddings:
        raise NotImplementedError

    def _restore(self, embeddings: Embeddings, notes: Notes, mapped: bool) -> None:
        raise NotImplementedError

    @classmethod
    def _of(cls, embeddings: Embeddings, notes: Notes | None = None, mapped: bool = False) -> Self:
        """The object for a file's content. A subclass's own constructor is not run, as in unpickling."""
        made = cls.__new__(cls)
        made._restore(embeddings, notes or {}, mapped)
        return made


def plain_attributes(owner: Any) -> dict[str, Any]:
    """The attributes that are plain data, the user's own included."""
    return {name: value for name, value in vars(owner).items() if name[0] != "_" and _is_plain(value)}


def set_attributes(owner: Any, attributes: Mapping[str, Any]) -> None:
    """Those from a file, which may replace no method, property or private attribute."""
    for name, value in attributes.items():
        if name.isidentifier() and name[0] != "_" and name != "wv" and not hasattr(type(owner), name):
            setattr(owner, name, value)


def _class_name(embeddings: Embeddings, notes: Notes, asked: Any) -> str:
    """As in Gensim, the class that saved a file is the class that comes back."""
    if embeddings.tokenizer and embeddings.tokenizer.phrases and not embeddings.keys:
        return "Phrases" if "tally.keys" in notes else "FrozenPhrases"
    if embeddings.network and (asked._holds != "vectors" or "attributes" in notes):
        is_fasttext = embeddings.ngrams or "word_ngrams" in notes.get("attributes", ())
        return "FastText" if is_fasttext else "Word2Vec"
    return "FastTextKeyedVectors" if embeddings.ngrams else "KeyedVectors"


def _is_plain(value: Any) -> bool:
    if isinstance(value, np.ndarray):  # tables have places of their own
        return False
    try:
        return bool(pack({"": value}))
    except (ValueError, TypeError):
        return False


def writable(table: np.ndarray, mapped: bool) -> np.ndarray:
    """A table from a reader, as one that may be written unless it is to stay mapped."""
    table = np.asarray(table)  # int8 rows become float32
    return table if mapped or table.flags.writeable else np.array(table, order="C")


def read(source: Any, **options: Any) -> Embeddings:
    """From a path, or from an open binary file."""
    if not hasattr(source, "read"):
        return formats.read(source, **options)
    with _scratch() as path:
        with path.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        return formats.read(path, **options)


def write(embeddings: Embeddings, target: Any, format: str, **options: Any) -> None:
    """To a path, or to an open binary file."""
    if hasattr(target, "write"):
        with written(embeddings, format, **options) as content:
            shutil.copyfileobj(content, target)
    else:
        with nullcontext() if embeddings.network else keeping_model(target):
            formats.write(embeddings, target, format, **options)


@contextmanager
def keeping_model(path: StrPath) -> Iterator[None]:
    """Gensim lets vectors replace a full model. So that nothing is lost, a model at `path` moves aside."""
    if not formats.holds_model(path):
        yield
        return
    names = (Path(f"{path}.full-model-{number}") for number in itertools.count(1))
    aside = Path(path).rename(next(name for name in names if not name.exists()))
    try:
        yield
    except BaseException:
        aside.replace(path)
        raise
    warnings.warn(f"vectors alone have replaced the full model {path}, which is now {aside}", stacklevel=5)


@contextmanager
def written(embeddings: Embeddings, format: str, **options: Any) -> Iterator[BinaryIO]:
    """The bytes of the file that `write` would make."""
    with _scratch() as path:
        formats.write(embeddings, path, format, **options)
        with path.open("rb") as content:
            yield content


@contextmanager
def _scratch() -> Iterator[Path]:
    # Windows cannot delete a file whose tables are still mapped.
    with tempfile.TemporaryDirectory(prefix="firth-", ignore_cleanup_errors=True) as folder:
        yield Path(folder, "content")
