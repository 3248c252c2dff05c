"""A node's best parents among those of its candidates that come before it."""

from typing import NamedTuple

from sepset.base.bitsets import Bits, members
from sepset.learn.score.local import IMPOSSIBLE, LocalScore
from sepset.learn.score.rules import Rules

FEW = 8
"""With so few variables in all, every set of parents is tried."""
DIP = 10
"""How far the score may fall for one step: some parents help only together."""
EVERYONE: Bits = -1


class Family(NamedTuple):
    score: float
    parents: Bits
    rivals: Bits = EVERYONE
    """Only if one of these changed sides could the choice be another."""


class BestFamily(dict[Bits, Family]):
    """`best[earlier]` is found when it is first looked up."""

    def __init__(self, node: int, score: LocalScore, rules: Rules) -> None:
        self._node, self._score, self._rules = node, score, rules
        self._candidates: Bits = 0
        self._ranked: dict[Bits, list[tuple[float, Bits]]] = {}
        self._shrunk: dict[tuple[Bits, Bits], Family] = {}

    def choose_from(self, candidates: Bits) -> None:
        candidates &= self._rules.permitted[self._node]
        if candidates & ~self._candidates:
            self._candidates, self._ranked = candidates, {}
            self.clear()

    def __missing__(self, earlier: Bits) -> Family:
        joined = self._rules.required[self._node]
        if not self._rules.allow(self._node, required := earlier & joined):
            best = Family(IMPOSSIBLE * required.bit_count(), required)
        elif self._score.size <= FEW:
            subsets = [self[earlier ^ 1 << v] for v in members(earlier ^ required)]
            if self._rules.allow(self._node, earlier):
                subsets.append(self._family(earlier))
            best = max(subsets)
        else:
            grown, rivals = self._grow(required, earlier)
            score, parents, _ = self._shrink(grown, required)
            best = Family(score, parents, rivals | joined)
        self[earlier] = best
        return best

    def _family(self, parents: Bits) -> Family:
        return Family(self._score.of(self._node, parents), parents)

    def _grow(self, parents: Bits, earlier: Bits) -> tuple[Bits, Bits]:
        """Add the parent that helps most, while that raises the score now or one step later."""
        best, highest, rivals = parents, self._score.of(self._node, parents), 0
        for _ in range(parents.bit_count(), self._rules.max_parents):
            least = highest - DIP if parents == best else highest
            for score, addition in self._ranked.get(parents) or self._rank(parents):
                if score <= least:
                    return best, rivals
                rivals |= addition
                if addition & earlier:
                    break
            else:
                break
            parents |= addition
            if score > highest:
                best, highest = parents, score
        return best, rivals

    def _rank(self, parents: Bits) -> list[tuple[float, Bits]]:
        others = members(self._candidates & ~parents)
        self._ranked[parents] = self._score.extensions(self._node, parents, others)
        return self._ranked[parents]

    def _shrink(self, parents: Bits, required: Bits) -> Family:
        """Drop the parents that later ones made useless."""
        if (best := self._shrunk.get((parents, required))) is None:
            fewer = (parents ^ 1 << v for v in members(parents ^ required))
            best = max(map(self._family, [parents, *fewer]))
            if best.parents != parents:
                best = self._shrink(best.parents, required)
            self._shrunk[parents, required] = best
        return best
