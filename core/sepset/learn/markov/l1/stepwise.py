"""Pruning and regrowing a model's support by an information criterion.

One penalty serves all edges. If it is weak enough to admit the faint ones, it also admits false
ones, which make up for the shrinkage of the strong. Without the shrinkage they can be told apart.
"""

from collections.abc import Iterable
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


def prune_and_regrow(start: Fit, criterion: InformationCriterion, gains: Gains) -> Fit:
    """Remove and add groups for as long as that lowers the score. The result is refitted."""
    search = _Search(start, criterion, gains)
    while search.may_go_on():
        grew = search.take(search.additions())
        shrank = search.take(search.removals())
        if not grew and not shrank:
            break
    return search.model.fit


class _Search:
    def __init__(self, start: Fit, criterion: InformationCriterion, gains: Gains) -> None:
        self._criterion = criterion
        self._gains = gains
        self._space = criterion.space
        self._clock = criterion.objective.clock
        self._deviance_per_loss = 2 * self._space.design.rows
        self._refuted: set[Group] = set()
        self._clock.budget.start_phase()
        self.model: ScoredModel = criterion.refitted(start)

    def may_go_on(self) -> bool:
        left_undone = "pruning ended early, so some edges may be false or missing"
        return self._clock.tick() and self._clock.budget.allows_more(left_undone)

    def removals(self) -> list[Step]:
        features = self.model.fit.features
        gains = self._deviance_per_loss * self._gains.of_present(self.model.fit)
        return [
            Step(gain - self._criterion.price(group), group)
            for group, gain, is_free in zip(features.groups, gains, features.free, strict=True)
            if not is_free
        ]

    def additions(self) -> list[Step]:
        return [
            Step(self._criterion.price(group) - self._deviance_per_loss * gain, group)
            for group, gain in self._gains.of_absent(self.model.fit).items()
        ]

    def take(self, steps: Iterable[Step]) -> bool:
        """Whether some of the steps lowered the score.

        A refit is the dear part, so steps are tried together, and in halves if that fails.
        """
        promising = [step for step in steps if step.change < 0 and step.group not in self._refuted]
        groups = _disjoint([step.group for step in sorted(promising)], self._space)
        if not groups:
            return False
        while self.may_go_on():
            moved = self._criterion.refitted(_toggled(self.model.fit, groups, self._space))
            if moved.score < self.model.score:
                self.model = moved
                break
            if len(groups) == 1:
                self._refuted.update(groups)
                break
            groups = groups[: len(groups) // 2]
        return True


def _disjoint(groups: list[Group], space: FeatureSpace) -> list[Group]:
    """The earliest groups that share no variable. Those that do may stand in for each other."""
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
