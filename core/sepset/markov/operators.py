"""The steps that a structure can take, and which of them to take together."""

import os
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import chain, combinations
from typing import NamedTuple

from sepset.markov.features import Group
from sepset.markov.gains import Gains
from sepset.markov.hypotheses import FeatureSpace, Structure
from sepset.markov.scores import Likelihood, Scored
from sepset.markov.width import Cover

FAIR_SHARE = float(os.environ.get("FS", 0.1))
"""An operator that promises less than this share of the best one's gain waits."""
GROWTH = float(os.environ.get("GR", 0.1))
"""The share by which one step may change the number of groups at a variable."""


class Operator(NamedTuple):
    gain: float  # an estimate
    group: Group
    adds: bool


class Model(NamedTuple):
    structure: Structure
    cover: Cover | None  # None: the treewidth is free
    scored: Scored

    @property
    def score(self) -> float:
        return self.scored.score


class Operators:
    def __init__(self, hypotheses: FeatureSpace, score: Likelihood, fixed: Structure) -> None:
        self._hypotheses, self._space, self._score = hypotheses, score.space, score
        self._gains, self._fixed = Gains(score), fixed
        self._too_wide: set[Group] = set()  # edges that did not fit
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
                gain = sum(gains.get(part, 0) - self._price(part) for part in new)
                operators.append(Operator(gain, group, True))
        gains = self._gains.of_removing(model.scored)
        for group, gone in self.removals(structure).items():
            gain = sum(gains[part] + self._price(part) for part in sorted(gone))
            operators.append(Operator(gain, group, False))
        self.candidates += len(operators)
        return sorted(operators, key=lambda operator: (-round(operator.gain, 6), operator.group))

    def removals(self, structure: Structure) -> dict[Group, set[Group]]:
        removals = self._hypotheses.removals(structure)
        return {group: gone for group, gone in removals.items() if group not in self._fixed}

    def apply(
        self, model: Model, operators: Iterable[Operator], most: int
    ) -> tuple[Structure, Cover | None, list[Group]]:
        """The best operator, and up to `most` in all whose estimates are likely to add up.

        Returns the new structure, its cover, and the operators' groups.
        """
        structure, cover, applied = set(model.structure), model.cover, list[Group]()
        removals, bar = self.removals(model.structure), 0.0
        load = Counter(chain.from_iterable(map(self._space.scope, structure)))
        touched, parts = Counter[int](), _Components(self._edges(structure))
        for gain, group, adds in operators:
            if (
                (applied
                and (gain <= 0 or len(applied) == most))
                or not self._score.objective.clock.tick()
            ):
                break
            scope = self._space.scope(group)
            # Edges between separate parts do not affect each other's gains at all.
            is_bridge = adds and len(scope) == 2 and parts.apart(*scope)
            crowded = any(touched[v] > GROWTH * load[v] for v in scope)
            if applied and not is_bridge and (gain < bar or crowded):
                continue
            if adds:
                new = self._hypotheses.brought_by(group, structure)
                if not new or max(map(len, new)) > self._space.order:
                    continue
                if cover and not (wider := self._widened(cover, scope)):
                    continue
                cover = cover and wider
                structure |= new
                parts.join(combinations(scope, 2))
            else:
                structure -= removals[group] | {
                    g for g in structure - model.structure if set(group) <= set(g)
                }
            bar = bar if applied else FAIR_SHARE * gain
            applied.append(group)
            touched.update(scope)
        self.forget_width_near(self._edges(model.structure) - self._edges(structure))
        return frozenset(structure), cover and cover.only(self._edges(structure)), applied

    def _widened(self, cover: Cover, scope: Group) -> Cover | None:
        new = [(a, b) for a, b in combinations(scope, 2) if not cover.around[a] >> b & 1]
        if self._too_wide.intersection(new):
            return None
        wider = cover.plus(new)
        if wider is None and len(new) == 1:
            self._too_wide.update(new)
        return wider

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
