"""Deciding which columns are categorical and which continuous."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sepset.errors import InputError
from sepset.table.table import Column

MOST_NUMERIC_LEVELS = 10
MOST_LEVELS = 4096


def typed_column(name: str, series: "pd.Series[Any]", kind: str | None) -> Column:
    """Text, booleans and at most 10 distinct whole values are categorical, unless `kind` says."""
    if series.dtype.kind in "iuf" or kind == "continuous":
        try:
            numbers = series.to_numpy(np.float64)
        except ValueError:
            raise InputError(f"Column {name!r} holds text. Take it out of --continuous.") from None
        if kind == "continuous" or (kind is None and not _few_whole_values(numbers)):
            return Column(name, numbers)
    codes, labels = pd.factorize(series, sort=True)
    if len(labels) > MOST_LEVELS:
        raise InputError(f"Column {name!r} has over {MOST_LEVELS} levels. Use --exclude.")
    return Column(name, codes.astype(np.int16), tuple(map(_label, labels)))


def _label(value: object) -> str:
    """A missing cell turns a column's 1 into 1.0, which is still the level 1."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _few_whole_values(numbers: NDArray[np.float64]) -> bool:
    numbers = numbers[~np.isnan(numbers)]
    return (
        bool(np.all(numbers == numbers.round())) and len(pd.unique(numbers)) <= MOST_NUMERIC_LEVELS
    )
