"""A table's columns in the two layouts that the kernels read."""

import os
from collections.abc import Sequence
from itertools import accumulate, pairwise
from operator import add

import numpy as np
from numpy.typing import NDArray

from sepset import _kernels
from sepset.base.errors import InputError
from sepset.base.memory import require_memory
from sepset.data.prepare import quantiles
from sepset.data.table import Column

CURVES = 5
NO_GAPS = np.empty(0, np.int32)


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


def as_correlations(columns: Sequence[Column], rows: int) -> _kernels.Linear:
    """Of the continuous columns, and of the indicators of all levels but one."""
    widths = [len(column.levels) - 1 if column.levels else 1 for column in columns]
    bent = sum(bool(column.levels) for column in columns) > 1
    curves = [CURVES if bent and not column.levels else 0 for column in columns]
    total = sum(widths) + sum(curves)
    require_memory(8 * total * (total + rows), "This test", "Use fewer --columns.")
    scores = np.empty((total, rows))
    gaps = [np.flatnonzero(c.missing).astype(np.int32) if c.has_gaps else NO_GAPS for c in columns]
    bounds = pairwise(accumulate(map(add, widths, curves), initial=0))
    for column, (start, end), missing in zip(columns, bounds, gaps, strict=True):
        _fill(block := scores[start:end], column)
        _centre(block, missing)
    correlations = scores @ scores.T
    lengths = np.maximum(np.sqrt(correlations.diagonal()), 1e-100)
    correlations /= lengths
    correlations /= lengths[:, None]
    correlations.round(12, out=correlations)  # the rest depends on the rows' order, and breaks ties
    kept = scores if any(map(len, gaps)) else np.empty((total, 0))
    kept /= lengths[:, None]
    return _kernels.Linear(correlations, kept, rows, widths, curves, gaps)


def _fill(block: NDArray[np.float64], column: Column) -> None:
    if column.levels:
        np.equal(column.values, np.arange(len(block))[:, None], out=block)
        return
    np.divide(column.values, max(map(abs, column.extremes)), out=block[0])  # so nothing overflows
    if len(block) > 1:  # slow waves along the ranks: with these, a regression follows any curve
        block[1:] = np.cos(np.pi * np.arange(1, len(block))[:, None] * quantiles(column.values))


def _centre(block: NDArray[np.float64], missing: NDArray[np.int32]) -> None:
    """Gaps become 0, and so add nothing to any sum."""
    for row in block:
        row[missing] = 0
        row -= row.sum() / (len(row) - len(missing))
        row[missing] = 0
