"""How one variable of a table becomes a few centred numeric columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Vector
from sepset.data.table import Column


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
    def of(cls, column: Column, weights: Vector | None, indicators: bool) -> "CodedVariable":
        """Levels are coded by their indicators, or else by contrasts."""
        if column.levels is None:
            mean, scale = _mean_and_deviation(column.values, weights)
            return cls(column.name, (), np.empty(0), np.empty((0, 1)), mean, scale)
        counts = np.bincount(column.values, weights, minlength=len(column.levels))
        order = np.argsort(-counts, kind="stable")
        levels = tuple(column.levels[k] for k in order)
        frequencies = counts[order] / counts.sum()
        coding = _indicators(len(levels)) if indicators else _contrasts(frequencies)
        return cls(column.name, levels, frequencies, coding)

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
    largest = np.abs(values).max()
    distinct, distinct_index = np.unique(values, return_inverse=True)
    counts = np.bincount(distinct_index, weights)
    scaled = distinct / largest
    mean = np.average(scaled, weights=counts)
    variance = np.average((scaled - mean) ** 2, weights=counts)
    return float(largest * mean), float(largest * np.sqrt(variance))


def _indicators(levels: int) -> Vector:
    """Of two levels, one's indicator is enough: centred, the other's is its negative."""
    return np.eye(levels)[:, 1:] if levels == 2 else np.eye(levels)


def _contrasts(frequencies: Vector) -> Vector:
    """Uncorrelated contrasts of equal length, with a mean variance of 1.

    They are the eigenvectors of the indicators' covariance, diag(p) - ppᵀ for frequencies p,
    without the constant one. The norm of a block of weights is then that of its whole table,
    whatever the levels' order, times the factor that Lee and Hastie (2015) give to the block.
    """
    covariance = np.diag(frequencies) - np.outer(frequencies, frequencies)
    variances, axes = np.linalg.eigh(covariance)
    return np.asarray(axes[:, 1:] / np.sqrt(variances[1:].mean()))
