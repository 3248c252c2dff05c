"""The lecture's Greedy-MN-Structure-Search, with tabu moves, restarts and data perturbation."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, takewhile
from math import sqrt
from typing import NamedTuple

import numpy as np

from sepset.learn.markov.greedy.hypotheses import FeatureHypotheses, Hypothesis, Structure
from sepset.learn.markov.greedy.operators import Operator, Operators
from sepset.learn.markov.greedy.scores import LikelihoodScore, ScoredFit
from sepset.learn.markov.model.features import Fit, Group
from sepset.learn.markov.objectives.descent import TOLERANCE

RESTART_REMOVAL_SHARE = 0.3
"""The share of the best model's removable groups that a restart goes without."""
SEARCH_TOLERANCE = 0.02
"""During the search, weights are fitted to this share of a gradient's standard error, 1/√rows."""


@dataclass
class Limits:
    """When the search ends."""

    steps: float
    """The most steps in all, which may be infinite."""
    min_gain: float
    """The least rise of the score that counts as an improvement."""
    tabu: int
    """For so many steps a change is not undone, and the search goes on without improvement."""


class FittedHypothesis(NamedTuple):
    hypothesis: Hypothesis
    scored: ScoredFit

    @property
    def score(self) -> float:
        return self.scored.score


class GreedySearch:
    def __init__(
        self, hypotheses: FeatureHypotheses, score: LikelihoodScore, limits: Limits
    ) -> None:
        self.score = score
        self.space = score.space
        self.steps = 0
        self.hypotheses = hypotheses
        self._limits = limits
        self._tolerance = SEARCH_TOLERANCE / sqrt(score.rows)
        self._independent = self.space.independent()
        self.operators = Operators(
            hypotheses, score, required=self._structure_of(self._independent)
        )

    def run(
        self, start: Hypothesis, restarts: int, seed: int, perturbed: Iterable["GreedySearch"]
    ) -> FittedHypothesis:
        """The best of all climbs, with its weights fitted in full.

        `perturbed` are searches on reweighted rows, whose local optima lie elsewhere (Elidan et
        al. 2002). Each leads away from the best model, and the true rows lead back.
        """
        rng = np.random.default_rng(seed)
        best = self.climb(self._fitted(start, self._independent, self._tolerance))
        for _ in range(restarts):
            if self._may_go_on():
                best = self._better(best, self.climb(self._thinned(best, rng)))
        for search in takewhile(lambda _: self._may_go_on(), perturbed):
            search.steps = self.steps
            away = search.climb(search._refitted(best))
            self.steps = search.steps
            self.operators.retry_edges_near(map(self.space.scope, away.hypothesis.structure))
            best = self._better(best, self.climb(self._refitted(away)))
        return self._fitted(best.hypothesis, best.scored.fit, TOLERANCE)

    def climb(self, current: FittedHypothesis) -> FittedHypothesis:
        """Apply the best operators, until more than `tabu` steps in a row bring no improvement.

        A refit is the dear part, so a step applies a batch of operators.
        """
        best = current
        setbacks = 0
        largest_batch = len(self.space.design.variables) ** 2
        batch = largest_batch
        tabu: deque[list[Group]] = deque(maxlen=self._limits.tabu)
        operators: list[Operator] = []
        while setbacks <= self._limits.tabu and self._may_go_on():
            if not operators:
                operators = self.operators.estimate(current.hypothesis.structure, current.scored)
            barred = set(chain.from_iterable(tabu))
            allowed = [operator for operator in operators if operator.group not in barred]
            hypothesis, applied = self.operators.apply(current.hypothesis, allowed, batch)
            if not applied:
                break
            self.steps += 1
            moved = self._fitted(hypothesis, current.scored.fit, self._tolerance)
            likelihood_gain = moved.scored.log_likelihood - current.scored.log_likelihood
            self.operators.calibrate(applied, likelihood_gain)
            if len(applied) > 1 and moved.score < current.score:
                batch = len(applied) // 2  # they got in each other's way, so try again with fewer
                continue

            current = moved
            operators = []
            batch = min(2 * batch, largest_batch)
            tabu.append([operator.group for operator in applied])
            if self._improves(current, best):
                best = current
                setbacks = 0
            else:
                setbacks += 1
        return best

    def _fitted(self, hypothesis: Hypothesis, near: Fit, tolerance: float) -> FittedHypothesis:
        """Optimise the weights, starting from a nearby fit. Drop what a lasso sets to zero."""
        self.score.objective.elimination = hypothesis.elimination
        scored = self.score.optimised(self._warm_start(hypothesis.structure, near), tolerance)
        if self.score.penalty.lasso:
            inactive = hypothesis.structure - self._structure_of(scored.fit.active())
            if inactive:
                smaller = self.operators.without(inactive, hypothesis)
                return self._fitted(smaller, scored.fit, tolerance)
        return FittedHypothesis(hypothesis, scored)

    def _refitted(self, other: FittedHypothesis) -> FittedHypothesis:
        """To this search's rows."""
        return self._fitted(other.hypothesis, other.scored.fit, self._tolerance)

    def _structure_of(self, fit: Fit) -> Structure:
        return self.hypotheses.closure(group for group in fit.features.groups if len(group) > 1)

    def _warm_start(self, structure: Structure, near: Fit) -> Fit:
        """The structure's features, with the weights that they have in another fit, or else 0."""
        free = self._independent.features
        others = structure.difference(free.groups)
        by_scope = sorted(others, key=lambda group: (self.space.scope(group), group))
        features = free + self.space.features(by_scope)
        return Fit(features, near.weights_for(Fit(features, np.zeros(len(features.columns)))))

    def _thinned(self, best: FittedHypothesis, rng: np.random.Generator) -> FittedHypothesis:
        structure = best.hypothesis.structure
        removable = sorted(self.operators.removals(structure))
        removed = [group for group in removable if rng.random() < RESTART_REMOVAL_SHARE]
        self.operators.retry_edges_near(map(self.space.scope, structure))
        smaller = self.operators.without(removed, best.hypothesis)
        return self._fitted(smaller, best.scored.fit, self._tolerance)

    def _improves(self, new: FittedHypothesis, best: FittedHypothesis) -> bool:
        return new.score > best.score + self._limits.min_gain

    def _better(self, best: FittedHypothesis, new: FittedHypothesis) -> FittedHypothesis:
        return new if self._improves(new, best) else best

    def _may_go_on(self) -> bool:
        clock = self.score.objective.clock
        if self.steps >= self._limits.steps or not clock.tick():
            return False
        return clock.budget.allows_more("the model is the best so far, and a better one may exist")
