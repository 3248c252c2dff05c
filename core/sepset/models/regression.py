"""Additive regressions in the table's own terms: linear for a number, logistic for a category."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Vector
from sepset.base.memory import require_memory
from sepset.data.curves.splines import bends, knots_of
from sepset.data.table import Column

Values = Mapping[str, NDArray[Any]]
"""By name: numbers, or the indices of levels."""

LOGIT_RIDGE = 0.01
"""A prior of variance 100 on standardised features, which keeps a separated level finite."""
MOST_NEWTON_STEPS = 50
NEWTON_TOLERANCE = 1e-9
LONGEST_NEWTON_STEP = 5


@dataclass(frozen=True)
class Term:
    """One predictor. A category has the indicators of all its `levels` but the first. A number
    has z = (x - mean) / scale, and the bends of a natural spline if z has `knots`."""

    name: str
    levels: int = 0
    mean: float = 0.0
    scale: float = 1.0
    knots: tuple[float, ...] = ()
    seen: tuple[float, ...] = ()  # with knots: the lowest and the highest x in the rows

    @classmethod
    def of(cls, column: Column, weights: Vector, is_curved: bool) -> "Term":
        if column.levels is not None:
            return cls(column.name, len(column.levels))
        magnitude = float(np.abs(column.values).max()) or 1  # so that no square overflows
        values = column.values / magnitude
        mean = float(np.average(values, weights=weights))
        scale = float(np.sqrt(np.average((values - mean) ** 2, weights=weights))) or 1
        knots = knots_of((values - mean) / scale, weights).tolist() if is_curved else []
        seen = tuple(map(float, column.extremes)) if is_curved else ()
        return cls(column.name, 0, mean * magnitude, scale * magnitude, tuple(knots), seen)

    @property
    def width(self) -> int:
        return self.levels - 1 if self.levels else max(len(self.knots) - 1, 1)

    def within_range(self, values: NDArray[Any]) -> NDArray[Any]:
        """A drawn number may lie where no row did, and a curve says nothing there."""
        return values.clip(self.seen[0], self.seen[1]) if self.seen else values

    def features(self, values: NDArray[Any]) -> Vector:
        """Features × rows."""
        if self.levels:
            return np.asarray(values == np.arange(1, self.levels)[:, None], np.float64)
        z = (values - self.mean) / self.scale
        return np.vstack([z, bends(z, np.array(self.knots))])


def design_of(terms: Sequence[Term], values: Values, rows: int) -> Vector:
    """Rows × features, of which the first is 1."""
    width = 1 + sum(term.width for term in terms)
    require_memory(24 * width * (rows + width), "This regression", "Merge rare levels.")
    return np.vstack([np.ones(rows), *(term.features(values[term.name]) for term in terms)]).T


def least_squares(design: Vector, target: Vector, weights: Vector) -> Vector:
    root = np.sqrt(weights)
    return np.asarray(np.linalg.lstsq(design * root[:, None], target * root)[0])


def chances_of(design: Vector, coefficients: Vector) -> Vector:
    """Rows × levels. Each column of the coefficients gives a level's log odds against the first."""
    log_odds = np.column_stack([np.zeros(len(design)), design @ coefficients])
    odds = np.exp(log_odds - log_odds.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def logistic(design: Vector, codes: NDArray[Any], levels: int, weights: Vector) -> Vector:
    """The coefficients of `chances_of`, by Newton's method."""
    features, others = design.shape[1], levels - 1
    require_memory(24 * (features * others) ** 2, "This regression", "Merge rare levels.")
    observed = codes[:, None] == np.arange(1, levels)
    coefficients = np.zeros((features, others))
    for _ in range(MOST_NEWTON_STEPS if others else 0):
        chances = chances_of(design, coefficients)[:, 1:]
        gradient = design.T @ ((observed - chances) * weights[:, None]) - LOGIT_RIDGE * coefficients
        hessian = np.empty((features, others, features, others))
        for j, k in np.ndindex(others, others):
            covariances = weights * chances[:, j] * ((j == k) - chances[:, k])
            hessian[:, j, :, k] = (design.T * covariances) @ design
        square = hessian.reshape(gradient.size, -1) + LOGIT_RIDGE * np.eye(gradient.size)
        step = np.linalg.solve(square, gradient.ravel()).reshape(gradient.shape)
        coefficients += step / max(np.abs(design @ step).mean() / LONGEST_NEWTON_STEP, 1)
        if np.vdot(step, gradient) < NEWTON_TOLERANCE:
            break
    return coefficients
