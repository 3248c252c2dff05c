"""The likelihood of a Gaussian Markov network. With an L1 penalty it is the graphical lasso.

The weights θ give the precision matrix J: J_ab = -θ_ab and J_aa = -2θ_aa. With the model's
covariance Σ = J⁻¹, and the data's covariance S of n variables,

    loss = (log det Σ + n log 2π) / 2 - Σ_ab θ_ab S_ab,  and its gradient is  Σ_ab - S_ab.
"""

from math import log, pi

import numpy as np

from sepset.base.arrays import Indices, Vector
from sepset.learn.markov.model.features import Features
from sepset.learn.markov.objectives.objective import Objective


class GaussianLikelihood(Objective):
    name = "exact"

    def over(self, features: Features) -> "_GaussianLoss":
        return _GaussianLoss(self.design.moments, features)


class _GaussianLoss:
    """The columns are centred, so the weights of the linear features stay at 0."""

    work_per_weight = 200  # it needs no pass over the rows

    def __init__(self, moments: Vector, features: Features) -> None:
        self._moments = moments
        ones_column = len(moments)
        self._is_quadratic = features.columns[:, 1] != ones_column
        self._entries = tuple(features.columns[self._is_quadratic, :2].T)  # (a, b), with a <= b
        self._last: tuple[Vector, tuple[float, Vector]] | None = None  # weights, and their Σ

    def evaluate(self, weights: Vector) -> tuple[float, Vector]:
        log_determinant, covariance = self._covariance(weights)
        observed = self._moments[self._entries]
        gradient = np.zeros(len(weights))
        gradient[self._is_quadratic] = covariance[self._entries] - observed
        log_z = (log_determinant + len(covariance) * log(2 * pi)) / 2
        return log_z - weights[self._is_quadratic] @ observed, gradient

    def curvature(self, weights: Vector) -> Vector:
        """The variance of x_a x_b, which is Σ_aa Σ_bb + Σ_ab² (Isserlis)."""
        _, covariance = self._covariance(weights)
        a, b = self._entries
        diagonal = np.ones(len(weights))
        diagonal[self._is_quadratic] = covariance[a, a] * covariance[b, b] + covariance[a, b] ** 2
        return diagonal

    def candidate_gradients(self, weights: Vector, stems: Indices) -> Vector:
        _, covariance = self._covariance(weights)
        return np.asarray(covariance - self._moments)[stems[:, 0]]

    def _covariance(self, weights: Vector) -> tuple[float, Vector]:
        """log det Σ, and Σ. The first is infinite if J is not positive definite."""
        if self._last is None or not np.array_equal(weights, self._last[0]):
            upper = np.zeros(self._moments.shape)
            upper[self._entries] = -weights[self._is_quadratic]
            self._last = weights, _inverted(upper + upper.T)
        return self._last[1]


def _inverted(precision: Vector) -> tuple[float, Vector]:
    try:
        cholesky = np.linalg.cholesky(precision)
    except np.linalg.LinAlgError:
        return np.inf, precision
    return -2 * np.log(cholesky.diagonal()).sum(), np.asarray(np.linalg.inv(precision))
