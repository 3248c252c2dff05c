"""The chance of an ordered answer, given the rest of its row.

The other answers tell only the intervals of their hidden numbers, so this is a ratio of two
integrals of a normal density over boxes. Expectation propagation approximates it (Cunningham,
Hennig and Lacoste-Julien 2011): each interval is replaced by a noisy reading of its number.
"""

from math import log, pi
from typing import NamedTuple

import numpy as np

from sepset.base.arrays import Vector

ROUNDS = 4
NUMBERS_IN_A_CHUNK = 2**21
FAR = 1e3
"""Stands for the open end of an interval, in standard deviations."""
LEAST_SHRINKAGE = 1e-9
"""Of a variance by an interval. With none, its reading would have infinite noise."""


class Normal(NamedTuple):
    """Rows × variables: a normal distribution for each cell."""

    mean: Vector
    variance: Vector

    def log_density(self, values: Vector) -> Vector:
        squares = (values - self.mean) ** 2 / self.variance
        return np.asarray(-(squares + np.log(2 * pi * self.variance)) / 2)

    def log_chance(self, low: Vector, high: Vector) -> Vector:
        """Of an interval, mirrored into the lower tail, where small chances keep their digits."""
        from scipy.special import log_ndtr

        a, b = self._standardised(low), self._standardised(high)
        below, upto = log_ndtr(np.minimum(a, -b)), log_ndtr(np.minimum(b, -a))
        return np.asarray(upto + np.log(-np.expm1(below - upto)))

    def truncated(self, low: Vector, high: Vector) -> "Normal":
        """The mean and the variance within an interval."""
        a, b = self._standardised(low), self._standardised(high)
        log_norm = self.log_chance(low, high) + log(2 * pi) / 2
        at_a, at_b = np.exp(-(a**2) / 2 - log_norm), np.exp(-(b**2) / 2 - log_norm)
        shift = at_a - at_b
        kept = (1 + a * at_a - b * at_b - shift**2).clip(LEAST_SHRINKAGE, 1 - LEAST_SHRINKAGE)
        return Normal(self.mean + shift * np.sqrt(self.variance), kept * self.variance)

    def _standardised(self, values: Vector) -> Vector:
        return np.asarray(((values - self.mean) / np.sqrt(self.variance)).clip(-FAR, FAR))

    def of(self, variables: list[int]) -> "Normal":
        return Normal(self.mean[:, variables], self.variance[:, variables])


def given_values(means: Vector, covariance: Vector, values: Vector) -> Normal:
    """Each variable of a normal distribution, given the values of the others."""
    precision = np.linalg.inv(covariance)
    variance = np.broadcast_to(1 / precision.diagonal(), values.shape)
    return Normal(values - (values - means) @ precision * variance, variance)


def given_intervals(
    covariance: Vector, values: Vector, scales: list[int], low: Vector, high: Vector
) -> Normal:
    """Each variable of a centred normal distribution, given what is known of the others.

    The variables `scales` lie between `low` and `high`, and their `values` are first guesses.
    """
    result = Normal(np.empty_like(values), np.empty_like(values))
    step = NUMBERS_IN_A_CHUNK // covariance.size + 1
    for start in range(0, len(values), step):
        rows = slice(start, start + step)
        readings = Normal(values[rows].copy(), np.zeros_like(values[rows]))
        cavity = given_values(np.zeros(1), covariance, values[rows])
        for _ in range(ROUNDS):
            # The reading that moves a number's distribution just as its interval does.
            before = cavity.of(scales)
            after = before.truncated(low[rows], high[rows])
            noise = 1 / (1 / after.variance - 1 / before.variance)
            pull = after.mean / after.variance - before.mean / before.variance
            readings.mean[:, scales] = noise * pull
            readings.variance[:, scales] = noise
            cavity = _given_readings(covariance, readings)
        result.mean[rows], result.variance[rows] = cavity
    return result


def _given_readings(covariance: Vector, readings: Normal) -> Normal:
    """Each variable given the readings of the others, by the leave-one-out formula."""
    precisions = np.linalg.inv(covariance + readings.variance[:, None] * np.eye(len(covariance)))
    spread = 1 / precisions.diagonal(axis1=1, axis2=2)
    surprise = np.einsum("rab,rb->ra", precisions, readings.mean)
    return Normal(readings.mean - surprise * spread, spread - readings.variance)
