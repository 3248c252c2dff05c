"""The scores of a log-linear model's structure. Higher is better, and the unit is the nat."""

from dataclasses import replace
from itertools import groupby
from math import log, pi, sqrt
from typing import NamedTuple

import numpy as np

from sepset.base.arrays import Vector
from sepset.base.rounding import rounded
from sepset.learn.markov.l1.solver import PRIOR_VARIANCE
from sepset.learn.markov.model.features import Features, Fit
from sepset.learn.markov.model.space import Space
from sepset.learn.markov.objectives.complexity import complexity
from sepset.learn.markov.objectives.descent import optimise
from sepset.learn.markov.objectives.objective import Loss, Objective
from sepset.learn.markov.objectives.penalty import Penalty


class Scored(NamedTuple):
    fit: Fit
    loss: Loss
    log_likelihood: float
    score: float


class Likelihood:
    """The most that the features can make of the rows. A weak prior keeps the weights finite."""

    def __init__(self, objective: Objective, space: Space, penalty: Penalty | None = None) -> None:
        self.objective, self.space, self.rows = objective, space, objective.design.rows
        self.penalty = penalty or Penalty(ridge=1 / (PRIOR_VARIANCE * self.rows))
        self.refits = 0

    def optimised(self, start: Fit, tolerance: float) -> Scored:
        """The lecture's Parameter-Optimize."""
        self.refits += 1
        loss, blocks = self.objective.over(start.features), self._blocks(start.features)
        found = optimise(
            loss, self.penalty, Fit(blocks, start.weights), tolerance, self.objective.clock
        )
        fit, log_likelihood = Fit(start.features, found.fit.weights), -self.rows * found.loss
        return Scored(fit, loss, log_likelihood, log_likelihood - self._cost(fit, loss))

    def price(self, variables: int) -> float:
        """About what one more dimension costs, in a feature over so many variables."""
        return 0.0

    def _cost(self, fit: Fit, loss: Loss) -> float:
        return 0.0

    def _blocks(self, features: Features) -> Features:
        """The features, grouped as the penalty takes them."""
        return features


class Bic(Likelihood):
    def price(self, variables: int) -> float:
        return self.objective.uses(variables) * log(self.rows) / 2

    def _cost(self, fit: Fit, loss: Loss) -> float:
        return complexity(self.objective, self.space, fit.features) / 2


class Laplace(Bic):
    """The marginal likelihood, as if the posterior were normal. The free weights' prior is flat."""

    def _cost(self, fit: Fit, loss: Loss) -> float:
        features, precision = fit.features, self.rows * self.penalty.ridge
        has_prior, free = features.spread(~features.free) > 0, features.only(features.free)
        weights = fit.weights[has_prior]
        log_prior = (len(weights) * log(precision / (2 * pi)) - precision * weights @ weights) / 2
        curvatures = np.linalg.eigvalsh(
            self.rows * hessian(loss, fit.weights) + np.diag(precision * has_prior)
        )
        # Elsewhere, what a redundant feature adds to the prior cancels against its curvature.
        redundant = len(free.columns) - sum(self.space.dimensions(free).values())
        curvatures = np.maximum(curvatures[redundant:], 1e-9)
        return float(np.log(curvatures / (2 * pi)).sum() / 2 - log_prior)


def hessian(loss: Loss, weights: Vector, step: float = 1e-5) -> Vector:
    """By central differences of the gradient, which serves every objective."""
    shifts = step * np.eye(len(weights))
    rows = [
        loss.evaluate(weights + shift)[1] - loss.evaluate(weights - shift)[1] for shift in shifts
    ]
    return np.array(rows) / (2 * step)


class Map(Likelihood):
    """The log posterior, less its constant: a weight of zero costs nothing."""

    def __init__(
        self, objective: Objective, space: Space, penalty: Penalty, by_scope: bool
    ) -> None:
        super().__init__(objective, space, penalty)
        self._by_scope = by_scope

    def _cost(self, fit: Fit, loss: Loss) -> float:
        return self.rows * self.penalty.at(self._blocks(fit.features), fit.weights).value

    def _blocks(self, features: Features) -> Features:
        scopes = [self.space.scope(group) for group in features.groups]
        each = [s for s, size in zip(scopes, features.sizes, strict=True) for _ in range(size)]
        runs = [len(list(run)) for _, run in groupby(each)] if self._by_scope else [1] * len(each)
        starts = np.cumsum(runs) - runs
        free = features.free.repeat(features.sizes)[starts]
        return replace(features, groups=[each[i] for i in starts], sizes=np.array(runs), free=free)


def score_named(
    name: str, objective: Objective, space: Space, prior: str | None, strength: float | None
) -> Likelihood:
    """The score "likelihood", "bic", "laplace" or "map". Only the last two have a prior."""
    if name == "likelihood":
        return Likelihood(objective, space)
    if name == "bic":
        return Bic(objective, space)
    ridge = Penalty(ridge=strength or 1 / objective.design.rows)  # a standard normal prior
    if name == "laplace":
        return Laplace(objective, space, ridge)
    if prior is None:
        prior = "block" if space.by_factor else "l1"
    if prior == "l2":
        return Map(objective, space, ridge, by_scope=False)
    lasso = Penalty(lasso=strength or _chance_gradient(objective, space))
    return Map(objective, space, lasso, by_scope=prior == "block")


def _chance_gradient(objective: Objective, space: Space) -> float:
    """About the steepest gradient that chance gives any pair among n variables, in M rows.

    Each is normal with standard error σ/√M, and the largest of n² is near σ √(4 log n / M).
    """
    variables = len(objective.design.variables)
    steepest = objective.uses(2) * sqrt(4 * log(variables + 1) / objective.design.rows)
    sigma = 1 if space.by_factor else 0.25  # of a product of two contrasts, or of two indicators
    return rounded(steepest * sigma, 3)
