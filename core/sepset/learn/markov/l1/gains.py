"""Estimates of what one group of features is worth, once the other weights have adapted.

A weight θ that is present lowers the mean loss by Wald's θ²h/2, and one that is absent would lower
it by Rao's g²/2h, for its gradient g. Here h is the loss's curvature along the weight, less what
the other weights can make up for. It is taken from the linear regression of each variable on its
neighbours N: for the product of columns a and b it is Var(a | N) Var(b | N), in the mean over the
neighbours of a and those of b. The estimates only propose steps. A refit decides on them.
"""

from collections import defaultdict
from itertools import islice

import numpy as np

from sepset.base.arrays import Indices, Vector
from sepset.learn.markov.frontier import Frontier, candidate_gradients, ranked, steepness
from sepset.learn.markov.model.design import NUMBERS_IN_A_CHUNK
from sepset.learn.markov.model.features import Fit, Group
from sepset.learn.markov.model.space import FeatureSpace
from sepset.learn.markov.objectives.objective import Objective

CANDIDATES_PER_UNIT = 2
"""Only the most promising additions are priced. The others get their turn after the next refit."""
RIDGE = 1e-6
"""Keeps a regression defined where the neighbours' columns are collinear."""


class Gains:
    """Near one refitted model."""

    def __init__(self, objective: Objective, space: FeatureSpace, fit: Fit) -> None:
        self._space = space
        self._fit = fit
        self._loss = objective.over(fit.features)
        design = space.design
        owners = np.append(design.variable_of, -1)[fit.features.columns]  # -1 pads a feature
        is_pair = (owners[:, 1] >= 0) & (owners[:, 0] != owners[:, 1])
        self._is_pair = is_pair & (owners[:, 2:] < 0).all(axis=1)
        self._pairs = fit.features.columns[self._is_pair, :2]
        self._curvatures = self._pair_curvatures()
        self._curvatures *= objective.multiplicity(2)

    def of_present(self) -> Vector:
        """For each of the model's groups, in their order."""
        features, weights = self._fit
        curvature = np.zeros(len(weights))
        if self._space.order > 2:
            curvature = self._loss.curvature(weights)
        a, b = self._pairs.T
        curvature[self._is_pair] = self._curvatures[a, b]
        return features.group_sums(weights**2 * curvature) / 2

    def of_absent(self, least: float) -> dict[Group, float]:
        """For the most promising pairs that the model lacks, if a feature gains `least` or more."""
        space = self._space
        stems: list[Group] = [(unit,) for unit in range(space.unit_count)]
        standardised = candidate_gradients(space, self._loss, self._fit.weights, stems)
        standardised /= np.sqrt(self._curvatures)
        mean_gains = Frontier(stems, steepness(space, standardised, stems).values ** 2 / 2)
        best = ranked([mean_gains], least, self._fit.features.groups)
        shortlist = islice(best, CANDIDATES_PER_UNIT * space.unit_count)
        return {group: mean_gain * space.size(group) for mean_gain, group in shortlist}

    def _pair_curvatures(self) -> Vector:
        """Columns × columns: h for the product of the two."""
        design = self._space.design
        is_neighbour = np.zeros((len(design.variables), design.column_count), bool)
        a, b = self._pairs.T
        is_neighbour[design.variable_of[a], b] = is_neighbour[design.variable_of[b], a] = True
        by_count = defaultdict(list)  # regressions of one size are solved together
        for variable, count in enumerate(is_neighbour.sum(axis=1).tolist()):
            by_count[count].append(variable)
        by_variable = np.empty(is_neighbour.shape)
        for count, variables in by_count.items():
            step = NUMBERS_IN_A_CHUNK // (count * design.column_count + 1) + 1
            for start in range(0, len(variables), step):
                batch = variables[start : start + step]
                given = np.nonzero(is_neighbour[batch])[1].reshape(len(batch), count)
                by_variable[batch] = _residual_variances(design.moments, given)
        one_sided = by_variable[design.variable_of]
        one_sided *= one_sided.diagonal()[:, None] / 2
        return np.asarray(one_sided + one_sided.T)


def _residual_variances(moments: Vector, given: Indices) -> Vector:
    """For each row of `given`: the variance of each column, given those other than itself."""
    among_given = moments[given[:, :, None], given[:, None, :]]
    precisions = np.linalg.inv(among_given + RIDGE * np.eye(given.shape[1]))
    covariances = moments[given]
    residual = moments.diagonal() - np.einsum("vkc,vkc->vc", covariances, precisions @ covariances)
    np.put_along_axis(residual, given, 1 / precisions.diagonal(axis1=1, axis2=2), axis=1)
    return np.asarray(np.maximum(residual, RIDGE))
