"""What the user knows of the graph before any data is seen."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter
from itertools import chain, combinations

from sepset.base.errors import InputError
from sepset.graph.graph import Pair, pair

Arrow = tuple[str, str]


@dataclass
class Knowledge:
    """Tiers in time, and arrows and edges that must or must not be there."""

    tier: dict[str, int] = field(default_factory=dict)  # no arrow leads to a lower one
    forbidden: set[Arrow] = field(default_factory=set)
    required: set[Arrow] = field(default_factory=set)
    required_edges: set[Pair] = field(default_factory=set)  # in either direction
    apart: set[Pair] = field(default_factory=set)  # not even a <->; both arrows are in `forbidden`
    hidden_causes: bool = False  # whether a pair that may have neither arrow may still have a <->
    past: dict[str, tuple[str, int]] = field(default_factory=dict)  # each with its variable and lag
    experiments: list[frozenset[str]] = field(default_factory=list)  # the targets of each

    def __bool__(self) -> bool:
        stated = self.tier or self.forbidden or self.required or self.required_edges
        return bool(stated or self.past or self.experiments)

    def names(self) -> Iterator[str]:
        """Every variable that is mentioned, some more than once."""
        return chain(self.tier, *sorted(self.forbidden | self.required | self.required_edges))

    def place(self, name: str, tier: int) -> None:
        """Put a variable in a tier."""
        if self.tier.setdefault(name, tier) != tier:
            raise InputError(f"The knowledge puts {name!r} in two tiers. Keep one.")

    def objection(self, a: str, b: str) -> str | None:
        """Why there can be no arrow a -> b, if there cannot."""
        if (b, a) in self.required:
            return f"{b} -> {a} is required"
        if b in self.past:
            return f"{b} is in the past"
        if (a, b) in self.forbidden:
            return f"{a} -> {b} is forbidden"
        if a in self.tier and b in self.tier and self.tier[b] < self.tier[a]:
            return f"{b} is in an earlier tier than {a}"
        return None

    def forbids_edge(self, a: str, b: str) -> bool:
        if self.hidden_causes:
            return pair(a, b) in self.apart
        return bool(self.objection(a, b) and self.objection(b, a))

    def forbidden_edges(self) -> list[Pair]:
        stated = {pair(a, b) for a, b in self.forbidden if self.forbids_edge(a, b)}
        return sorted(stated.union(combinations(sorted(self.past), 2)))

    def forced_alone(self, a: str, b: str) -> str | None:
        """One of the two that an experiment forces without the other, which shows their order."""
        for targets in self.experiments:
            if (a in targets) != (b in targets):
                return a if a in targets else b
        return None

    def settled(self, nodes: Collection[str]) -> "Knowledge":
        """About these nodes only, with all that it implies spelled out. Refuses a contradiction."""
        known = set(nodes)
        edges = self.required_edges | {pair(a, b) for a, b in self.required}
        for a, b in sorted(edges):
            if a == b:
                raise InputError(
                    f"The required edge {a} - {b} joins a variable to itself. Remove it."
                )
            if a not in known or b not in known:
                raise InputError(
                    f"The required edge {a} - {b} has an end that is left out. Remove it."
                )
            if self.forbids_edge(a, b):
                reasons = f"{self.objection(a, b)}, and {self.objection(b, a)}"
                raise InputError(
                    f"The knowledge contradicts itself: it requires an edge between {a} and {b}, "
                    f"but {reasons}. Remove one of these."
                )
        # A required edge that may not point one way is a required arrow the other way.
        arrows = {(a, b) for a, b in _both_ways(edges) if self.objection(b, a)}
        _refuse_cycle(arrows)
        tier = {name: number for name, number in self.tier.items() if name in known}
        forbidden = {(a, b) for a, b in self.forbidden if a != b and known.issuperset((a, b))}
        return replace(self, tier=tier, forbidden=forbidden, required=arrows, required_edges=edges)

    def undirected(self, warnings: list[str]) -> "Knowledge":
        """For a Markov network, in which tiers mean nothing and an arrow stands for its edge."""
        forbidden = {ends for ends in self.forbidden if pair(*ends) not in self.required_edges}
        one_way = [(a, b) for a, b in forbidden if not self.forbids_edge(a, b)]
        if one_way:
            a, b = min(one_way)
            warnings.append(
                f"A Markov network has no arrows, so forbidding {a} -> {b} forbids the edge."
            )
        return replace(self, tier={}, forbidden=_both_ways(forbidden), required=set())


def _both_ways(arrows: set[Arrow]) -> set[Arrow]:
    return arrows | {(b, a) for a, b in arrows}


def _refuse_cycle(arrows: set[Arrow]) -> None:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for a, b in sorted(arrows):
        sorter.add(b, a)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = " -> ".join(error.args[1])
        raise InputError(f"The knowledge requires a cycle: {cycle}. Remove an arrow.") from None
