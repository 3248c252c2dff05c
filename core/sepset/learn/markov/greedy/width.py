"""Keeping a growing graph narrow enough for exact inference."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import prod

from sepset.base.bitsets import members
from sepset.models.inference.elimination import Scope, adjacency, eliminate
from sepset.models.inference.junction import MOST_CELLS


@dataclass(frozen=True)
class Cover:
    """A graph, and an elimination which proves that its treewidth is at most `widest`.

    Treewidth is hard to compute, so a graph that does fit may be turned down.
    """

    levels: Sequence[int]
    widest: int
    around: list[int]
    later: dict[int, int]

    @classmethod
    def empty(cls, levels: Sequence[int], widest: int) -> "Cover":
        return cls(levels, widest, [0] * len(levels), dict.fromkeys(range(len(levels)), 0))

    @property
    def width(self) -> int:
        """The least bound on the treewidth that is at hand."""
        orders = self.later, eliminate(self.around, self.widest) or self.later
        return min(max(map(int.bit_count, later.values())) for later in orders)

    def plus(self, scopes: Sequence[Scope]) -> "Cover | None":
        added = adjacency(len(self.levels), scopes)
        around = [old | new for old, new in zip(self.around, added, strict=True)]
        edges = (edge for scope in scopes for edge in combinations(scope, 2))
        if all(self.later[a] >> b & 1 or self.later[b] >> a & 1 for a, b in edges):
            return replace(self, around=around)
        later = eliminate(around, self.widest)
        if later is None or self._cells(later) > MOST_CELLS:
            return None
        return replace(self, around=around, later=later)

    def only(self, scopes: Iterable[Scope]) -> "Cover":
        """A part of the graph, which the same elimination serves."""
        return replace(self, around=adjacency(len(self.levels), scopes))

    def _cells(self, later: dict[int, int]) -> int:
        return sum(
            prod(self.levels[u] for u in members(bits | 1 << v)) for v, bits in later.items()
        )
