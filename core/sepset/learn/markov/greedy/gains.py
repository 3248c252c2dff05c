"""Cheap estimates of what adding or removing a group of features does to the log-likelihood."""

from collections.abc import Collection, Iterable
from itertools import islice

import numpy as np

from sepset.base.arrays import Indices, Vector
from sepset.learn.markov.greedy.scores import Likelihood, Scored
from sepset.learn.markov.model.features import Group
from sepset.learn.markov.model.space import Frontier, ranked

SHORTLIST = 3000
"""So many of the steepest groups of each size get an estimate, in one step."""


class Gains:
    def __init__(self, score: Likelihood) -> None:
        self._score, self._space, self._design = score, score.space, score.space.design
        self._units = [self._unit(unit) for unit in range(self._space.units)]
        self._tables: dict[Group, Vector] = {}
        starts = [self._space.columns_of(unit).start for unit in range(self._space.units)]
        self._scales = np.sqrt(self._design.variances[starts])
        if self._space.by_factor:  # contrasts have a mean variance of 1
            self._scales[:] = 1

    def _unit(self, unit: int) -> tuple[Indices, Vector]:
        """Its state in each row, and what takes its columns' means back to its states' shares."""
        if not self._space.by_factor:
            return (self._design.values[unit] > 0).astype(np.int16), np.array([[-1.0, 1.0]])
        basis = self._design.variables[unit].basis
        return self._design.codes[unit], np.linalg.pinv(basis - basis.mean(axis=0))

    def of_adding(
        self, model: Scored, contexts: Iterable[list[Group]], known: Collection[Group]
    ) -> dict[Group, float]:
        """For the most promising groups that are one of the contexts and one unit more."""
        space, gains = self._space, {}
        for some in contexts:
            gradients = space.gradients(model.loss, model.fit.weights, some)
            spreads = self._scales[np.array(some)].prod(axis=1)[:, None] * self._scales
            steepness = space.steepness(gradients, some).figures
            bar = steepness > self._score.penalty.lasso  # else its weights would stay at zero
            frontier = Frontier(some, steepness * bar / spreads)
            features = space.features(some)
            rows = dict(
                zip(some, map(slice, features.starts, features.sizes.cumsum()), strict=True)
            )
            for _, group in islice(ranked([frontier], 0, known), max(SHORTLIST, 20 * space.units)):
                axis = next(i for i in range(len(group)) if group[:i] + group[i + 1 :] in rows)
                context, unit = group[:axis] + group[axis + 1 :], group[axis]
                gradient = gradients[rows[context], space.columns_of(unit)]
                gains[group] = self._gain((*context, unit), gradient)
        return gains

    def _gain(self, units: Group, gradient: Vector) -> float:
        """The divergence between the data's table of these units and the model's.

        That is what fitting this table alone would gain. The model's table is taken to have the
        data's margins, so that the gradient gives the rest. For two variables that nothing joins
        yet, the result is their mutual information.
        """
        uses, observed = self._score.objective.uses(len(units)), self._table(units)
        excess = gradient.ravel() / uses
        for unit in units:
            to_states = self._units[unit][1]
            excess = excess.reshape(len(to_states), -1).T @ to_states
        floor = observed / 100  # the margins are off if it comes to this
        expected = np.maximum(observed + excess.ravel(), floor)
        seen = observed > 0
        divergence = observed[seen] @ np.log(observed[seen] / expected[seen]) + expected.sum() - 1
        if lasso := self._score.penalty.lasso:
            divergence *= max(1 - lasso / np.sqrt(np.mean(gradient**2)), 0) ** 2
        return float(uses * self._design.rows * divergence)

    def _table(self, units: Group) -> Vector:
        if units not in self._tables:
            codes, to_states = zip(*(self._units[unit] for unit in units), strict=True)
            shape = [matrix.shape[1] for matrix in to_states]
            cells = np.ravel_multi_index(codes, shape)
            self._tables[units] = np.bincount(cells, self._design.shares, np.prod(shape))  # type: ignore[assignment]
        return self._tables[units]

    def of_removing(self, model: Scored) -> dict[Group, float]:
        """To second order, with the other weights left as they are."""
        features, weights = model.fit
        losses = features.total(model.loss.curvature(weights) * weights**2) * self._design.rows / 2
        return dict(zip(features.groups, (-losses).tolist(), strict=True))
