"""Cheap estimates of what adding or removing a group of features does to the log-likelihood."""

from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from math import prod
from typing import NamedTuple

import numpy as np

from sepset.base.arrays import Indices, Vector
from sepset.learn.markov.frontier import Frontier, candidate_gradients, ranked, steepness
from sepset.learn.markov.greedy.scores import LikelihoodScore, ScoredFit
from sepset.learn.markov.model.features import Group
from sepset.learn.markov.model.space import FeatureSpace

SHORTLIST = 3000
"""So many of the steepest candidates of each size get an estimate, in one step."""
SHORTLIST_PER_UNIT = 20
"""In a wide table the shortlist grows, so that each unit can have so many candidates."""
MOST_SHORTFALL = 100
"""The model's probability of a cell is taken to be at most so many times below the data's. A
lower estimate only shows that their margins differ."""


class _UnitStates(NamedTuple):
    """A unit's states: a variable's levels, or off and on for an indicator."""

    codes: Indices  # its state in each distinct row
    inverse_basis: Vector
    """Columns × states. If the states' probabilities change by Δp, the columns' means change by
    Δm = Δp basis. This matrix undoes that: Δp = Δm inverse_basis."""


class GainEstimator:
    """Estimates, in nats over all rows, that need no refit."""

    def __init__(self, score: LikelihoodScore) -> None:
        space = score.space
        self._score = score
        self._space = space
        self._design = space.design
        self._numbers = {v for v, each in enumerate(space.design.variables) if not each.levels}
        self._states = {
            unit: _states_of(space, unit)
            for unit in range(space.unit_count)
            if unit not in self._numbers
        }
        self._tables: dict[Group, Vector] = {}
        if space.by_factor:  # contrasts have a mean variance of 1
            self._deviations = np.ones(space.unit_count)
        else:
            self._deviations = np.sqrt(self._design.variances[: space.unit_count])

    def of_adding(
        self, model: ScoredFit, stems_by_size: Iterable[list[Group]], known: Collection[Group]
    ) -> dict[Group, float]:
        """For the most promising candidates on the stems, other than the `known` groups."""
        space = self._space
        shortlist = max(SHORTLIST, SHORTLIST_PER_UNIT * space.unit_count)
        gains = {}
        for stems in stems_by_size:
            gradients = candidate_gradients(space, model.loss, model.fit.weights, stems)
            rows_of = space.features(stems).spans()
            frontier = self._standardised(steepness(space, gradients, stems))
            for _, group in islice(ranked([frontier], 0, known), shortlist):
                stem, unit = _split(group, rows_of)
                gradient = gradients[rows_of[stem], space.columns_of(unit)]
                gains[group] = self._gain((*stem, unit), gradient)
        return gains

    def of_removing(self, model: ScoredFit) -> dict[Group, float]:
        """To second order, with the other weights left as they are: -M/2 Σ h_k θ_k².

        M is the number of rows, and h_k the loss's curvature along the group's weight θ_k.
        """
        features, weights = model.fit
        quadratic = features.group_sums(model.loss.curvature(weights) * weights**2)
        gains = -quadratic * self._design.rows / 2
        return dict(zip(features.groups, gains.tolist(), strict=True))

    def _standardised(self, frontier: Frontier) -> Frontier:
        """Each gradient over its feature's standard deviation, so that rare levels can compete."""
        stem_deviations = self._deviations[np.array(frontier.stems)].prod(axis=1)
        deviations = stem_deviations[:, None] * self._deviations
        leaves_zero = frontier.values > self._score.penalty.lasso
        return Frontier(frontier.stems, frontier.values * leaves_zero / deviations)

    def _gain(self, units: Group, gradient: Vector) -> float:
        """M times the divergence of the model from the data, on these units alone."""
        multiplicity = self._score.objective.multiplicity(len(units))
        excess = gradient.ravel() / multiplicity
        if self._numbers.isdisjoint(units):
            divergence = self._table_divergence(units, excess)
        else:
            divergence = self._quadratic_divergence(units, excess)
        lasso = self._score.penalty.lasso
        if lasso:  # it shortens the gradient, and the gain goes with the gradient's square
            divergence *= max(1 - lasso / np.sqrt(np.mean(gradient**2)), 0) ** 2
        return float(multiplicity * self._design.rows * divergence)

    def _table_divergence(self, units: Group, excess: Vector) -> float:
        """Σ p log(p/q) + Σ q - 1, over the joint states of the units.

        Here p is the data's table and q the model's, so this is what fitting that table alone
        would gain. The two are taken to have the same margins, so that the gradient gives q - p.
        For two variables that nothing joins yet, the divergence is their mutual information.
        """
        observed = self._observed_table(units)
        for unit in units:  # turn the first axis from columns into states, and move it to the end
            inverse_basis = self._states[unit].inverse_basis
            excess = excess.reshape(len(inverse_basis), -1).T @ inverse_basis
        expected = np.maximum(observed + excess.ravel(), observed / MOST_SHORTFALL)
        seen = observed > 0
        log_ratios = np.log(observed[seen] / expected[seen])
        return float(observed[seen] @ log_ratios + expected.sum() - 1)

    def _quadratic_divergence(self, pair: Group, excess: Vector) -> float:
        """A number has no table. To second order, it is half the sum of squared correlations."""
        first, second = (self._design.variances[self._space.columns_of(unit)] for unit in pair)
        return float((excess**2 / np.outer(first, second).ravel()).sum() / 2)

    def _observed_table(self, units: Group) -> Vector:
        """The share of the rows in each joint state of the units."""
        if units not in self._tables:
            states = [self._states[unit] for unit in units]
            shape = [state.inverse_basis.shape[1] for state in states]
            cells = np.ravel_multi_index([state.codes for state in states], shape)
            table = np.bincount(cells, self._design.shares, minlength=prod(shape))
            self._tables[units] = np.asarray(table, np.float64)
        return self._tables[units]


def _states_of(space: FeatureSpace, unit: int) -> _UnitStates:
    design = space.design
    if space.by_factor:
        basis = design.variables[unit].basis
        return _UnitStates(design.codes[unit], np.linalg.pinv(basis - basis.mean(axis=0)))
    is_on = design.values[unit] > 0
    return _UnitStates(is_on.astype(np.int16), np.array([[-1.0, 1.0]]))


def _split(group: Group, stems: Mapping[Group, object]) -> tuple[Group, int]:
    """A stem that the candidate grows from, and the unit that it adds."""
    for place, unit in enumerate(group):
        rest = group[:place] + group[place + 1 :]
        if rest in stems:
            return rest, unit
    raise AssertionError("Every candidate has a stem.")
