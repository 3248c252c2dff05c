"""The outer loop: which features are active at the optimum of a penalised objective."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from sepset.learn.markov.model.features import Fit, Group
from sepset.learn.markov.model.space import Frontier, Space, ranked
from sepset.learn.markov.objectives.descent import Optimum, optimise
from sepset.learn.markov.objectives.objective import Loss, Objective
from sepset.learn.markov.objectives.penalty import Penalty

TOLERANCE = 1e-6
MOST_ROUNDS = 100
PRIOR_VARIANCE = 25.0
"""Of the weights in a refit. It is there to keep them finite where the data would not."""


class Solution(NamedTuple):
    fit: Fit
    violation: float  # how far the optimality condition is from holding, over all features


class Solver:
    """Each solution starts from the last, whose gradients also screen the features to bring in."""

    def __init__(self, objective: Objective, space: Space, start: Fit | None = None) -> None:
        self.objective, self.space = objective, space
        self.counts: Counter[str] = Counter(rounds=0, gradient_checks=0, iterations=0)
        self.fit = start or space.independent()
        self._frontiers: list[Frontier] = []

    def solve(
        self, penalty: Penalty, tolerance: float = TOLERANCE, hints: Iterable[Group] = ()
    ) -> Solution:
        """The lecture's double loop. It ends when Proposition 20.5 holds."""
        known = set(self.fit.features.groups)
        entering = [group for group in hints if group not in known and self.space.admits(group)]
        entering = entering or [group for _, group in self._violators(penalty.lasso)]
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
        return Solution(self.fit, max(outside, optimum.violation))

    def steepest(self) -> float:
        """The least lasso penalty at which only the free features are active. Ask this first."""
        loss = self.objective.over(self.fit.features)
        self.fit = self._optimise(loss, Penalty(), self.fit, TOLERANCE / 2).fit
        self._check_gradients(loss, self.fit)
        return next(ranked(self._frontiers, 0, self.fit.features.groups), (0.0, ()))[0]

    def gradient_of(self, pairs: Iterable[Group]) -> float:
        """The steepest among some groups of two units, at the last solution."""
        return max((float(self._frontiers[0].figures[group]) for group in pairs), default=0.0)

    def refit(self, fit: Fit, tolerance: float = TOLERANCE) -> Optimum:
        """The same features, without the penalty's shrinkage."""
        prior = Penalty(ridge=1 / (PRIOR_VARIANCE * self.objective.design.rows))
        return self._optimise(self.objective.over(fit.features), prior, fit, tolerance)

    def _optimise(self, loss: Loss, penalty: Penalty, fit: Fit, tolerance: float) -> Optimum:
        optimum = optimise(loss, penalty, fit, tolerance, self.objective.clock)
        self.counts["iterations"] += optimum.iterations
        return optimum

    def _check_gradients(self, loss: Loss, fit: Fit) -> None:
        self.counts["gradient_checks"] += 1
        self._frontiers = [
            self.space.steepness(self.space.gradients(loss, fit.weights, contexts), contexts)
            for contexts in self.space.contexts(self.fit.features.groups)
        ]

    def _violators(self, lasso: float) -> list[tuple[float, Group]]:
        """The steepest inactive groups. Many correlated ones would mostly leave again."""
        if not self._frontiers:
            return []
        groups = self.fit.features.groups
        return list(islice(ranked(self._frontiers, lasso, groups), max(len(groups), 20)))
