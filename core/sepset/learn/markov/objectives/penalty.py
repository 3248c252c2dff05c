"""The penalties. L1 is the block penalty on groups of one feature."""

from typing import NamedTuple

import numpy as np

from sepset.base.arrays import Vector
from sepset.learn.markov.model.features import Features


class Penalty(NamedTuple):
    """lasso Σ √size ‖group's weights‖ + ridge/2 ‖weights‖², over the groups that are not free."""

    lasso: float = 0.0
    ridge: float = 0.0

    @property
    def strength(self) -> float:
        """The lambda of a penalty that is a lasso or a ridge, and not both."""
        return self.lasso + self.ridge

    def at(self, features: Features, weights: Vector) -> "LocalPenalty":
        return LocalPenalty(self, features, weights)


class LocalPenalty:
    """A penalty and its derivatives at some weights. It has a kink where a group is zero."""

    def __init__(self, penalty: Penalty, features: Features, weights: Vector) -> None:
        self.features, self.weights = features, weights
        self.strengths = penalty.lasso * np.sqrt(features.sizes) * ~features.free
        self.ridge = penalty.ridge * features.spread(~features.free)
        self.norms = features.norms(weights)
        self.value = float(self.strengths @ self.norms + self.ridge * weights @ weights / 2)
        self._inverse_norms = 1 / np.where(self.norms > 0, self.norms, np.inf)
        self.outward = weights * features.spread(self._inverse_norms)  # a unit vector a group

    def slope(self, gradient: Vector) -> Vector:
        """The shortest subgradient of loss and penalty: 0 just where Proposition 20.5 holds."""
        features = self.features
        slope = (
            gradient + self.ridge * self.weights + features.spread(self.strengths) * self.outward
        )
        absorbed = self.strengths * (self.norms == 0) / np.maximum(features.norms(slope), 1e-300)
        return np.asarray(slope * features.spread(1 - np.minimum(absorbed, 1)))

    def violation(self, slope: Vector) -> float:
        return float((self.features.norms(slope) / np.sqrt(self.features.sizes)).max())

    @property
    def _bend(self) -> Vector:
        """The norm's curvature across its group's direction. Along that direction it has none."""
        return self.features.spread(
            self.strengths * self._inverse_norms * (self.features.sizes > 1)
        )

    def _along(self, vectors: Vector) -> Vector:
        return self.outward * self.features.spread(self.features.total(vectors * self.outward))

    def hessian_times(self, vectors: Vector) -> Vector:
        bend = self._bend
        across = bend * (vectors - self._along(vectors)) if bend.any() else 0
        return np.asarray(self.ridge * vectors + across)

    def solve(self, diagonal: Vector, vector: Vector) -> Vector:
        """(diagonal + Hessian)⁻¹ vector, by Sherman and Morrison's formula in each group."""
        features, bend, rest = self.features, self._bend, diagonal + self.ridge
        if len(rest) > len(self.norms):  # a group leaves zero straight down its slope
            mean = features.spread(features.total(rest) / features.sizes)
            rest = np.where(features.spread((self.norms == 0) & (self.strengths > 0)), mean, rest)
        plain = vector / (rest + bend)
        if not bend.any():
            return plain
        tilted = self.outward / (rest + bend)
        slack = np.maximum(features.total(self.outward * tilted * rest), 1e-300)
        return plain + bend * tilted * features.spread(features.total(tilted * vector) / slack)

    def stop_at_kinks(self, moved: Vector) -> Vector:
        """A group that would pass through zero stays there."""
        passed = (self.features.total(moved * self.outward) <= 0) & (
            self.strengths * self.norms > 0
        )
        return moved * self.features.spread(~passed)
