"""A node's best parents among its predecessors: the candidates that come before it in an order."""

from typing import NamedTuple

from sepset.base.bitsets import EMPTY, EVERYTHING, Bits, is_subset, members, minus
from sepset.learn.score.local import LocalScore
from sepset.learn.score.rules import Rules

FEW_VARIABLES = 8
"""With so few in all, a node has at most 128 sets of parents, and every one is tried."""
LARGEST_DIP = 10
"""How far the score may fall for one step: some parents help only together."""


class Choice(NamedTuple):
    """A set of parents with its score. Choices compare by score first."""

    score: float
    parents: Bits
    depends_on: Bits = EVERYTHING
    """The choice stands unless one of these nodes joins or leaves the predecessors."""


class BestParents(dict[Bits, Choice]):
    """`best[predecessors]` is one node's choice among them, made when it is first looked up.

    It is a dictionary because the search looks up far more choices than it makes.
    """

    def __init__(self, node: int, score: LocalScore, rules: Rules) -> None:
        self._node = node
        self._score = score
        self._rules = rules
        self._candidates = EMPTY
        self._extensions: dict[Bits, list[tuple[float, Bits]]] = {}  # by the parents so far
        self._shrunk: dict[tuple[Bits, Bits], Choice] = {}  # by the arguments of _shrink

    def choose_from(self, candidates: Bits) -> None:
        """Set the candidates. If any is new, the choices so far are forgotten."""
        candidates &= self._rules.permitted[self._node]
        if not is_subset(candidates, of=self._candidates):
            self._candidates = candidates
            self._extensions.clear()
            self.clear()

    def __missing__(self, predecessors: Bits) -> Choice:
        required_neighbours = self._rules.required[self._node]
        required = predecessors & required_neighbours
        if required and not self._rules.allow(self._node, required):
            # Worse for each required parent, so that the search has a slope to climb out by.
            choice = Choice(self._score.impossible * required.bit_count(), required)
        elif self._score.size <= FEW_VARIABLES:
            choice = self._best_subset(predecessors, required)
        else:
            grown, considered = self._grow(required, predecessors)
            shrunk = self._shrink(grown, required)
            choice = Choice(shrunk.score, shrunk.parents, considered | required_neighbours)
        self[predecessors] = choice
        return choice

    def _scored(self, parents: Bits) -> Choice:
        return Choice(self._score.of(self._node, parents), parents)

    def _best_subset(self, predecessors: Bits, required: Bits) -> Choice:
        """Exact: the best subset is the whole set, or else the best of a set with one fewer."""
        choices = [self[minus(predecessors, v)] for v in members(predecessors & ~required)]
        if self._rules.allow(self._node, predecessors):
            choices.append(self._scored(predecessors))
        return max(choices)

    def _grow(self, parents: Bits, predecessors: Bits) -> tuple[Bits, Bits]:
        """Add the predecessor that helps most, while that raises the score now or one step later.

        Returns the best parents met, and the candidates that were added or, had they been
        predecessors, would have been.
        """
        best_parents = parents
        best_score = self._score.of(self._node, parents)
        considered = EMPTY
        for _ in range(parents.bit_count(), self._rules.max_parents):
            threshold = best_score - LARGEST_DIP if parents == best_parents else best_score
            for score, addition in self._extensions.get(parents) or self._extend(parents):
                if score <= threshold:
                    return best_parents, considered
                considered |= addition
                if addition & predecessors:
                    break
            else:
                return best_parents, considered  # no predecessor is left to add
            parents |= addition
            if score > best_score:
                best_parents, best_score = parents, score
        return best_parents, considered

    def _extend(self, parents: Bits) -> list[tuple[float, Bits]]:
        """Rank all candidates as the next parent. The ranking serves any set of predecessors."""
        others = members(self._candidates & ~parents)
        self._extensions[parents] = self._score.extensions(self._node, parents, others)
        return self._extensions[parents]

    def _shrink(self, parents: Bits, required: Bits) -> Choice:
        """Drop the parents that later ones made useless, the most useless first."""
        choice = self._shrunk.get((parents, required))
        if choice is None:
            one_fewer = [minus(parents, v) for v in members(parents & ~required)]
            choice = max(map(self._scored, [parents, *one_fewer]))
            if choice.parents != parents:
                choice = self._shrink(choice.parents, required)
            self._shrunk[parents, required] = choice
        return choice
