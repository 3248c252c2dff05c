"""Estimates of what one group of features is worth, once the other weights have adapted."""

from itertools import islice
from typing import Protocol

import numpy as np

from sepset.base.arrays import Vector
from sepset.learn.markov.frontier import Frontier, candidate_gradients, ranked, steepness
from sepset.learn.markov.model.features import Fit, Group
from sepset.learn.markov.model.space import FeatureSpace
from sepset.learn.markov.objectives.objective import Objective

CANDIDATES_PER_UNIT = 2
"""Only the most promising additions are priced. The others get their turn after the next refit."""
RIDGE = 1e-6
"""Keeps a regression defined where the neighbours' columns are collinear."""


class Gains(Protocol):
    """By how much the mean loss is lower with a group than without, near a refitted model.

    The estimates only propose steps. A refit decides on them.
    """

    def of_present(self, fit: Fit) -> Vector:
        """For each of the model's groups, in their order."""

    def of_absent(self, fit: Fit) -> dict[Group, float]:
        """For the most promising groups that the space admits and the model lacks."""


class QuadraticGains:
    """Wald's θ²h/2 for a weight θ that is present, and Rao's g²/2h for a gradient g.

    Here h is the loss's curvature along the weight, less what the other weights can make up for.
    It is taken from the linear regression of each variable on its neighbours N: for the product
    of columns a and b, Var(a | N) Var(b | N), in the mean over the neighbours of a and those of b.
    """

    def __init__(self, objective: Objective, space: FeatureSpace) -> None:
        self._objective = objective
        self._space = space
        self._design = space.design
        self._covariances: dict[int, Vector] = {}

    def of_present(self, fit: Fit) -> Vector:
        features, weights = fit
        curvature = self._objective.over(features).curvature(weights)
        is_pair = features.per_feature(self._is_pair(fit))
        a, b = features.columns[is_pair, :2].T
        curvature[is_pair] = self._pair_curvatures(fit)[a, b]
        return features.group_sums(weights**2 * curvature) / 2

    def of_absent(self, fit: Fit) -> dict[Group, float]:
        space = self._space
        stems: list[Group] = [(unit,) for unit in range(space.unit_count)]
        gradients = candidate_gradients(
            space, self._objective.over(fit.features), fit.weights, stems
        )
        standardised = gradients / np.sqrt(self._pair_curvatures(fit))
        mean_gains = Frontier(stems, steepness(space, standardised, stems).values ** 2 / 2)
        best = ranked([mean_gains], 0, fit.features.groups)
        shortlist = islice(best, CANDIDATES_PER_UNIT * space.unit_count)
        return {group: mean_gain * space.size(group) for mean_gain, group in shortlist}

    def _is_pair(self, fit: Fit) -> Vector:
        return np.array([len(set(group)) == 2 for group in fit.features.groups])

    def _pair_curvatures(self, fit: Fit) -> Vector:
        """Columns × columns: h for the product of the two."""
        design = self._design
        neighbours: list[set[int]] = [set() for _ in design.variables]
        is_pair = fit.features.per_feature(self._is_pair(fit))
        variable_of = design.variable_of.tolist()
        for a, b in fit.features.columns[is_pair, :2].tolist():
            neighbours[variable_of[a]].add(b)
            neighbours[variable_of[b]].add(a)
        self._learn_covariances(set().union(*neighbours))
        by_variable = np.array([self._residual_variances(sorted(each)) for each in neighbours])
        variances = by_variable[design.variable_of]
        one_sided = variances.diagonal()[:, None] * variances
        return np.asarray(self._objective.multiplicity(2) * (one_sided + one_sided.T) / 2)

    def _learn_covariances(self, columns: set[int]) -> None:
        new = sorted(columns - self._covariances.keys())
        if new:
            rows = self._design.cross_means(np.array(new)[:, None])
            self._covariances.update(zip(new, rows, strict=True))

    def _residual_variances(self, given: list[int]) -> Vector:
        """Of each column, given these columns other than itself."""
        variances = self._design.variances[:-1]
        if not given:
            return np.maximum(variances, RIDGE)
        covariances = np.array([self._covariances[column] for column in given])
        precision = np.linalg.inv(covariances[:, given] + RIDGE * np.eye(len(given)))
        residual = variances - (covariances * (precision @ covariances)).sum(axis=0)
        residual[given] = 1 / precision.diagonal()
        return np.asarray(np.maximum(residual, RIDGE))
