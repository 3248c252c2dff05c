"""The lecture's Greedy-MN-Structure-Search, with tabu moves and random restarts."""

from collections import deque
from dataclasses import dataclass
from itertools import chain
from math import sqrt

import numpy as np

from sepset.learn.markov.greedy.hypotheses import FeatureSpace, Structure
from sepset.learn.markov.greedy.operators import Model, Operators, Step
from sepset.learn.markov.greedy.scores import Likelihood
from sepset.learn.markov.l1.solver import TOLERANCE
from sepset.learn.markov.model.features import Fit, Group

SHAKE = 0.3
"""The share of the best model's removable groups that a restart goes without."""


@dataclass
class Limits:
    steps: float
    min_gain: float
    tabu: int


class GreedySearch:
    def __init__(self, hypotheses: FeatureSpace, score: Likelihood, limits: Limits) -> None:
        self.hypotheses, self.score, self.limits = hypotheses, score, limits
        self.space, self.clock = score.space, score.objective.clock
        self._base = self.space.independent()
        self.fixed = hypotheses.closure(g for g in self._base.features.groups if len(g) > 1)
        self.operators = Operators(hypotheses, score, self.fixed)
        self.steps = 0
        self._tolerance = 0.02 / sqrt(score.rows)  # far below a gradient's noise

    def run(self, start: Step, restarts: int, seed: int) -> Model:
        rng = np.random.default_rng(seed)
        best = self.climb(self.fitted(start, self._base))
        for _ in range(restarts):
            if self._may_go_on():
                other = self.climb(self._shaken(best, rng))
                best = other if other.score > best.score + self.limits.min_gain else best
        return self.fitted(Step(best.structure, best.cover), best.scored.fit, TOLERANCE)

    def climb(self, model: Model) -> Model:
        """Apply the best operators until the score has gained too little for `tabu` steps."""
        best, setbacks, most = model, 0, len(self.space.allowed) ** 2
        tabu: deque[list[Group]] = deque(maxlen=self.limits.tabu)
        operators = None
        while setbacks <= self.limits.tabu and self._may_go_on():
            operators = operators or self.operators.estimate(model)
            barred = set(chain.from_iterable(tabu))
            allowed = [operator for operator in operators if operator.group not in barred]
            step, applied = self.operators.apply(model, allowed, most)
            if not applied:
                break
            self.steps += 1
            moved = self.fitted(step, model.scored.fit)
            self.operators.learn_from(applied, model, moved)
            if len(applied) > 1 and moved.score < model.score:  # they got in each other's way
                most = len(applied) // 2
                continue
            model, operators, most = moved, None, min(2 * most, len(self.space.allowed) ** 2)
            tabu.append([operator.group for operator in applied])
            setbacks = 0 if model.score > best.score + self.limits.min_gain else setbacks + 1
            best = best if setbacks else model
        return best

    def fitted(self, step: Step, near: Fit, tolerance: float | None = None) -> Model:
        """Optimise the weights from where they are, and drop the inactive features."""
        self.score.objective.elimination = step.cover.later if step.cover else None
        start = self._carried(step.structure, near)
        scored = self.score.optimised(start, tolerance or self._tolerance)
        if self.score.penalty.lasso:
            active = (group for group in scored.fit.active().features.groups if len(group) > 1)
            if inactive := step.structure - self.hypotheses.closure(active):
                return self.fitted(self.operators.without(inactive, step), scored.fit, tolerance)
        return Model(*step, scored)

    def _carried(self, structure: Structure, near: Fit) -> Fit:
        """The structure's features, with the weights that they have in another fit, or 0."""
        groups = structure.difference(self._base.features.groups)
        fit = self._base.plus(
            self.space.features(sorted(groups, key=lambda g: (self.space.scope(g), g)))
        )
        old = dict(
            zip(near.features.groups, np.split(near.weights, near.features.starts[1:]), strict=True)
        )
        sizes = zip(fit.features.groups, fit.features.sizes, strict=True)
        return Fit(fit.features, np.concatenate([old.get(g, np.zeros(size)) for g, size in sizes]))

    def _shaken(self, model: Model, rng: np.random.Generator) -> Model:
        gone = [g for g in sorted(self.operators.removals(model.structure)) if rng.random() < SHAKE]
        self.operators.forget_width_near(map(self.space.scope, model.structure))
        step = self.operators.without(gone, Step(model.structure, model.cover))
        return self.fitted(step, model.scored.fit)

    def _may_go_on(self) -> bool:
        return self.steps < self.limits.steps and self.clock.tick()
