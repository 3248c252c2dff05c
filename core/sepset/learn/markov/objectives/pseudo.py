"""The pseudo-likelihood (Besag 1975): each variable given all the others. It needs no inference."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sepset import _kernels
from sepset.base.arrays import Indices, Vector
from sepset.learn.markov.model.features import Features
from sepset.learn.markov.objectives.objective import Objective


class PseudoLikelihood(Objective):
    name = "pseudo"

    @cached_property
    def data(self) -> _kernels.PseudoData:
        design = self.design
        bases = [variable.basis for variable in design.variables]
        return _kernels.PseudoData(design.values, design.shares, design.codes, bases, self.threads)

    @cached_property
    def single_precision(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The design's columns, and room for their residuals. Checks need seven digits at most."""
        values = self.design.values[:-1].astype(np.float32)
        return values, np.empty_like(values)

    def over(self, features: Features) -> "_PseudoLoss":
        return _PseudoLoss(self, features)

    def uses(self, variables: int) -> int:
        return variables


class _PseudoLoss:
    def __init__(self, objective: PseudoLikelihood, features: Features) -> None:
        self._objective = objective
        self._squares = np.flatnonzero(features.columns[:, 0] == features.columns[:, 1])
        self._kernel = _kernels.PseudoLoss(objective.data, features.columns, lambda *_: True)

    def evaluate(self, weights: Vector) -> tuple[float, Vector]:
        gradient = np.zeros(len(weights))
        if len(self._squares) and weights[self._squares].max() >= 0:
            return np.inf, gradient
        return self._kernel.evaluate(weights, False, gradient), gradient

    def curvature(self, weights: Vector) -> Vector:
        diagonal = np.zeros(len(weights))
        self._kernel.evaluate(weights, True, diagonal)
        return diagonal

    def beside(self, weights: Vector, contexts: Indices) -> Vector:
        """A feature's gradient sums, over its columns, one's residual times all the others."""
        design, (values, residuals) = self._objective.design, self._objective.single_precision
        self._kernel.residuals(weights, residuals)
        total = np.zeros((len(contexts), design.ones))
        if contexts.shape[1] == 1:
            for rows in design.chunks(256):
                total += residuals[:, rows] @ values[:, rows].T
            return np.asarray(total + total.T)[contexts[:, 0]]
        for rows in design.chunks(len(contexts)):
            value, residual = values[:, rows], residuals[:, rows]
            product, derivative = value[contexts[:, 0]], residual[contexts[:, 0]]
            for columns in contexts.T[1:]:
                derivative *= (factor := value[columns])
                derivative += product * residual[columns]
                product *= factor
            total += derivative @ value.T + product @ residual.T
        return total
