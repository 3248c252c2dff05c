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
from sepset.learn.markov.model.variable import CodedVariable

NUMBERS_IN_A_CHUNK = 2**21
"""Rows are taken in chunks, so that a temporary array stays at about 16 megabytes."""
FEWEST_ROWS_IN_A_CHUNK = 256
"""With fewer, the time would go to Python's loop and not to the arithmetic."""
BYTES_PER_VALUE = 16
"""A double, and the pseudo-likelihood's two single-precision arrays of the same shape."""
BYTES_PER_PAIR_OF_LEVELS = 40
"""Finding a variable's contrasts takes about five levels × levels matrices of doubles."""
MEMORY_ADVICE = "Use fewer --columns, or merge rare levels."


class Design:
    """The distinct rows of a complete table, in an order that does not depend on the table's.

    Attributes:
        rows: The number of rows in the table, repeats included.
        shares: For each distinct row, the share of the table's rows that equal it.
        codes: Variables × distinct rows: the level of each categorical variable.
        values: Columns × distinct rows. After the variables' columns comes one of ones, which
            pads the features that are products of fewer columns than others.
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

        encoded = [variable.encode(table.column(variable.name)) for variable in variables]
        distinct, counts = _distinct_rows(np.column_stack(encoded), table.weights)
        # The values, and a gradient for each pair of columns.
        numbers = self.column_count * (len(distinct) + self.column_count)
        require_memory(BYTES_PER_VALUE * numbers, "This model", MEMORY_ADVICE)
        self.shares: Vector = counts / counts.sum()
        self.codes = np.zeros((len(variables), len(distinct)), np.int16)
        self.values = np.ones((self.column_count + 1, len(distinct)))
        for v, variable in enumerate(variables):
            if variable.levels:
                self.codes[v] = distinct[:, v]
                self.values[self.columns_of(v)] = variable.basis.T.take(self.codes[v], axis=1)
            else:
                self.values[self.columns_of(v)] = distinct[:, v]

    @classmethod
    def of(cls, table: Table, indicators: bool) -> "Design":
        """The design of a training table. Constant columns are left out."""
        columns = table.varying()
        pairs_of_levels = sum(len(column.levels or ()) ** 2 for column in columns)
        require_memory(BYTES_PER_PAIR_OF_LEVELS * pairs_of_levels, "This model", MEMORY_ADVICE)
        variables = [CodedVariable.of(column, table.weights, indicators) for column in columns]
        return cls(variables, table)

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


def _distinct_rows(
    matrix: NDArray[Any], weights: Vector | None
) -> tuple[NDArray[Any], NDArray[Any]]:
    """And how often each occurs. Comparing rows as bytes is far faster than `unique(axis=0)`."""
    as_bytes = matrix.view(f"V{matrix[0].nbytes}").ravel()
    _, first_places, distinct_index = np.unique(as_bytes, return_index=True, return_inverse=True)
    return matrix[first_places], np.bincount(distinct_index, weights)
