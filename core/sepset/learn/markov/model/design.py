"""A table coded for a log-linear model: a few centred numeric columns for each variable.

Centring changes only the weights of single variables, which are never penalised, and it makes the
optimisation far better conditioned.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Indices, Vector
from sepset.base.memory import require_memory
from sepset.data.table import Column, Table


@dataclass(frozen=True)
class Variable:
    """A continuous variable has no levels, and one column: its values, standardised."""

    name: str
    levels: tuple[str, ...]  # commonest first, so that their names do not matter
    frequencies: Vector
    coding: Vector  # levels × columns, before centring
    mean: float = 0.0
    scale: float = 1.0

    @classmethod
    def of(cls, column: Column, indicators: bool) -> "Variable":
        if column.levels is None:
            values, size = np.sort(column.values), np.abs(column.values).max()
            mean, scale = size * (values / size).mean(), size * (values / size).std()
            return cls(column.name, (), np.empty(0), np.empty((0, 1)), float(mean), float(scale))
        counts = np.bincount(column.values, minlength=len(column.levels))
        order = np.argsort(-counts, kind="stable")
        frequencies = counts[order] / counts.sum()
        coding = _indicators(len(order)) if indicators else _contrasts(frequencies)
        return cls(column.name, tuple(column.levels[k] for k in order), frequencies, coding)

    @cached_property
    def centre(self) -> Vector:
        return self.frequencies @ self.coding

    @cached_property
    def basis(self) -> Vector:
        """What each level puts into the columns."""
        return np.ascontiguousarray(self.coding - self.centre)

    def cells(self, column: Column) -> NDArray[Any]:
        """A column of any table in this variable's terms. An unknown level becomes -1."""
        if column.levels is None:
            return np.asarray((column.values - self.mean) / self.scale)
        index = {level: k for k, level in enumerate(self.levels)}
        codes = np.array([index.get(level, -1) for level in column.levels], np.int16)
        return codes.take(column.values)


def _indicators(levels: int) -> Vector:
    """Of two levels, one's indicator is enough: centred, the other's is its negative."""
    return np.eye(levels)[:, 1:] if levels == 2 else np.eye(levels)


def _contrasts(frequencies: Vector) -> Vector:
    """Uncorrelated contrasts of one length, with a mean variance of 1.

    The norm of a block of weights is then that of its whole table, whatever the levels' order,
    times the factor that Lee and Hastie (2015) give to the block.
    """
    variances, axes = np.linalg.eigh(np.diag(frequencies) - np.outer(frequencies, frequencies))
    return np.asarray(axes[:, 1:] / np.sqrt(variances[1:].mean()))


class Design:
    """The distinct rows of a complete table, in an order of their own, each with its share."""

    def __init__(self, variables: Sequence[Variable], table: Table) -> None:
        self.variables, self.rows = variables, table.rows
        widths = [variable.coding.shape[1] for variable in variables]
        self.starts = np.cumsum([0, *widths])  # of each variable's columns
        self.owner = np.repeat(np.arange(len(variables)), widths)
        self.ones = len(self.owner)  # one more column, which pads the shorter features

        cells = np.column_stack([v.cells(table.column(v.name)) for v in variables])
        whole_rows = cells.view(f"V{cells[0].nbytes}").ravel()
        _, distinct, counts = np.unique(whole_rows, return_index=True, return_counts=True)
        needed = self.ones * 16 * (len(distinct) + self.ones)
        require_memory(needed, "This model", "Use fewer --columns, or merge rare levels.")
        self.shares: Vector = counts / self.rows
        self.codes = np.zeros((len(variables), len(distinct)), np.int16)
        self.values = np.ones((self.ones + 1, len(distinct)))
        for v, (variable, column) in enumerate(zip(variables, cells[distinct].T, strict=True)):
            if variable.levels:
                self.codes[v] = column
                column = variable.basis.T.take(self.codes[v], axis=1)
            self.values[self.starts[v] : self.starts[v + 1]] = column

    @classmethod
    def of(cls, table: Table, indicators: bool) -> "Design":
        columns = table.varying()
        needed = 40 * sum(len(column.levels or ()) ** 2 for column in columns)
        require_memory(needed, "This model", "Use fewer --columns, or merge rare levels.")
        return cls([Variable.of(column, indicators) for column in columns], table)

    @cached_property
    def variances(self) -> Vector:
        """Of each column; 1 for the column of ones."""
        return np.asarray(np.einsum("cr,cr,r->c", self.values, self.values, self.shares))

    def chunks(self, height: int) -> list[slice]:
        """Runs of rows so short that `height` numbers for each stay a few megabytes."""
        step = max(256, 2**21 // max(height, 1))
        return [slice(start, start + step) for start in range(0, len(self.shares), step)]

    def products(self, features: Indices, rows: slice) -> Vector:
        values = self.values[:, rows]
        product = values[features[:, 0]]
        for columns in features.T[1:]:
            product *= values[columns]
        return product

    def means(self, features: Indices) -> Vector:
        chunks = self.chunks(len(features))
        return np.asarray(sum(self.products(features, rows) @ self.shares[rows] for rows in chunks))

    def means_beside(self, contexts: Indices) -> Vector:
        """The mean of each context times each column."""
        total = np.zeros((len(contexts), self.ones))
        for rows in self.chunks(len(contexts)):
            total += self.products(contexts, rows) * self.shares[rows] @ self.values[:-1, rows].T
        return total
