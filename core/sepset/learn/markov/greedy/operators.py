"""The steps that a structure can take, and which of them to take together."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain, combinations
from math import sqrt
from typing import NamedTuple

from sepset.learn.markov.greedy.gains import Gains
from sepset.learn.markov.greedy.hypotheses import FeatureSpace, Structure
from sepset.learn.markov.greedy.scores import Likelihood, Scored
from sepset.learn.markov.greedy.width import Cover
from sepset.learn.markov.model.features import Group

FAIR_SHARE = 0.1
"""An operator that promises less than this share of the best one's gain waits."""
GROWTH = 0.1
"""The share by which one step may change the number of groups at a variable."""
MOST_LEVERAGE = 20


class Operator(NamedTuple):
    gain: float  # an estimate
    group: Group
    adds: bool
    fit: float  # the part of it that is log-likelihood, as first estimated


class Step(NamedTuple):
    structure: Structure
    cover: Cover | None  # None: the treewidth is free


class Model(NamedTuple):
    structure: Structure
    cover: Cover | None
    scored: Scored

    @property
    def score(self) -> float:
        return self.scored.score


class Operators:
    def __init__(self, hypotheses: FeatureSpace, score: Likelihood, fixed: Structure) -> None:
        self._hypotheses, self._space, self._score = hypotheses, score.space, score
        self._gains, self._fixed = Gains(score), fixed
        self._too_wide: set[Group] = set()  # edges that did not fit
        self._leverage = 1.0
        self.candidates = 0

    def estimate(self, model: Model) -> list[Operator]:
        """Every applicable operator with its approximate improvement, best first."""
        structure, hypotheses = model.structure, self._hypotheses
        with self._space.forbidding(self._too_wide):
            gains = self._gains.of_adding(model.scored, hypotheses.contexts(structure), structure)
        operators = []
        for group in gains:
            new = sorted(hypotheses.brought_by(group, structure))
            if max(map(len, new)) <= self._space.order:
                fit = sum(gains.get(part, 0) for part in new)
                gain = self._leverage * fit - sum(map(self._price, new))
                operators.append(Operator(gain, group, True, fit))
        gains = self._gains.of_removing(model.scored)
        for group, gone in self.removals(structure).items():
            fit = sum(gains[part] for part in sorted(gone))
            operators.append(Operator(fit + sum(map(self._price, gone)), group, False, fit))
        self.candidates += len(operators)
        return sorted(operators, key=lambda operator: (-round(operator.gain, 6), operator.group))

    def learn_from(self, applied: list[Operator], before: Model, after: Model) -> None:
        """Additions gain more than estimated, since the other weights move too. Note how much."""
        if (promised := sum(operator.fit for operator in applied if operator.adds)) > 0:
            lost = sum(operator.fit for operator in applied if not operator.adds)
            gained = after.scored.log_likelihood - before.scored.log_likelihood - lost
            self._leverage = sqrt(self._leverage * min(max(gained / promised, 1), MOST_LEVERAGE))

    def removals(self, structure: Structure) -> dict[Group, set[Group]]:
        removals = self._hypotheses.removals(structure)
        return {group: gone for group, gone in removals.items() if group not in self._fixed}

    def apply(
        self, model: Model, operators: Iterable[Operator], most: int
    ) -> tuple[Step, list[Operator]]:
        """The best operator, and up to `most` in all whose estimates are likely to add up."""
        step, applied = Step(model.structure, model.cover), list[Operator]()
        load = Counter(chain.from_iterable(map(self._space.scope, model.structure)))
        touched, parts = Counter[int](), _Components(self._edges(model.structure))
        for operator in operators:
            scope = self._space.scope(operator.group)
            if applied and (operator.gain <= 0 or len(applied) == most):
                break
            # Edges between separate parts do not affect each other's gains at all.
            is_bridge = operator.adds and len(scope) == 2 and parts.apart(*scope)
            crowded = any(touched[v] > GROWTH * load[v] for v in scope)
            waits = applied and (crowded or operator.gain < FAIR_SHARE * applied[0].gain)
            if (is_bridge or not waits) and (further := self._taken(operator, step)):
                step = further
                applied.append(operator)
                touched.update(scope)
                parts.join(combinations(scope, 2))
        self.forget_width_near(self._edges(model.structure) - self._edges(step.structure))
        return step, applied

    def without(self, groups: Collection[Group], step: Step) -> Step:
        structure = self._hypotheses.without(groups, step.structure)
        return Step(structure, step.cover and step.cover.only(self._edges(structure)))

    def _taken(self, operator: Operator, step: Step) -> Step | None:
        """None if it no longer applies, or would make the graph too wide."""
        if not operator.adds:
            return self.without([operator.group], step)
        new, cover = self._hypotheses.brought_by(operator.group, step.structure), step.cover
        if not new or max(map(len, new)) > self._space.order:
            return None
        for edge in sorted(self._edges([operator.group])):
            if edge in self._too_wide or not self._score.objective.clock.tick():
                return None
            if cover and (cover := cover.plus([edge])) is None:
                self._too_wide.add(edge)
                return None
        return Step(step.structure | new, cover)

    def forget_width_near(self, lost: Iterable[Group]) -> None:
        """Where edges have gone, others may fit again."""
        ends = set(chain.from_iterable(lost))
        self._too_wide = {edge for edge in self._too_wide if ends.isdisjoint(edge)}

    def _edges(self, groups: Collection[Group]) -> set[Group]:
        return {edge for group in groups for edge in combinations(self._space.scope(group), 2)}

    def _price(self, group: Group) -> float:
        return self._space.size(group) * self._score.price(len(group))


class _Components:
    """The connected parts of a growing graph."""

    def __init__(self, edges: Iterable[Group]) -> None:
        self._part: dict[int, set[int]] = {}
        self.join(edges)

    def apart(self, a: int, b: int) -> bool:
        return b not in self._part.get(a, ())

    def join(self, edges: Iterable[Group]) -> None:
        for a, b in edges:
            if self.apart(a, b):
                merged = self._part.get(a, {a}) | self._part.get(b, {b})
                self._part.update(dict.fromkeys(merged, merged))
