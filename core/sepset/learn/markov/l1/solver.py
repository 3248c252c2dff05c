"""The outer loop: which features are active at the optimum of a penalised objective."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from sepset.base.arrays import Vector
from sepset.learn.markov.frontier import (
    Frontier,
    candidate_gradients,
    ranked,
    steepness,
    stems_by_size,
)
from sepset.learn.markov.model.features import Fit, Group
from sepset.learn.markov.model.space import FeatureSpace
from sepset.learn.markov.objectives.descent import MOST_ITERATIONS, TOLERANCE, Optimum, optimise
from sepset.learn.markov.objectives.objective import Loss, Objective
from sepset.learn.markov.objectives.penalty import Penalty, weak_prior

MOST_ROUNDS = 100
ENTERING_AT_FIRST = 20
"""A round may bring in so many groups, or as many as are active if that is more."""


class Solution(NamedTuple):
    fit: Fit
    violation: float  # how far the optimality condition is from holding, over all features


class Solver:
    """Each solution starts from the last, whose gradients also screen the features to bring in."""

    def __init__(self, objective: Objective, space: FeatureSpace, start: Fit | None = None) -> None:
        self.objective = objective
        self.space = space
        self.counts: Counter[str] = Counter(rounds=0, gradient_checks=0, iterations=0)
        self.fit = start or space.independent()
        self._frontiers: list[Frontier] = []
        self._latest: list[tuple[float, Fit]] = []  # the last two solutions, with their lassos

    def solve(
        self, penalty: Penalty, tolerance: float = TOLERANCE, hints: Iterable[Group] = ()
    ) -> Solution:
        """The lecture's double loop. It ends when Proposition 20.5 holds."""
        known = set(self.fit.features.groups)
        entering = [group for group in hints if group not in known and self.space.admits(group)]
        entering = entering or [group for _, group in self._violators(penalty.lasso)]
        self._extrapolate(penalty.lasso)
        for _ in range(MOST_ROUNDS):
            self.counts["rounds"] += 1
            fit = self.fit.plus(self.space.features(entering))
            loss = self.objective.over(fit.features)
            optimum = self._optimise(loss, penalty, fit, tolerance / 2)
            self.fit = optimum.fit.active()
            self._check_gradients(loss, optimum.fit)
            violators = self._violators(penalty.lasso)
            outside = violators[0][0] - penalty.lasso if violators else 0.0
            if outside <= tolerance or optimum.violation > tolerance:
                break
            entering = [group for _, group in violators]
        self._latest = [*self._latest[-1:], (penalty.lasso, self.fit)]
        return Solution(self.fit, max(outside, optimum.violation))

    def steepest(self) -> float:
        """The least lasso penalty at which only the free features are active. Ask this first."""
        loss = self.objective.over(self.fit.features)
        self.fit = self._optimise(loss, Penalty(), self.fit, TOLERANCE / 2).fit
        self._check_gradients(loss, self.fit)
        return next(ranked(self._frontiers, 0, self.fit.features.groups), (0.0, ()))[0]

    def weights_entering(self, lasso: float) -> int:
        """How many the first round at this penalty would bring in."""
        return sum(self.space.size(group) for _, group in self._violators(lasso))

    def gradient_of(self, pairs: Iterable[Group]) -> float:
        """The steepest among some groups of two units, at the last solution."""
        return max((float(self._frontiers[0].values[group]) for group in pairs), default=0.0)

    def refit(
        self, fit: Fit, tolerance: float = TOLERANCE, steps: int = MOST_ITERATIONS
    ) -> Optimum:
        """The same features, without the penalty's shrinkage."""
        prior = weak_prior(self.objective.design.rows)
        return self._optimise(self.objective.over(fit.features), prior, fit, tolerance, steps)

    def pair_gradients(self, refitted: Fit) -> Vector:
        """Columns × columns: the gradient for the product of the two, at the last refit."""
        stems: list[Group] = [(unit,) for unit in range(self.space.unit_count)]
        loss = self.objective.over(refitted.features)
        return candidate_gradients(self.space, loss, refitted.weights, stems)

    def _extrapolate(self, lasso: float) -> None:
        """Along a path, the weights are nearly linear in the lasso."""
        if len(self._latest) < 2:
            return
        (earlier_lasso, earlier), (last_lasso, last) = self._latest
        if last is self.fit and earlier_lasso > last_lasso > lasso:
            share = (last_lasso - lasso) / (earlier_lasso - last_lasso)
            change = (last.weights - earlier.weights_for(last)) * share
            a, b = last.features.columns.T[:2]
            change[a == b] = 0  # the weight of a square must stay negative
            self.fit = Fit(last.features, last.weights + change)

    def _optimise(
        self, loss: Loss, penalty: Penalty, fit: Fit, tolerance: float, steps: int = MOST_ITERATIONS
    ) -> Optimum:
        optimum = optimise(loss, penalty, fit, tolerance, self.objective.clock, steps)
        self.counts["iterations"] += optimum.iterations
        return optimum

    def _check_gradients(self, loss: Loss, fit: Fit) -> None:
        self.counts["gradient_checks"] += 1
        self._frontiers = []
        for stems in stems_by_size(self.space, self.fit.features.groups):
            gradients = candidate_gradients(self.space, loss, fit.weights, stems)
            self._frontiers.append(steepness(self.space, gradients, stems))

    def _violators(self, lasso: float) -> list[tuple[float, Group]]:
        """The steepest inactive groups. Many correlated ones would mostly leave again."""
        if not self._frontiers:
            return []
        groups = self.fit.features.groups
        return list(
            islice(ranked(self._frontiers, lasso, groups), max(len(groups), ENTERING_AT_FIRST))
        )
