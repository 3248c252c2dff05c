"""The likelihood of a Gaussian Markov network. With an L1 penalty it is the graphical lasso.

The weights θ give the precision matrix J: J_ab = -θ_ab and J_aa = -2θ_aa. With the model's
covariance Σ = J⁻¹, and the data's covariance S of n variables,

    loss = (log det Σ + n log 2π) / 2 - Σ_ab θ_ab S_ab,  and its gradient is  Σ_ab - S_ab.
"""

from functools import cached_property
from math import log, pi

import numpy as np

from sepset.base.arrays import Indices, Vector
from sepset.learn.markov.model.features import Features
from sepset.learn.markov.objectives.objective import Objective


class GaussianLikelihood(Objective):
    name = "exact"

    @cached_property
    def _moments(self) -> Vector:
        """S: the mean product of each two columns."""
        single_columns = np.arange(self.design.column_count)[:, None]
        return self.design.cross_means(single_columns)

    def over(self, features: Features) -> "_GaussianLoss":
        return _GaussianLoss(self._moments, features)


class _GaussianLoss:
    """The columns are centred, so the weights of the linear features stay at 0."""

    work_per_weight = 200  # it needs no pass over the rows

    def __init__(self, moments: Vector, features: Features) -> None:
        self._moments = moments
        ones_column = len(moments)
        self._is_quadratic = features.columns[:, 1] != ones_column
        self._entries = tuple(features.columns[self._is_quadratic, :2].T)  # (a, b), with a <= b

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
        _, upper = self._covariance(weights)
        covariance = upper + np.triu(upper, 1).T
        return np.asarray(covariance - self._moments)[stems[:, 0]]

    def _covariance(self, weights: Vector) -> tuple[float, Vector]:
        """log det Σ, and the upper triangle of Σ. Infinite if J is not positive definite."""
        from scipy.linalg.lapack import dpotrf, dpotri

        precision = np.zeros(self._moments.shape, order="F")
        precision[self._entries] = -weights[self._is_quadratic]
        precision[np.diag_indices_from(precision)] *= 2
        cholesky, failed = dpotrf(precision, overwrite_a=True)
        if failed:
            return np.inf, precision
        log_determinant = -2 * np.log(cholesky.diagonal()).sum()
        covariance, _ = dpotri(cholesky, overwrite_c=True)
        return log_determinant, covariance
