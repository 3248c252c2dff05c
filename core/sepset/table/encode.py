"""A table's columns in the two layouts that the kernels read."""

import os
from collections.abc import Sequence

import numpy as np

from sepset import _kernels
from sepset.errors import InputError
from sepset.table.table import Column


def instruction_set() -> str:
    """The fastest that this processor has, unless SEPSET_CPU names another."""
    available = _kernels.instruction_sets()
    chosen = os.environ.get("SEPSET_CPU") or available[0]
    if chosen not in available:
        raise InputError(f"SEPSET_CPU cannot be {chosen!r} here. Use {', '.join(available)}.")
    return chosen


def as_bitsets(columns: Sequence[Column], rows: int, threads: int) -> _kernels.Categorical:
    codes = [column.values if column.levels else np.empty(0, np.int16) for column in columns]
    levels = [len(column.levels or ()) for column in columns]
    return _kernels.Categorical(codes, levels, rows, instruction_set(), threads, lambda *_: True)


def as_correlations(columns: Sequence[Column], rows: int) -> _kernels.Gaussian:
    scores = np.empty((len(columns), rows))
    for score, column in zip(scores, columns, strict=True):
        np.divide(column.values, np.abs(column.values).max(), out=score)  # squares stay finite
        score -= score.mean()
        score /= np.sqrt(score @ score)
    correlations = scores @ scores.T
    # The last digits depend on the order of the rows, and would decide ties.
    return _kernels.Gaussian(correlations.round(12, out=correlations), rows)
