"""How well some columns explain a number, by the entropy of what they leave of it."""

from collections.abc import Sequence
from functools import cache
from math import e, log, pi

import numpy as np

from sepset.base.arrays import Vector
from sepset.data.curves.entropy import entropy
from sepset.data.curves.splines import knots_of, orthonormal_bends
from sepset.data.table import Table

LEAST_VARIANCE = 1e-12
NORMAL_ENTROPY = log(2 * pi * e) / 2
SHAPE_PRICE = 10
"""In nats. Normal noise seldom gains so much by chance, and so shows no direction at all."""


class Residuals:
    """Regressions among the columns of a table without gaps."""

    def __init__(self, table: Table) -> None:
        self.rows = table.sample_size
        self._table = table
        self._shares = table.row_weights() / table.row_weights().sum()
        self._straight = cache(self._straight_features)
        self._bends = cache(self._bend_features)

    def best_score(self, name: str, parents: Sequence[str]) -> float:
        """With straight effects, or with the bends of the table's `curved` columns."""
        curved = [parent for parent in parents if parent in self._table.curved]
        straight = self.score(name, parents)
        return max(straight, self.score(name, parents, curved)) if curved else straight

    def score(self, name: str, parents: Sequence[str], curved: Sequence[str] = ()) -> float:
        """The log-likelihood with noise of any shape, up to a constant, less the price of bends."""
        bends = [self._bends(parent) for parent in curved]
        price = bend_price(self.rows) * sum(map(len, bends))
        return -self.rows * self._entropy(self.residual(name, parents, bends)) - price

    def residual(self, name: str, parents: Sequence[str], bends: Sequence[Vector] = ()) -> Vector:
        """In units of the column's standard deviation."""
        [target] = self._straight(name)
        if not parents:
            return np.asarray(target)
        design = np.vstack([*map(self._straight, parents), *bends])
        weighted = design * self._shares
        coefficients = np.linalg.lstsq(weighted @ design.T, weighted @ target, rcond=1e-10)[0]
        return np.asarray(target - coefficients @ design)

    def _entropy(self, residual: Vector) -> float:
        variance = max(float(self._shares @ residual**2), LEAST_VARIANCE)
        of_any_shape = entropy(residual / np.sqrt(variance), self._shares) + SHAPE_PRICE / self.rows
        return log(variance) / 2 + min(of_any_shape, NORMAL_ENTROPY)

    def _straight_features(self, name: str) -> Vector:
        column = self._table.column(name)
        if column.levels is None:
            return self._standardised(column.values[None] / (np.abs(column.values).max() or 1))
        return self._standardised(
            1.0 * (column.values == np.arange(1, len(column.levels))[:, None])
        )

    def _bend_features(self, name: str) -> Vector:
        [values], weights = self._straight(name), self._table.weights
        return self._standardised(orthonormal_bends(values, weights, knots_of(values, weights)))

    def _standardised(self, features: Vector) -> Vector:
        centred = features - (features @ self._shares)[:, None]
        deviations = np.sqrt(centred**2 @ self._shares)
        return np.asarray(centred / np.where(deviations > 0, deviations, 1)[:, None])


def bend_price(rows: float) -> float:
    """Half of BIC's, since a smooth curve needs only a part of its coefficients."""
    return log(rows) / 4
