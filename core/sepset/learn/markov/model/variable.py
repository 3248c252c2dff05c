"""How one variable of a table becomes a few centred numeric columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Vector
from sepset.data.table import Column

Coding = Literal["indicators", "contrasts", "unweighted"]
"""How levels become columns. With the penalty, this decides what a block of weights costs."""


@dataclass(frozen=True)
class CodedVariable:
    """A continuous variable has no levels, and one column: its values, standardised."""

    name: str
    levels: tuple[str, ...]  # commonest first, so that their names do not matter
    frequencies: Vector
    coding: Vector  # levels × columns, before centring
    mean: float = 0.0
    scale: float = 1.0

    @classmethod
    def of(cls, column: Column, weights: Vector | None, coding: Coding) -> "CodedVariable":
        if column.levels is None:
            mean, scale = _mean_and_deviation(column.values, weights)
            return cls(column.name, (), np.empty(0), np.empty((0, 1)), mean, scale)
        counts = np.bincount(column.values, weights, minlength=len(column.levels))
        order = np.argsort(-counts, kind="stable")
        levels = tuple(column.levels[k] for k in order)
        frequencies = counts[order] / counts.sum()
        return cls(column.name, levels, frequencies, _CODINGS[coding](frequencies))

    @property
    def column_count(self) -> int:
        return int(self.coding.shape[1])

    @property
    def is_redundant(self) -> bool:
        """Whether it has a column for every level. Centred, those columns sum to zero."""
        return self.column_count == len(self.levels)

    @cached_property
    def centre(self) -> Vector:
        """The mean of each column in the training rows, before centring."""
        return self.frequencies @ self.coding

    @cached_property
    def basis(self) -> Vector:
        """Levels × columns: the value of each centred column at each level."""
        return np.ascontiguousarray(self.coding - self.centre)

    def encode(self, column: Column) -> NDArray[Any]:
        """A column of any table, standardised or as places in `levels`. An unknown level is -1."""
        if column.levels is None:
            return np.asarray((column.values - self.mean) / self.scale)
        place = {level: k for k, level in enumerate(self.levels)}
        codes = np.array([place.get(level, -1) for level in column.levels], np.int16)
        return codes.take(column.values)


def _mean_and_deviation(values: NDArray[Any], weights: Vector | None) -> tuple[float, float]:
    """Sorting makes the rounding independent of the rows' order, and scaling prevents overflow."""
    if weights is None:
        values = np.sort(values)
    else:
        order = np.lexsort([weights, values])
        values, weights = values[order], weights[order]
    largest = max(-values[0], values[-1])
    scaled = values / largest
    mean = np.average(scaled, weights=weights)
    variance = np.average((scaled - mean) ** 2, weights=weights)
    return float(largest * mean), float(largest * np.sqrt(variance))


def _indicators(frequencies: Vector) -> Vector:
    """Of two levels, one's indicator is enough: centred, the other's is its negative."""
    levels = len(frequencies)
    return np.eye(levels)[:, 1:] if levels == 2 else np.eye(levels)


def _axes(frequencies: Vector) -> tuple[Vector, Vector]:
    """Uncorrelated contrasts of length 1, and their variances.

    They are the eigenvectors of the indicators' covariance, diag(p) - ppᵀ for frequencies p,
    without the constant one. The norm of a block of weights is then that of its whole table,
    whatever the levels' order.
    """
    variances, axes = np.linalg.eigh(np.diag(frequencies) - np.outer(frequencies, frequencies))
    return axes[:, 1:], variances[1:]


def _contrasts(frequencies: Vector) -> Vector:
    """With a mean variance of 1, which gives a block the factor of Lee and Hastie (2015)."""
    axes, variances = _axes(frequencies)
    return np.asarray(axes / np.sqrt(variances.mean()))


def _unweighted(frequencies: Vector) -> Vector:
    """Columns √d times as long get weights √d times as small. That cancels the penalty's √size."""
    axes, variances = _axes(frequencies)
    return np.asarray(axes * np.sqrt(len(variances)))


_CODINGS = {"indicators": _indicators, "contrasts": _contrasts, "unweighted": _unweighted}
