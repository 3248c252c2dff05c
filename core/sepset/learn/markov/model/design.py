"""The design matrix: a table coded for a log-linear model.

Its columns are centred. That changes only the weights of single variables, which are never
penalised, and it makes the optimisation far better conditioned.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Indices, Vector
from sepset.base.memory import require_memory
from sepset.data.table import Table
from sepset.learn.markov.model.variable import CodedVariable, Coding

NUMBERS_IN_A_CHUNK = 2**21
"""Rows are taken in chunks, so that a temporary array stays at about 16 megabytes."""
FEWEST_ROWS_IN_A_CHUNK = 256
"""With fewer, the time would go to Python's loop and not to the arithmetic."""
BYTES_PER_VALUE = 16
"""A double, and the pseudo-likelihood's two single-precision arrays of the same shape."""
BYTES_PER_PAIR = 56
"""Of columns: its moment, gradient and curvature, and temporaries."""
MOMENT_DECIMALS = 11  # the digits after these depend on the order of the rows
BYTES_PER_PAIR_OF_LEVELS = 40
"""Finding a variable's contrasts takes about five levels × levels matrices of doubles."""
MEMORY_ADVICE = "Use fewer --columns, or merge rare levels."


class Design:
    """The distinct rows of a complete table, in an order that does not depend on the table's.

    Attributes:
        rows: The number of rows in the table, repeats included.
        column_count: The number of the variables' columns, and so the index of the ones.
        starts: The first column of each variable, and lastly `column_count`.
        variable_of: The variable of each column.
    """

    def __init__(self, variables: Sequence[CodedVariable], table: Table) -> None:
        self.variables = variables
        self.rows = table.sample_size
        column_counts = [variable.column_count for variable in variables]
        self.column_count = sum(column_counts)
        self.starts = np.cumsum([0, *column_counts])
        self.variable_of = np.repeat(np.arange(len(variables)), column_counts)

        self._table = table
        require_memory(BYTES_PER_PAIR * self.column_count**2, "This model", MEMORY_ADVICE)

    @cached_property
    def _distinct(self) -> tuple[NDArray[Any], NDArray[Any]]:
        return _distinct_rows(np.column_stack(self._encoded()), self._table.weights)

    def _encoded(self) -> list[NDArray[Any]]:
        return [variable.encode(self._table.column(variable.name)) for variable in self.variables]

    @cached_property
    def shares(self) -> Vector:
        """For each distinct row, the share of the table's rows that equal it."""
        _, counts = self._distinct
        return np.asarray(counts / counts.sum())

    @cached_property
    def codes(self) -> NDArray[np.int16]:
        """Variables × distinct rows: the level of each categorical variable."""
        distinct, _ = self._distinct
        is_categorical = [bool(variable.levels) for variable in self.variables]
        return np.where(is_categorical, distinct, 0).T.astype(np.int16, order="C")

    @cached_property
    def values(self) -> Vector:
        """Columns × distinct rows. After the variables' columns comes one of ones, which pads the
        features that are products of fewer columns than others."""
        distinct, _ = self._distinct
        count = self.column_count
        needed = BYTES_PER_VALUE * count * len(distinct) + BYTES_PER_PAIR * count**2
        require_memory(needed, "This model", MEMORY_ADVICE)
        values = np.ones((count + 1, len(distinct)))
        for v, variable in enumerate(self.variables):
            if variable.levels:
                values[self.columns_of(v)] = variable.basis.T.take(self.codes[v], axis=1)
            else:
                values[self.columns_of(v)] = distinct[:, v]
        return values

    @cached_property
    def moments(self) -> Vector:
        """The mean product of each two columns. A Gaussian model needs nothing else of the rows."""
        if any(variable.levels for variable in self.variables):
            total = np.zeros((self.column_count, self.column_count))
            for rows in self.chunks(self.column_count):
                weighted = self.values[:-1, rows] * np.sqrt(self.shares[rows])
                total += weighted @ weighted.T
            return total
        weights = self._table.row_weights()
        weighted = np.array(self._encoded())
        weighted *= np.sqrt(weights / weights.sum())
        return np.asarray(weighted @ weighted.T).round(MOMENT_DECIMALS)

    def columns_of(self, v: int) -> slice:
        return slice(self.starts[v], self.starts[v + 1])

    @cached_property
    def variances(self) -> Vector:
        """Of each column; 1 for the column of ones."""
        return np.asarray(np.einsum("cr,cr,r->c", self.values, self.values, self.shares))

    def chunks(self, numbers_per_row: int) -> list[slice]:
        """The distinct rows, in runs that are short enough to hold so many numbers for each."""
        step = max(FEWEST_ROWS_IN_A_CHUNK, NUMBERS_IN_A_CHUNK // max(numbers_per_row, 1))
        return [slice(start, start + step) for start in range(0, len(self.shares), step)]

    def means(self, features: Indices) -> Vector:
        """E[f] in the data, for each feature f. A feature is a row of the columns to multiply."""
        total = np.zeros(len(features))
        for rows in self.chunks(len(features)):
            total += self._feature_values(features, rows) @ self.shares[rows]
        return total

    def cross_means(self, features: Indices) -> Vector:
        """Features × columns: E[f c] in the data, for each feature f and each column c."""
        total = np.zeros((len(features), self.column_count))
        for rows in self.chunks(len(features)):
            weighted = self._feature_values(features, rows) * self.shares[rows]
            total += weighted @ self.values[:-1, rows].T
        return total

    def _feature_values(self, features: Indices, rows: slice) -> Vector:
        values = self.values[:, rows]
        product = values[features[:, 0]]
        for columns in features.T[1:]:
            product *= values[columns]
        return product


def coded_variables(table: Table, coding: Coding) -> list[CodedVariable]:
    """The variables of a training table. Constant columns are left out."""
    columns = table.varying()
    pairs_of_levels = sum(len(column.levels or ()) ** 2 for column in columns)
    require_memory(BYTES_PER_PAIR_OF_LEVELS * pairs_of_levels, "This model", MEMORY_ADVICE)
    return [CodedVariable.of(column, table.weights, coding) for column in columns]


def _distinct_rows(
    matrix: NDArray[Any], weights: Vector | None
) -> tuple[NDArray[Any], NDArray[Any]]:
    """And how often each occurs. Comparing rows as bytes is far faster than `unique(axis=0)`."""
    as_bytes = matrix.view(f"V{matrix[0].nbytes}").ravel()
    _, first_places, distinct_index = np.unique(as_bytes, return_index=True, return_inverse=True)
    return matrix[first_places], np.bincount(distinct_index, weights)
