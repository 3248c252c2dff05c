"""The scores of a log-linear model's structure. Higher is better, and the unit is the nat.

Each is ℓ(θ) less a cost, where ℓ is the log-likelihood of all M rows and θ the fitted weights.
"""

from dataclasses import replace
from itertools import groupby
from math import log, pi, sqrt
from typing import NamedTuple

import numpy as np

from sepset.base.arrays import Vector
from sepset.base.rounding import rounded
from sepset.learn.markov.model.dimension import dimension
from sepset.learn.markov.model.features import Features, Fit
from sepset.learn.markov.model.space import FeatureSpace
from sepset.learn.markov.objectives.complexity import complexity
from sepset.learn.markov.objectives.descent import optimise
from sepset.learn.markov.objectives.objective import Loss, Objective
from sepset.learn.markov.objectives.penalty import Penalty, weak_prior

LEAST_EIGENVALUE = 1e-9
"""Keeps the logarithm finite where rounding makes the Hessian singular."""
DIFFERENCE_STEP = 1e-5
"""About the cube root of a double's precision, where central differences are most accurate."""


class ScoredFit(NamedTuple):
    fit: Fit
    loss: Loss
    log_likelihood: float
    score: float


class LikelihoodScore:
    """ℓ(θ) at its maximum. A weak prior keeps the weights finite."""

    def __init__(
        self, objective: Objective, space: FeatureSpace, penalty: Penalty | None = None
    ) -> None:
        self.objective = objective
        self.space = space
        self.rows = objective.design.rows
        self.penalty = penalty or weak_prior(self.rows)
        self.refits = 0

    def optimised(self, start: Fit, tolerance: float) -> ScoredFit:
        """The lecture's Parameter-Optimize."""
        self.refits += 1
        loss = self.objective.over(start.features)
        in_blocks = Fit(self._blocks(start.features), start.weights)
        optimum = optimise(loss, self.penalty, in_blocks, tolerance, self.objective.clock)
        fit = Fit(start.features, optimum.fit.weights)
        log_likelihood = -self.rows * optimum.loss
        return ScoredFit(fit, loss, log_likelihood, log_likelihood - self._cost(fit, loss))

    def cost_per_dimension(self, variables: int) -> float:
        """About what one more dimension costs, in a feature over so many variables."""
        return 0.0

    def _cost(self, fit: Fit, loss: Loss) -> float:
        return 0.0

    def _blocks(self, features: Features) -> Features:
        """The features, grouped as the penalty takes them."""
        return features


class BicScore(LikelihoodScore):
    """ℓ(θ) - (d/2) log M, for a model of dimension d."""

    def cost_per_dimension(self, variables: int) -> float:
        return self.objective.multiplicity(variables) * log(self.rows) / 2

    def _cost(self, fit: Fit, loss: Loss) -> float:
        return complexity(self.objective, self.space, fit.features) / 2


class LaplaceScore(BicScore):
    """The log marginal likelihood, as if the posterior were normal around its mode θ:

        ℓ(θ) + log P(θ) - ½ log det(A / 2π),  where A is the Hessian of -ℓ - log P.

    The prior P is normal, and flat for the free weights. BIC is its limit for many rows, and so
    serves to estimate what a step costs.
    """

    def _cost(self, fit: Fit, loss: Loss) -> float:
        features = fit.features
        precision = self.rows * self.penalty.ridge
        has_prior = features.per_feature(~features.free)
        weights = fit.weights[has_prior]
        log_prior = (len(weights) * log(precision / (2 * pi)) - precision * weights @ weights) / 2

        hessian = self.rows * _hessian(loss, fit.weights) + np.diag(precision * has_prior)
        eigenvalues = np.linalg.eigvalsh(hessian)
        # Each redundant free feature gives an eigenvalue of zero, which is left out. For any other
        # redundant feature, its eigenvalue cancels against its term in the prior.
        free = features.only(features.free)
        redundant = len(free.columns) - dimension(self.space, free)
        eigenvalues = np.maximum(eigenvalues[redundant:], LEAST_EIGENVALUE)
        return float(np.log(eigenvalues / (2 * pi)).sum() / 2 - log_prior)


def _hessian(loss: Loss, weights: Vector) -> Vector:
    """By central differences of the gradient, which serves every objective."""
    differences = []
    for shift in DIFFERENCE_STEP * np.eye(len(weights)):
        _, above = loss.evaluate(weights + shift)
        _, below = loss.evaluate(weights - shift)
        differences.append(above - below)
    return np.array(differences) / (2 * DIFFERENCE_STEP)


class MapScore(LikelihoodScore):
    """ℓ(θ) - M penalty(θ): the log posterior, less its constant. A weight of zero costs nothing."""

    def __init__(
        self, objective: Objective, space: FeatureSpace, penalty: Penalty, by_scope: bool
    ) -> None:
        """A block is all the features over a set of variables if `by_scope`, and else one."""
        super().__init__(objective, space, penalty)
        self._by_scope = by_scope

    def _cost(self, fit: Fit, loss: Loss) -> float:
        return self.rows * self.penalty.at(self._blocks(fit.features), fit.weights).value

    def _blocks(self, features: Features) -> Features:
        scopes = []  # of each feature; the search keeps equal ones together
        for group, size in zip(features.groups, features.sizes.tolist(), strict=True):
            scopes += [self.space.scope(group)] * size
        if self._by_scope:
            sizes = np.array([len(list(run)) for _, run in groupby(scopes)])
        else:
            sizes = np.ones(len(scopes), int)
        starts = np.cumsum(sizes) - sizes
        free = features.per_feature(features.free)[starts]
        return replace(features, groups=[scopes[start] for start in starts], sizes=sizes, free=free)


def score_named(
    name: str, objective: Objective, space: FeatureSpace, prior: str | None, strength: float | None
) -> LikelihoodScore:
    """The score "likelihood", "bic", "laplace" or "map". Only the last two have a prior."""
    if name == "likelihood":
        return LikelihoodScore(objective, space)
    if name == "bic":
        return BicScore(objective, space)
    ridge = Penalty(ridge=strength or 1 / objective.design.rows)  # a standard normal prior
    if name == "laplace":
        return LaplaceScore(objective, space, ridge)
    if prior is None:
        prior = "block" if space.by_factor else "l1"
    if prior == "l2":
        return MapScore(objective, space, ridge, by_scope=False)
    lasso = Penalty(lasso=strength or _chance_gradient(objective, space))
    return MapScore(objective, space, lasso, by_scope=prior == "block")


def _chance_gradient(objective: Objective, space: FeatureSpace) -> float:
    """About the steepest gradient that chance gives any pair among n variables.

    Each is normal with standard error σ/√M, and the largest of n² is near σ √(4 log n / M).
    """
    variables = len(objective.design.variables)
    steepest = objective.multiplicity(2) * sqrt(4 * log(variables + 1) / objective.design.rows)
    sigma = 1 if space.by_factor else 0.25  # of a product of two contrasts, or of two indicators
    return rounded(steepest * sigma, 3)
