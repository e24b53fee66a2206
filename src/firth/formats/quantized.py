"""Rows of int8 with a scale each, which take a quarter of the room of float32."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

LEVELS = 127  # the code of a row's largest value
MAX_VALUE = 1e38  # a little under float32's, so that no code times its scale can overflow


@dataclass(frozen=True, eq=False)
class Quantized:
    """Stands in for a read-only matrix. Indexing chooses rows, and `np.asarray` turns them into float32."""

    codes: np.ndarray  # (..., dim) int8
    scales: np.ndarray  # (...) float32: what a code of 1 stands for in each row

    dtype: ClassVar[np.dtype] = np.dtype(np.int8)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.codes.shape

    @property
    def ndim(self) -> int:
        return self.codes.ndim

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + self.scales.nbytes

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> "Quantized":
        return Quantized(self.codes[rows], self.scales[rows])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        values = self.codes.astype(np.float32)
        values *= self.scales[..., None]
        return np.asarray(values, dtype)


def quantize(rows: np.ndarray) -> Quantized:
    """The nearest codes to finite float32 rows."""
    scales = scales_of(rows)
    codes = np.rint(rows / np.where(scales, scales, 1)[..., None])
    return Quantized(codes.clip(-LEVELS, LEVELS).astype(np.int8), scales)


def scales_of(rows: np.ndarray) -> np.ndarray:
    """For each row, the scale that gives its largest value the largest code."""
    largest = np.abs(rows).max(axis=-1)
    if (largest > MAX_VALUE).any():
        raise ValueError(f"int8 holds values up to {MAX_VALUE:g}, not {largest.max():g}")
    return largest / LEVELS
