"""Every setting once: its name, default, range and help. Flags and file metadata derive from these."""

import dataclasses
import numbers
import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from firth import machine
from firth.checking import Checked as Checked
from firth.checking import Range as Range
from firth.checking import checked as checked
from firth.kinds import KINDS, Architecture, Kind, Objective

MAX_DIM = 65_536
MAX_NGRAM = 256  # characters

# word2vec as it was published. A stored model was trained so, wherever its record is silent.
TEXTBOOK: dict[str, Any] = {
    "epochs": 5,
    "sample": 1e-3,
    "weight_decay": 0.0,
    "ordered": True,
    "shuffle": False,
    "centre": False,
    "spelling": 0.0,
}


Dim = Annotated[int, Range(1, MAX_DIM)]
Window = Annotated[int, Range(1, 1_000_000_000)]
Seed = Annotated[int, Range(0, 2**64 - 1)]

if TYPE_CHECKING:
    TokenizerChoice = str | Callable[[str], Iterable[str]]
    Stopwords = Any  # a path or any iterable of keys, which becomes a tuple of strings
else:  # flags derive from the annotations, and a command line cannot give a function
    TokenizerChoice = str
    Stopwords = str | None


def _stopwords_in(given: Any) -> tuple[str, ...] | None:
    """The words of a list or a file. In a file, white space or commas part them, and `# ` opens a comment."""
    if isinstance(given, str | os.PathLike):
        try:
            text = Path(given).expanduser().read_text("utf-8-sig")
        except FileNotFoundError:
            raise FileNotFoundError(2, "no such file of stopwords; firth has no lists", str(given)) from None
        except UnicodeError:
            raise ValueError(f"the stopwords in {given} must be UTF-8 text") from None
        given = re.findall(r'[^\s,;"]+', re.sub(r"(?m)(^|\s)# .*", "", text))
    words = list(given) if isinstance(given, Iterable) else [] if given is None else [None]
    if not all(isinstance(word, str | numbers.Integral) for word in words):
        raise ValueError(f"stopwords must be a list of words or a file's path, not {given!r:.60}")
    return tuple(sorted(set(map(str, words)))) or None


