"""Estimates of what one group of features is worth, once the other weights have adapted.

A weight θ that is present lowers the mean loss by Wald's θ²h/2, and one that is absent would lower
it by Rao's g²/2h, for its gradient g. Here h is the loss's curvature along the weight, less what
the other weights can make up for. For the product of columns a and b it is taken from the linear
regressions on their neighbours, N(a) and N(b):

    in the likelihood         Var(a | N(b)) Var(b | N(a)), which is exact in a Gaussian tree;
    in the pseudo-likelihood  Var(a | N(a)) Var(b | N(a)) + Var(a | N(b)) Var(b | N(b)).

The estimates only propose steps. A refit decides on them.
"""

from collections import defaultdict
from itertools import islice

import numpy as np

from sepset.base.arrays import Indices, Vector
from sepset.learn.markov.frontier import Frontier, ranked, steepness
from sepset.learn.markov.l1.solver import Solver
from sepset.learn.markov.model.design import NUMBERS_IN_A_CHUNK
from sepset.learn.markov.model.features import Fit, Group

CANDIDATES_PER_UNIT = 2
"""Only the most promising additions are priced. The others get their turn after the next refit."""
RIDGE = 1e-6
"""Keeps a regression defined where the neighbours' columns are collinear."""


class Gains:
    """Near the model that a solver has just refitted."""

    def __init__(self, solver: Solver, fit: Fit) -> None:
        self._objective = objective = solver.objective
        self._space = space = solver.space
        self._fit = fit
        self._gradients = solver.pair_gradients(fit)
        design = space.design
        owners = np.append(design.variable_of, -1)[fit.features.columns]  # -1 pads a feature
        is_pair = (owners[:, 1] >= 0) & (owners[:, 0] != owners[:, 1])
        self._is_pair = is_pair & (owners[:, 2:] < 0).all(axis=1)
        self._pairs = fit.features.columns[self._is_pair, :2]
        variances = self._variances_given_neighbours()
        if objective.name == "exact":
            self._curvatures = variances * variances.T
        else:
            one_sided = variances * variances.diagonal()[:, None]
            self._curvatures = one_sided + one_sided.T

    def of_present(self) -> Vector:
        """For each of the model's groups, in their order."""
        features, weights = self._fit
        curvature = np.zeros(len(weights))
        if self._space.order > 2:
            curvature = self._objective.over(features).curvature(weights)
        a, b = self._pairs.T
        curvature[self._is_pair] = self._curvatures[a, b]
        return features.group_sums(weights**2 * curvature) / 2

    def of_absent(self, least: float) -> dict[Group, float]:
        """For the most promising pairs that the model lacks, if a feature gains `least` or more."""
        space = self._space
        stems: list[Group] = [(unit,) for unit in range(space.unit_count)]
        standardised = self._gradients / np.sqrt(self._curvatures + self._curvature_of_one_row())
        mean_gains = Frontier(stems, steepness(space, standardised, stems).values ** 2 / 2)
        best = ranked([mean_gains], least, self._fit.features.groups)
        shortlist = islice(best, CANDIDATES_PER_UNIT * space.unit_count)
        return {group: mean_gain * space.size(group) for mean_gain, group in shortlist}

    def _curvature_of_one_row(self) -> Vector:
        """Without it, a single row with two rare levels would promise a great gain."""
        design = self._space.design
        levels = np.array([len(variable.levels) for variable in design.variables], np.float32)
        by_column = levels[design.variable_of]
        return np.outer(by_column, by_column * self._objective.multiplicity(2) / design.rows)

    def _variances_given_neighbours(self) -> Vector:
        """Columns × columns: Var(b | N(a)), in row a."""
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
        return by_variable[design.variable_of]


def _residual_variances(moments: Vector, given: Indices) -> Vector:
    """For each row of `given`: the variance of each column, given those other than itself."""
    among_given = moments[given[:, :, None], given[:, None, :]]
    precisions = np.linalg.inv(among_given + RIDGE * np.eye(given.shape[1]))
    covariances = moments[given]
    residual = moments.diagonal() - np.einsum("vkc,vkc->vc", covariances, precisions @ covariances)
    np.put_along_axis(residual, given, 1 / precisions.diagonal(axis1=1, axis2=2), axis=1)
    return np.asarray(np.maximum(residual, RIDGE))
