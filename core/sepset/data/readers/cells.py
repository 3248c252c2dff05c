"""A column's cells before they have a kind: plain numbers, or words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[Any]


@dataclass
class Words:
    """Cells as -1 or an index into `labels`, which all occur. So each text is judged once."""

    codes: NDArray[Any]
    labels: list[Any]

    def __len__(self) -> int:
        return len(self.codes)

    @classmethod
    def of(cls, cells: "Cells") -> "Words":
        if isinstance(cells, Words):
            return cells
        if cells.dtype.kind in "bi" and cells.itemsize == 1:  # two values need no hashing
            low, high = cells.min(), cells.max()
            if int(high) - int(low) == 1:
                return cls((cells == high).view(np.int8), [low.item(), high.item()])
        codes, labels = pd.factorize(cells)
        return cls(codes.astype(_code_type(len(labels))), labels.tolist())

    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes.astype(np.intp) + 1, minlength=len(self.labels) + 1)[1:]

    def recoded(self, values: Sequence[float], gap: float, dtype: type) -> NDArray[Any]:
        """Each cell's entry in `values`, which has one for each label."""
        if gap == -1 and values == list(range(len(values))):
            return self.codes.astype(dtype)
        return np.array([*values, gap], dtype).take(self.codes)


Cells: TypeAlias = Numbers | Words


def cells_of(series: "pd.Series[Any]") -> Cells:
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        values: Any = series.array
        return Words(values.codes, dtype.categories.tolist())
    if dtype.kind == "m":
        return np.asarray(series.dt.total_seconds(), np.float64)
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        array = series.to_numpy()
        if dtype.kind == "b":
            return _spelt(Words.of(array))
        small = dtype.kind != "f" and array.min() >= -128 and array.max() < 128
        return array.astype(np.int8) if small else array
    if dtype.kind in "iuf":
        return series.to_numpy(np.float64, na_value=np.nan)
    try:
        words = Words.of(series.to_numpy(object))
    except TypeError:  # lists and the like
        words = Words.of(series.map(str, na_action="ignore").to_numpy(object))
    return _spelt(words)


def _spelt(words: Words) -> Words:
    """As keys True and 1 are equal, and as levels they are not."""
    return Words(words.codes, [str(v) if isinstance(v, bool) else v for v in words.labels])


def joined(parts: Sequence[Cells]) -> Cells:
    """One column from its pieces. A word in any piece makes words of all."""
    if len(parts) == 1:
        return parts[0]
    arrays = [part for part in parts if not isinstance(part, Words)]
    if len(arrays) == len(parts):
        return np.concatenate(arrays)
    index: dict[Any, int] = {}
    pieces = []
    for words in map(Words.of, parts):
        codes = [index.setdefault(label, len(index)) for label in words.labels]
        pieces.append(words.recoded(codes, -1, _code_type(len(index))))
    return Words(np.concatenate(pieces), list(index))


def _code_type(labels: int) -> type:
    return np.int8 if labels < 2**7 else np.int32