@dataclass(frozen=True, kw_only=True)
class TextSettings(Checked):
    """How text becomes a vocabulary and a corpus of ids."""

    tokenizer: TokenizerChoice = "words"
    """`words` finds words, codes and emoji; `uax29` follows Unicode alone; `spaces` splits at spaces."""
    lowercase: bool = True
    """Put text in lower case."""
    encoding: str = "utf-8"
    """The encoding of text files. `auto` guesses it for each file."""
    unwrap: bool | None = None
    """Join the lines of prose that is wrapped at a fixed width. By default, each file is looked at."""
    column: str | None = None
    """The column that holds the text in JSON, CSV or Parquet files, or the items of a log."""
    group: str | None = None
    """The column that says whose each row of a log is, such as a user or a basket."""
    order: str | None = None
    """The column of numbers or ISO dates that puts a group's rows in order. Without it, a group is a set."""
    ordered: bool | None = None
    """Whether order matters within a sentence or group. If not, contexts are drawn afresh in each epoch."""
    quoting: bool | None = None
    """Whether quotation marks enclose the fields of a CSV or TSV file, or are part of its texts."""
    stopwords: Stopwords = None
    """Words to leave out: a UTF-8 file of them or, in Python, a list."""
    min_count: Annotated[int, Range(1)] = 5
    """Leave out words seen fewer times than this."""
    max_vocabulary: Annotated[int | None, Range(1)] = None
    """Keep only this many of the most frequent words."""
    phrases: bool = False
    """Learn collocations, and join each into one token such as new_york."""
    phrase_passes: Annotated[int, Range(1, 10)] = 1
    """Passes that learn phrases. Each may join those of the last into longer ones."""
    phrase_scoring: Literal["word2phrase", "npmi"] = "word2phrase"
    """The score of a phrase: word2phrase's, or normalised pointwise mutual information."""
    phrase_threshold: Annotated[float | None, Range(-1)] = None
    """Join phrases that score above this. The default is 10 for word2phrase and 0.5 for npmi."""
    phrase_min_count: Annotated[int | None, Range(1)] = None
    """Ignore phrases seen fewer times than this. The default is `min_count`, but at least 5."""
    phrase_connectors: tuple[str, ...] = ()
    """Words that may stand inside a phrase but never at either end, such as `of,the`."""
    phrase_delimiter: str = "_"
    """What joins the words of a phrase."""
    threads: Annotated[int | None, Range(1, 4096)] = None
    """Threads to work on. The default is the CPUs that this process may use."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not callable(self.tokenizer):
            checked("tokenizer", self.tokenizer, Literal["words", "uax29", "spaces"])
        try:
            "".encode("utf-8" if self.encoding == "auto" else self.encoding)
        except (LookupError, TypeError):
            raise ValueError(
                f"encoding must be auto, or a name such as utf-8 or cp1252, not {self.encoding!r}"
            ) from None
        self._check_columns()
        self._check_phrases()
        object.__setattr__(self, "stopwords", _stopwords_in(self.stopwords))

    def _check_columns(self) -> None:
        for name in "column", "group", "order":
            if not isinstance(getattr(self, name), str | None):
                raise ValueError(f"{name} must be a column's name, not {getattr(self, name)!r}")
        if self.order is not None and self.group is None:
            raise ValueError("order sorts the rows of each group, so name their column with --group (group=)")
        if self.group is not None and self.column is None:
            raise ValueError("a log needs its column of items too: name it with --column (column=)")
        if self.group is not None and self.group == self.column:
            raise ValueError(f"group and column must differ, but both are {self.column!r}")
        if self.phrases and not self.keeps_order:
            raise ValueError("phrases join tokens that follow one another, so sets have none")

    def _check_phrases(self) -> None:
        words = self.phrase_connectors
        if isinstance(words, str):
            words = (words,)
        if not isinstance(words, Collection) or not all(isinstance(word, str) for word in words):
            raise ValueError(f"phrase_connectors must be a list of words, not {words!r}")
        object.__setattr__(
            self, "phrase_connectors", tuple(sorted(" ".join(words).replace(",", " ").split()))
        )
        if not isinstance(self.phrase_delimiter, str):
            raise ValueError(f"phrase_delimiter must be a string, not {self.phrase_delimiter!r}")
        if self.phrase_scoring == "npmi" and (self.phrase_threshold or 0) >= 1:
            raise ValueError(f"with npmi, phrase_threshold must be below 1, not {self.phrase_threshold!r}")
        for field in dataclasses.fields(self):
            if (
                field.name.startswith("phrase_")
                and getattr(self, field.name) != field.default
                and not self.phrases
            ):
                raise ValueError(
                    f"{field.name} does nothing unless phrases are on: add --phrases (phrases=True)"
                )

    @property
    def keeps_order(self) -> bool:
        """`ordered` or, where that is left open, True for all but a log without `order`."""
        if self.ordered is not None:
            return self.ordered
        return self.group is None or self.order is not None

    @property
    def thread_count(self) -> int:
        return self.threads or machine.cpus()


@dataclass(frozen=True, kw_only=True)
class VectorSettings(TextSettings):
    """How vectors are finished, whether they were trained or counted."""

    centre: bool | None = None
    """Take off what all vectors have in common. By default it is done from 100 words up."""
    spelling: Annotated[float | None, Range(0, 1)] = None
    """The share that a word takes of what its character n-grams predict. 0 turns it off."""


@dataclass(frozen=True, kw_only=True)
class Settings(VectorSettings):
    """How a word2vec model is trained."""

    architecture: Architecture = "skipgram"
    """Predict each context word from the centre (skipgram), or the centre from its context (cbow)."""
    objective: Objective = "negative"
    """Negative sampling, hierarchical softmax, full softmax, or the first two together."""
    dim: Dim = 100
    """Dimensions of a vector."""
    window: Window = 5
    """How many words on each side count as context."""
    dynamic_window: bool = True
    """Give nearer words more weight, as if each window's size were drawn from 1 to `window`."""
    negative: Annotated[int, Range(1, 10_000)] = 5
    """Sampled negatives per prediction."""
    negative_exponent: Annotated[float, Range(-10, 10)] = 0.75
    """Negatives are drawn in proportion to their count raised to this power."""
    sample: Annotated[float | None, Range(0)] = None
    """Thin out words with about this share of the corpus or more. 0 keeps all; by default it is chosen."""
    epochs: Annotated[int | None, Range(1)] = None
    """Passes over the corpus. The default is 5 for a large corpus, and up to 50 for a small one."""
    shuffle: bool = True
    """Take stretches of the corpus in a new random order in each epoch."""
    learning_rate: Annotated[float | None, Range(0, open_below=True)] = None
    """The rate at the start. The default is the measured best for the architecture and objective."""
    final_learning_rate: Annotated[float | None, Range(0)] = None
    """The rate at the end; it falls in a straight line. The default is 1/250 of the first."""
    weight_decay: Annotated[float | None, Range(0)] = None
    """How strongly rows are drawn towards zero. The default is chosen from the corpus; 0 turns it off."""
    subwords: tuple[int, int] | None = None
    """The shortest and longest character n-grams, such as 3 6, for fastText's model."""
    buckets: Annotated[int, Range(1, 2**31 - 1)] = 2_000_000
    """How many hash buckets the n-grams share. Only those in use take memory."""
    optimizer: Literal["sgd", "momentum", "adagrad", "rmsprop", "adam"] = "adam"
    """The optimiser of full softmax."""
    batch_size: Annotated[int | None, Range(1, 1_000_000)] = None
    """Centre words in one mini-batch of full softmax. The default grows with the corpus."""
    seed: Seed = 1
    """The seed of all random draws."""
    deterministic: bool = False
    """Give the same bits for the same seed on any number of threads."""
    device: str = "cpu"
    """Where to train: cpu, cuda, or one GPU of several such as cuda:1."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.subwords is not None:
            self._check_subwords()
        if not isinstance(self.device, str) or not re.fullmatch(r"cpu|cuda(:\d+)?", self.device):
            raise ValueError(f"device must be cpu, cuda, or one GPU such as cuda:1, not {self.device!r}")
        if self.device != "cpu" and (self.kind.tree or self.kind.full_softmax):
            raise ValueError(
                f"a GPU trains with negative sampling alone, not the objective {self.objective!r}"
            )
        if self.device != "cpu" and self.deterministic:
            raise ValueError("a GPU adds its steps in no fixed order, so it cannot be deterministic")

    def _check_subwords(self) -> None:
        pair = self.subwords
        whole = (
            isinstance(pair, tuple | list) and [isinstance(n, numbers.Integral) for n in pair] == [True] * 2
        )
        if not (pair and whole and 1 <= pair[0] <= pair[1] <= MAX_NGRAM):
            raise ValueError(
                f"subwords must be two lengths from 1 to {MAX_NGRAM}, such as (3, 6), not {pair!r}"
            )
        object.__setattr__(self, "subwords", (int(pair[0]), int(pair[1])))
        if self.kind.full_softmax:
            raise ValueError(
                "subwords train with negative sampling or hierarchical softmax, not full softmax"
            )
        if self.centre or self.spelling:
            raise ValueError(
                "centre and spelling do not go with subwords, since they would not reach unseen words"
            )

    @property
    def kind(self) -> Kind:
        return KINDS[self.architecture, self.objective]

    @property
    def negatives(self) -> int:
        """The negatives that each prediction really gets."""
        return self.negative if self.kind.negatives else 0

    def to_json(self) -> dict[str, Any]:
        """What a file keeps: not the threads, which belong to the machine, and no function."""
        record = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in record.items()
            if name != "threads" and not callable(value)
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        return cls().changed(**record)
