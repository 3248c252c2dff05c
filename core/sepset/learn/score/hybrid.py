"""Sparse candidate (Friedman, Nachman and Pe'er 1999): restrict, maximise, and repeat."""

from collections.abc import Iterable
from random import Random

from sepset.base.bitsets import Bits, bits, members
from sepset.independence.ledger import Ledger
from sepset.learn.score.local import NEGLIGIBLE, LocalScore, Question
from sepset.learn.score.orders import OrderSearch
from sepset.learn.score.parents import FEW, BestFamily
from sepset.learn.score.rules import Rules

LEAST_GAIN = -6
"""A variable that would lower the score by more is no candidate."""
RUNNERS_UP = 2
"""How many candidates come from each set of parents that is near a node's own."""


class SparseCandidate:
    def __init__(
        self, score: LocalScore, rules: Rules, candidates: int, restarts: int, seed: int
    ) -> None:
        self._score, self._rules = score, rules
        self._most_candidates, self._restarts_per_node = candidates, restarts
        self._nodes, self._rng = range(score.size), Random(seed)
        self._best = [BestFamily(node, score, rules) for node in self._nodes]
        self._associates: dict[tuple[int, Bits], list[int]] = {}
        self._searched: list[Bits] = [0] * score.size
        self.ledger, self.rounds = Ledger(), 0

    def run(self, order: list[int]) -> list[Bits]:
        """Each node's parents. The first `order` must agree with the required arrows."""
        parents, improved = self._rules.required_parents(order), True
        while improved and self._score.clock.tick():
            self.rounds += 1
            candidates = self._restrict(parents)
            order, found = self._maximise(order, candidates)
            gain = self._score.total(found) - self._score.total(parents)
            if improved := gain > NEGLIGIBLE or self.rounds == 1:
                parents = found
        return parents

    def _restrict(self, parents: list[Bits]) -> list[Bits]:
        """For each node: its neighbours and spouses, and what it is most associated with.

        That is measured given its parents; given one fewer, to find a better in its place; and
        given one more, to find two that help only together. Candidates are mutual.
        """
        self._score.clock.stage = f"round {self.rounds}: candidates"
        if len(parents) <= FEW:
            return [bits(self._nodes) ^ 1 << node for node in self._nodes]
        chosen = [some | self._rules.required[node] for node, some in enumerate(parents)]
        nearby = [(v, some ^ 1 << p) for v, some in enumerate(parents) for p in members(some)]
        for node, associates in self._associated(enumerate(parents)):
            chosen[node] |= bits(associates[: self._most_candidates])
            if associates and self.rounds > 1:
                nearby.append((node, parents[node] | 1 << associates[0]))
        for node, associates in self._associated(nearby):
            chosen[node] |= bits(associates[:RUNNERS_UP])
        for spouses in parents:
            for node in members(spouses):
                chosen[node] |= spouses ^ 1 << node
        for node in self._nodes:
            for other in members(chosen[node]):
                chosen[other] |= 1 << node
        return chosen

    def _associated(self, families: Iterable[tuple[int, Bits]]) -> list[tuple[int, list[int]]]:
        """Each family's node, and the others that would raise its score most, best first."""
        families, permitted = list(families), self._rules.permitted
        new = [family for family in families if family not in self._associates]
        questions = [Question(node, given, permitted[node] & ~given) for node, given in new]
        most = max(self._most_candidates, RUNNERS_UP)
        answers = self._score.best_additions(questions, most, LEAST_GAIN)
        self._associates.update(zip(new, answers, strict=True))
        self.ledger.count((q.parents.bit_count(), q.among.bit_count()) for q in questions)
        return [(node, self._associates[node, given]) for node, given in families]

    def _maximise(self, order: list[int], candidates: list[Bits]) -> tuple[list[int], list[Bits]]:
        self._score.clock.stage = f"round {self.rounds}: search"
        for best, some in zip(self._best, candidates, strict=True):
            best.choose_from(some)
        search = OrderSearch(order, candidates, self._best, self._rng, self._score.clock)
        search.run(self._restarts(candidates))
        return search.order, [search.parents(node) for node in self._nodes]

    def _restarts(self, candidates: list[Bits]) -> list[int]:
        """At the nodes with a new candidate. The first round's are too poor to be worth any."""
        if self.rounds == 1:
            return []
        fresh = [node for node in self._nodes if candidates[node] & ~self._searched[node]]
        for node in fresh:
            self._searched[node] |= candidates[node]
        cheap = 10 if len(candidates) <= FEW else 1
        restarts = fresh * self._restarts_per_node * cheap
        self._rng.shuffle(restarts)
        return restarts
