"""Keeping an empty cell of a pair's table from deciding the weight of its edge.

The likelihood rises for ever as such a cell's log potential falls, so only the prior says where it
stops. The rows show no more than that the cell is rare, as a cell with a single row is.
"""

import numpy as np

from sepset.base.arrays import Vector
from sepset.data.table import Table
from sepset.models.markov import MarkovNetwork, NamedScope

SCALING_ROUNDS = 50
"""Of proportional fitting. The result is only compared with one row, so it need not be precise."""
LEAST_LOG_POTENTIAL = -100.0
"""Relative to a table's largest. It keeps the exponential above zero."""


def with_empty_cells_raised(network: MarkovNetwork, table: Table) -> MarkovNetwork:
    """A copy to read the edges' weights from, in which an empty cell is like one with one row."""
    factors = dict(network.factors)
    for scope, potentials in network.factors.items():
        if len(scope) == 2 and all(map(network.is_categorical, scope)):
            counts = _counts(table, scope, potentials.shape)
            if not counts.all():
                factors[scope] = _raised(potentials, counts)
    return MarkovNetwork(network.domains, factors)


def _counts(table: Table, scope: NamedScope, shape: tuple[int, ...]) -> Vector:
    cells = np.ravel_multi_index([table.column(name).values for name in scope], shape)
    return np.bincount(cells, table.weights, shape[0] * shape[1]).reshape(shape).astype(float)


def _raised(potentials: Vector, counts: Vector) -> Vector:
    """Two rare levels are raised only as far as independence, which may be less than one row."""
    independent = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    least = np.minimum(independent, 1)
    shortfall = np.maximum(least / _expected_counts(potentials, counts), 1)
    return np.asarray(potentials + np.log(shortfall) * (counts == 0))


def _expected_counts(potentials: Vector, counts: Vector) -> Vector:
    """The table with the odds ratios of the potentials, and the margins of the counts."""
    expected = np.exp(np.maximum(potentials - potentials.max(), LEAST_LOG_POTENTIAL))
    for _ in range(SCALING_ROUNDS):
        for axis in (0, 1):
            expected *= counts.sum(axis, keepdims=True) / expected.sum(axis, keepdims=True)
    return np.asarray(expected)
