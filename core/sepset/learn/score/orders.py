"""Local search over the orders of the nodes. Each node takes its best parents from before it.

Moving a node to its best place is the step of BOSS (Andrews et al. 2023), and reversing an edge
along with its ancestors is the tuck of GRaSP (Lam et al. 2022).
"""

from collections.abc import Callable, Iterable
from random import Random

from sepset.base.bitsets import EMPTY, Bits, bits, members, only
from sepset.graph.paths import reachable
from sepset.learn.score.parents import BestParents

CHANCE_OF_ANOTHER_TUCK = 0.5
"""So a restart's random walk reverses two edges, on average."""
NODES_REVERSED = 3
"""In a restart, on average. So the more ancestors a node has, the rarer they are reversed."""
TIE = 0.01
"""Places within this share of a negligible score are equally good: such losses add up."""


class OrderSearch:
    """An order, and the moves that improve it.

    A node's predecessors are those of its candidates that come before it. Candidates are mutual,
    so a move changes the predecessors only of the node and of the candidates that it passes.
    """

    def __init__(
        self,
        order: list[int],
        candidates: list[Bits],
        best: list[BestParents],
        rng: Random,
        may_go_on: Callable[[int, int], bool],
        negligible: float,
    ) -> None:
        self.order = list(order)
        self._best = best
        self._rng = rng
        self._may_go_on = may_go_on
        self._negligible = negligible
        self._candidates = [members(own) for own in candidates]
        self._only = [only(node) for node in range(len(order))]  # quicker than a call
        self._place = [0] * len(order)
        for place, node in enumerate(order):
            self._place[node] = place
        self._predecessors = [
            bits(other for other in others if self._place[other] < self._place[node])
            for node, others in enumerate(self._candidates)
        ]
        self._gain = 0.0  # in score, since the last restart
        self._queue: dict[int, None] = {}  # the nodes that may have a better place, each once

    def parents(self, node: int) -> Bits:
        """The node's best parents in the present order."""
        return self._best[node][self._predecessors[node]].parents

    def run(self, restarts: list[int]) -> None:
        """Climb. Then perturb the order at each of these nodes, climb, and undo any loss."""
        self._enqueue(self.order)
        self._climb()
        for done, node in enumerate(restarts):
            if not self._may_go_on(done, len(restarts)):
                break
            saved = self.order.copy(), self._place.copy(), self._predecessors.copy()
            self._gain = 0.0
            self._perturb(node)
            self._climb()
            if self._gain < -self._negligible:
                self.order, self._place, self._predecessors = saved

    def _climb(self) -> None:
        while self._queue and self._may_go_on(0, 0):
            node = next(iter(self._queue))
            self._move_to_best_place(node)
            del self._queue[node]

    def _move_to_best_place(self, node: int) -> None:
        """Choosing at random among equally good places lets the search cross plateaus."""
        others = self._in_order(self._candidates[node])
        scores = self._slot_scores(node, others)
        present_slot = self._predecessors[node].bit_count()
        good_enough = max(scores) - TIE * self._negligible
        slot = self._rng.choice([i for i, score in enumerate(scores) if score >= good_enough])
        first, last = self._places_in_slot(node, others, slot)
        changed = self._move(node, self._rng.randint(first, last))
        if scores[slot] > scores[present_slot] + self._negligible:
            self._enqueue(members(changed))

    def _slot_scores(self, node: int, others: list[int]) -> list[float]:
        """The order's score, up to a constant, with the node in each slot among its candidates.

        Slot i is behind the first i of `others`, and before the rest.
        """
        best, predecessors, only = self._best, self._predecessors, self._only
        this_node = only[node]
        passed = EMPTY
        own_choice = best[node][passed]
        others_gain = 0.0  # what those passed gain by not having the node as a predecessor
        scores = [own_choice.score]
        for other in others:
            present = best[other][predecessors[other]]
            if present.depends_on & this_node:
                if predecessors[other] & this_node:
                    without_node = best[other][predecessors[other] & ~this_node]
                    others_gain += without_node.score - present.score
                else:
                    with_node = best[other][predecessors[other] | this_node]
                    others_gain += present.score - with_node.score
            passed |= only[other]
            if own_choice.depends_on & only[other]:
                own_choice = best[node][passed]
            scores.append(own_choice.score + others_gain)
        return scores

    def _places_in_slot(self, node: int, others: list[int], slot: int) -> tuple[int, int]:
        """The first and the last place to which a move would put the node in that slot."""
        first, last = 0, len(self.order) - 1
        if slot > 0:
            first = self._place_without(node, others[slot - 1]) + 1
        if slot < len(others):
            last = self._place_without(node, others[slot])
        return first, last

    def _place_without(self, node: int, other: int) -> int:
        """The place of `other` once `node` is taken out of the order."""
        place = self._place[other]
        return place - 1 if place > self._place[node] else place

    def _perturb(self, node: int) -> None:
        ancestors = reachable([node], lambda v: members(self.parents(v)))  # the node among them
        is_region = len(ancestors) > 2  # two are one edge, which a tuck reverses
        if is_region and self._rng.random() * len(ancestors) < NODES_REVERSED:
            self._reverse(ancestors)
        else:
            self._tuck_along_walk(node)

    def _reverse(self, region: set[int]) -> None:
        """Reverse a whole region: one that points the wrong way gains nothing edge by edge."""
        nodes = self._in_order(region)
        for node in nodes:
            self._move(node, 0)
        self._enqueue(reversed(nodes))

    def _tuck_along_walk(self, node: int) -> None:
        """Reverse the edges of a short random walk, which goes to a parent where there is one."""
        while True:
            next_nodes = members(self.parents(node)) or self._candidates[node]
            if not next_nodes:
                return
            other = self._rng.choice(next_nodes)
            early, late = self._in_order((node, other))
            changed = self._tuck(early, late)
            self._enqueue(v for v in members(changed) if v not in (early, late))
            self._enqueue((early, late))  # last, or they would just move back
            if self._rng.random() > CHANCE_OF_ANOTHER_TUCK:
                return
            node = other

    def _tuck(self, early: int, late: int) -> Bits:
        """Put `late` before `early`, with the ancestors that it has between them."""
        place = self._place

        def parents_between(node: int) -> list[int]:
            return [v for v in members(self.parents(node)) if place[v] > place[early]]

        changed = EMPTY
        for node in self._in_order(reachable([late], parents_between)):
            changed |= self._move(node, place[early])
        return changed

    def _move(self, node: int, target: int) -> Bits:
        """Put the node in the place `target`. Returns the ends of the edges that came or went."""
        place, order, only = self._place, self.order, self._only
        low, high = sorted((place[node], target))
        changed = passed = EMPTY
        for other in self._candidates[node]:
            if low <= place[other] <= high:
                changed |= self._change_sides(other, only[node])
                passed |= only[other]
        if passed:
            changed |= self._change_sides(node, passed)
        order.insert(target, order.pop(place[node]))
        for i in range(low, high + 1):
            place[order[i]] = i
        return changed

    def _change_sides(self, node: int, passed: Bits) -> Bits:
        """Those `passed` that preceded the node now follow it, and the reverse.

        Returns the ends of the edges that came or went.
        """
        old = self._best[node][self._predecessors[node]]
        self._predecessors[node] ^= passed
        new = self._best[node][self._predecessors[node]]
        self._gain += new.score - old.score
        if old.parents == new.parents:
            return EMPTY
        gained_or_lost = old.parents ^ new.parents
        return gained_or_lost | self._only[node]

    def _in_order(self, nodes: Iterable[int]) -> list[int]:
        return sorted(nodes, key=self._place.__getitem__)

    def _enqueue(self, nodes: Iterable[int]) -> None:
        self._queue.update(dict.fromkeys(nodes))
