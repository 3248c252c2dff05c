"""Pruning and regrowing a model's support by an information criterion.

One penalty serves all edges. If it is weak enough to admit the faint ones, it also admits false
ones, which make up for the shrinkage of the strong. Without the shrinkage they can be told apart.
"""

from collections.abc import Iterable
from itertools import compress
from typing import NamedTuple

import numpy as np

from sepset.learn.markov.l1.criteria import InformationCriterion, ScoredModel
from sepset.learn.markov.l1.gains import Gains
from sepset.learn.markov.model.features import Fit, Group
from sepset.learn.markov.model.space import FeatureSpace


class Step(NamedTuple):
    """Removing a group that the model has, or adding one that it lacks."""

    change: float  # of the score, as estimated
    group: Group


def prune_and_regrow(start: Fit, criterion: InformationCriterion) -> ScoredModel:
    """Remove and add groups for as long as that lowers the score. The result is refitted."""
    search = _Search(start, criterion)
    while search.may_go_on():
        shrank = search.take(search.removals())
        grew = search.take(search.additions())
        if not grew and not shrank:
            break
    return search.model


class _Search:
    def __init__(self, start: Fit, criterion: InformationCriterion) -> None:
        self._criterion = criterion
        self._space = criterion.space
        self._clock = criterion.objective.clock
        self._deviance_per_loss = 2 * self._space.design.rows
        self._refuted: set[Group] = set()
        self._clock.budget.start_phase()
        self._move_to(criterion.refitted(start))

    def may_go_on(self) -> bool:
        left_undone = "pruning ended early, so some edges may be false or missing"
        return self._clock.tick() and self._clock.budget.allows_more(left_undone)

    def removals(self) -> list[Group]:
        """Those that promise a lower score, the best first."""
        features = self.model.fit.features
        gains = self._deviance_per_loss * self._gains.of_present()
        parts = zip(features.groups, features.sizes.tolist(), gains.tolist(), strict=True)
        return self._promising(
            Step(gain - self._criterion.price(group, size), group)
            for group, size, gain in compress(parts, ~features.free)
        )

    def additions(self) -> list[Group]:
        """Likewise, but no two that share a variable: either may explain what the other does."""
        largest = int(self._space.unit_sizes.max()) ** 2
        least_gain = self._criterion.price((0, 1), largest) / largest / self._deviance_per_loss
        steps = []
        for group, gain in self._gains.of_absent(least_gain).items():
            price = self._criterion.price(group, self._space.size(group))
            steps.append(Step(price - self._deviance_per_loss * gain, group))
        return _disjoint(self._promising(steps), self._space)

    def take(self, groups: list[Group]) -> bool:
        """Keep those of the steps that lower the score. Returns whether there were any to try.

        A refit is the dear part, so steps are tried together, and in halves if that fails.
        """
        if not groups:
            return False
        while self.may_go_on():
            moved = self._criterion.refitted(_toggled(self.model.fit, groups, self._space))
            if moved.score < self.model.score:
                self._move_to(moved)
                break
            if len(groups) == 1:
                self._refuted.update(groups)
                break
            groups = groups[: len(groups) // 2]
        return True

    def _promising(self, steps: Iterable[Step]) -> list[Group]:
        promising = [step for step in steps if step.change < 0 and step.group not in self._refuted]
        return [step.group for step in sorted(promising)]

    def _move_to(self, model: ScoredModel) -> None:
        self.model = model
        self._gains = Gains(self._criterion.objective, self._space, model.fit)


def _disjoint(groups: list[Group], space: FeatureSpace) -> list[Group]:
    """The earliest groups that share no variable."""
    taken = []
    touched: set[int] = set()
    for group in groups:
        scope = space.scope(group)
        if touched.isdisjoint(scope):
            taken.append(group)
            touched.update(scope)
    return taken


def _toggled(fit: Fit, groups: list[Group], space: FeatureSpace) -> Fit:
    """Without those of the groups that it has, and with the others."""
    features = fit.features
    changing = set(groups)
    stays = np.array([group not in changing for group in features.groups])
    smaller = Fit(features.only(stays), fit.weights[features.per_feature(stays)])
    return smaller.plus(space.features(sorted(changing.difference(features.groups))))
