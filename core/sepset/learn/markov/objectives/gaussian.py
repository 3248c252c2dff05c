"""The likelihood of a Gaussian Markov network. With an L1 penalty it is the graphical lasso."""

from functools import cached_property
from math import log, pi

import numpy as np

from sepset.base.arrays import Indices, Vector
from sepset.learn.markov.model.features import Features
from sepset.learn.markov.objectives.objective import Objective


class GaussianLikelihood(Objective):
    name = "exact"

    @cached_property
    def moments(self) -> Vector:
        return self.design.means_beside(np.arange(self.design.ones)[:, None])

    def over(self, features: Features) -> "_GaussianLoss":
        return _GaussianLoss(self.moments, features)


class _GaussianLoss:
    """The columns are centred, so the weights of the linear features stay at 0."""

    def __init__(self, moments: Vector, features: Features) -> None:
        self._moments = moments
        self._quadratic = features.columns[:, 1] < len(moments)
        self._cells = tuple(features.columns[self._quadratic, :2].T)

    def _covariance(self, weights: Vector) -> tuple[float, Vector]:
        """Its log determinant, and its upper triangle."""
        from scipy.linalg.lapack import dpotrf, dpotri

        precision = np.zeros(self._moments.shape, order="F")
        precision[self._cells] = -weights[self._quadratic]
        precision[np.diag_indices_from(precision)] *= 2
        factor, failed = dpotrf(precision, overwrite_a=True)
        if failed:
            return np.inf, precision
        return -2 * np.log(factor.diagonal()).sum(), dpotri(factor, overwrite_c=True)[0]

    def evaluate(self, weights: Vector) -> tuple[float, Vector]:
        log_determinant, covariance = self._covariance(weights)
        observed, gradient = self._moments[self._cells], np.zeros(len(weights))
        gradient[self._quadratic] = covariance[self._cells] - observed
        log_z = (log_determinant + len(covariance) * log(2 * pi)) / 2
        return log_z - weights[self._quadratic] @ observed, gradient

    def curvature(self, weights: Vector) -> Vector:
        covariance, (a, b) = self._covariance(weights)[1], self._cells
        diagonal = np.ones(len(weights))
        diagonal[self._quadratic] = covariance[a, a] * covariance[b, b] + covariance[a, b] ** 2
        return diagonal

    def beside(self, weights: Vector, contexts: Indices) -> Vector:
        upper = self._covariance(weights)[1]
        return np.asarray(upper + np.triu(upper, 1).T - self._moments)[contexts[:, 0]]
