"""Local search over the orders of the nodes. Each node takes its best parents from before it.

Moving a node to its best place is the step of BOSS (Andrews et al. 2023), and turning an edge
around with its ancestors is the tuck of GRaSP (Lam et al. 2022).
"""

from collections.abc import Iterable
from random import Random

from sepset.base.bitsets import Bits, bits, members
from sepset.base.clock import Clock
from sepset.graph.paths import reachable
from sepset.learn.score.local import NEGLIGIBLE
from sepset.learn.score.parents import BestFamily

ANOTHER_TURN = 0.5
"""The chance that a restart turns one more edge."""
NODES_OVERTURNED = 3
"""In a restart, on average. So the more ancestors a node has, the rarer they are overturned."""


class OrderSearch:
    """Candidates are mutual, and a node's place matters only in relation to its own."""

    def __init__(
        self,
        order: list[int],
        candidates: list[Bits],
        best: list[BestFamily],
        rng: Random,
        clock: Clock,
    ) -> None:
        self.order, self._best, self._rng, self._clock = list(order), best, rng, clock
        self._candidates = [members(some) for some in candidates]
        self._place = sorted(range(len(order)), key=order.__getitem__)
        self._earlier = [
            bits(other for other in others if self._place[other] < self._place[node])
            for node, others in enumerate(self._candidates)
        ]
        self._gain = 0.0  # since the last restart
        self._unsettled: dict[int, None] = {}  # a queue without repeats

    def parents(self, node: int) -> Bits:
        return self._best[node][self._earlier[node]].parents

    def run(self, restarts: list[int]) -> None:
        """Climb. Then disturb the order at each of these nodes, climb, and undo any loss."""
        self._unsettle(self.order)
        self._climb()
        for done, node in enumerate(restarts):
            if not self._clock.tick(done, len(restarts)):
                break
            before = self.order[:], self._place[:], self._earlier[:]
            self._gain = 0.0
            self._disturb(node)
            self._climb()
            if self._gain < -NEGLIGIBLE:
                self.order, self._place, self._earlier = before

    def _climb(self) -> None:
        while self._unsettled and self._clock.tick():
            node = next(iter(self._unsettled))
            self._settle(node)
            del self._unsettled[node]

    def _settle(self, node: int) -> None:
        """Move the node to a best place. Choosing at random among equals crosses plateaus."""
        place = self._place
        others = sorted(self._candidates[node], key=place.__getitem__)
        scores = self._scores_between(node, others)
        enough, now = max(scores) - NEGLIGIBLE / 100, scores[self._earlier[node].bit_count()]
        gap = self._rng.choice([i for i, score in enumerate(scores) if score >= enough])
        fences = [-1, *(place[v] - (place[v] > place[node]) for v in others), len(place) - 1]
        changed = self._move(node, self._rng.randint(fences[gap] + 1, fences[gap + 1]))
        if scores[gap] > now + NEGLIGIBLE:
            self._unsettle(members(changed))

    def _scores_between(self, node: int, others: list[int]) -> list[float]:
        """Up to a constant: with the node first, and then behind each of `others` in turn."""
        best, earlier, bit = self._best, self._earlier, 1 << node
        own, passed, theirs = best[node][0], 0, 0.0
        scores = [own.score]
        for other in others:
            its = best[other][earlier[other]]
            if its.rivals & bit:
                change = best[other][earlier[other] ^ bit].score - its.score
                theirs += change if earlier[other] & bit else -change
            passed |= 1 << other
            if own.rivals >> other & 1:
                own = best[node][passed]
            scores.append(own.score + theirs)
        return scores

    def _disturb(self, node: int) -> None:
        ancestors = reachable([node], lambda v: members(self.parents(v)))
        if len(ancestors) > 2 and self._rng.random() * len(ancestors) < NODES_OVERTURNED:
            self._overturn(ancestors)
        else:
            self._turn_walk(node)

    def _overturn(self, ancestors: set[int]) -> None:
        """Reverse a whole region: one that points the wrong way gains nothing edge by edge."""
        in_order = sorted(ancestors, key=self._place.__getitem__)
        for node in in_order:
            self._move(node, 0)
        self._unsettle(reversed(in_order))

    def _turn_walk(self, node: int) -> None:
        """Turn around the edges of a short random walk."""
        while others := members(self.parents(node)) or self._candidates[node]:
            other = self._rng.choice(others)
            ends = sorted((node, other), key=self._place.__getitem__)
            self._unsettle(v for v in members(self._turn(*ends)) if v not in ends)
            self._unsettle(ends)  # last, or they would just move back
            node = other
            if self._rng.random() > ANOTHER_TURN:
                return

    def _turn(self, early: int, late: int) -> Bits:
        """Put `late` before `early`, with the ancestors that it has between them."""
        place, changed = self._place, 0

        def parents_between(node: int) -> list[int]:
            return [v for v in members(self.parents(node)) if place[v] > place[early]]

        for node in sorted(reachable([late], parents_between), key=place.__getitem__):
            changed |= self._move(node, place[early])
        return changed

    def _move(self, node: int, target: int) -> Bits:
        """Returns the ends of the edges that came or went."""
        place, order, changed, passed = self._place, self.order, 0, 0
        low, high = sorted((place[node], target))
        for other in self._candidates[node]:
            if low <= place[other] <= high:
                changed |= self._toggle(other, 1 << node)
                passed |= 1 << other
        order.insert(target, order.pop(place[node]))
        for i in range(low, high + 1):
            place[order[i]] = i
        return changed | self._toggle(node, passed) if passed else 0

    def _toggle(self, node: int, passed: Bits) -> Bits:
        old = self._best[node][self._earlier[node]]
        self._earlier[node] ^= passed
        new = self._best[node][self._earlier[node]]
        self._gain += new.score - old.score
        return 0 if old.parents == new.parents else old.parents ^ new.parents | 1 << node

    def _unsettle(self, nodes: Iterable[int]) -> None:
        self._unsettled.update(dict.fromkeys(nodes))
