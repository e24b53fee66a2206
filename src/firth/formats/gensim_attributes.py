"""The attributes of an object that Gensim pickled, wherever it stored them."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from firth.formats.gensim_pickle import Call, Pickle
from firth.formats.npz import npy_array, npz_arrays
from firth.formats.streams import Source, converted


@dataclass(frozen=True)
class SideFile:
    """Stands for an array that lies beside the pickle."""

    ending: str  # of its name, such as `.wv.vectors`


@dataclass(frozen=True)
class Attributes:
    """Methods are given names from our own code alone, so a pickle cannot point at other files."""

    source: Source
    pickle: Pickle
    state: dict[Any, Any]

    @classmethod
    def of(cls, source: Source, pickle: Pickle, saved: Call, prefix: str = "") -> Self:
        beside = {
            name: SideFile(f"{prefix}.{name}") for name in pickle.scalars(saved.state.get("__numpys", ()))
        }
        return cls(source, pickle, saved.state | beside)

    def part(self, name: str) -> Self:
        """The attributes of one of these attributes, such as `wv`."""
        return self.of(self.source, self.pickle, self.state[name], f".{name}")

    def changed(self, changes: dict[str, Any]) -> Self:
        return replace(self, state=self.state | changes)

    def scalars(self) -> dict[str, Any]:
        values = zip(self.pickle.scalars(self.state), self.pickle.scalars(self.state.values()))
        return {name: value for name, value in values if isinstance(value, str | int | float | None)}

    def has(self, name: str) -> bool:
        return self.state.get(name) is not None

    def array(self, name: str) -> np.ndarray:
        if not isinstance(value := self.state[name], SideFile):
            return self.pickle.array(value)
        packed = self.source.path.suffix in (".gz", ".bz2")
        path = Path(f"{self.source.path}{value.ending}.{'npz' if packed else 'npy'}")
        if not path.is_file():
            raise self.source.error(f"Gensim saved a part of it as {path.name}, which must lie beside it")
        if not packed:
            return npy_array(np.memmap(path, mode="r").view(np.ndarray))
        with path.open("rb") as file:
            return npz_arrays(file, ["val"])["val"]

    def table(self, name: str, most_rows: float = math.inf, array: np.ndarray | None = None) -> np.ndarray:
        """As finite float32 rows. `array` is the attribute, if it has been read already."""
        table = self.array(name) if array is None else array
        if table.ndim != 2 or table.dtype.kind not in "fiu" or not table.shape[1]:
            raise ValueError(f"{name} is not a table of numbers")
        # Gensim replaces the files one by one, so a save that was cut off leaves new ones beside old ones.
        if isinstance(self.state[name], SideFile) and len(table) > most_rows:
            raise ValueError(
                f"{name} has {len(table):,} rows for {most_rows:,} keys, as if from another save"
            )
        table = converted(table)
        self.source.require_finite(table, what=f"{name}, row")
        return table

    def key_attribute(self, name: str, size: int) -> Any:
        """Its value for each of the first `size` keys."""
        values = self.state["expandos"][name]
        return (self.pickle.scalars(values) if isinstance(values, list) else self.pickle.array(values))[:size]
