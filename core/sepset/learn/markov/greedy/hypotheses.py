"""The lecture's three hypothesis spaces: which groups of features come and go together."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Set
from itertools import combinations, islice
from typing import NamedTuple

from sepset.learn.markov.frontier import stems_by_size
from sepset.learn.markov.greedy.cover import ChordalCover
from sepset.learn.markov.model.features import Group
from sepset.learn.markov.model.space import FeatureSpace

Structure = frozenset[Group]
"""A model's groups of two or more units."""


class Hypothesis(NamedTuple):
    """A state of the search: a structure, with the proof that it is narrow enough."""

    structure: Structure
    cover: ChordalCover | None  # None if the treewidth has no bound

    @property
    def elimination(self) -> dict[int, int] | None:
        return None if self.cover is None else self.cover.elimination


class FeatureHypotheses:
    """Any set of features."""

    def __init__(self, space: FeatureSpace) -> None:
        self.space = space

    def stems(self, structure: Structure) -> Iterator[list[Group]]:
        """By size, the groups that give a candidate when one more unit joins them."""
        return stems_by_size(self.space, structure)

    def added_with(self, group: Group, structure: Set[Group]) -> set[Group]:
        """The groups that are new when this one is added, itself included."""
        return {group} - structure

    def removals(self, structure: Structure) -> dict[Group, set[Group]]:
        """The groups that can be removed, each with all that go when it does, itself included."""
        return {group: {group} for group in structure}

    def without(self, groups: Collection[Group], structure: Structure) -> Structure:
        """The largest part of the structure that is a hypothesis and has none of the groups."""
        return structure.difference(groups)

    def closure(self, groups: Iterable[Group]) -> Structure:
        """The smallest hypothesis that holds the groups."""
        structure: set[Group] = set()
        for group in sorted(groups, key=len):
            structure |= self.added_with(group, structure)
        return frozenset(structure)


class FactorHypotheses(FeatureHypotheses):
    """Whole factors. A factor's table spans the interactions of all its variables' subsets."""

    def added_with(self, group: Group, structure: Set[Group]) -> set[Group]:
        return {subset for subset in _subsets(group) if subset not in structure}

    def removals(self, structure: Structure) -> dict[Group, set[Group]]:
        supersets = defaultdict(set)
        for group in structure:
            for subset in _subsets(group):
                supersets[subset].add(group)
        return supersets

    def without(self, groups: Collection[Group], structure: Structure) -> Structure:
        removed = set(groups)
        return frozenset(group for group in structure if removed.isdisjoint(_subsets(group)))


class GraphHypotheses(FactorHypotheses):
    """Graphs, with a factor on each clique. Only edges are added and removed."""

    def stems(self, structure: Structure) -> Iterator[list[Group]]:
        return islice(super().stems(structure), 1)  # the single variables

    def added_with(self, group: Group, structure: Set[Group]) -> set[Group]:
        """An edge completes a clique with each clique among its ends' common neighbours."""
        if group in structure:
            return set()
        common = [v for v in range(self.space.unit_count) if _adjacent_to_all(v, group, structure)]
        cliques: list[Group] = [()]
        for v in common:
            cliques += [
                (*clique, v) for clique in cliques if _adjacent_to_all(v, clique, structure)
            ]
        return {tuple(sorted(group + clique)) for clique in cliques}

    def removals(self, structure: Structure) -> dict[Group, set[Group]]:
        removals = super().removals(structure)
        return {group: removed for group, removed in removals.items() if len(group) == 2}

    def closure(self, groups: Iterable[Group]) -> Structure:
        return super().closure({edge for group in groups for edge in combinations(group, 2)})


HYPOTHESES = {"graph": GraphHypotheses, "factor": FactorHypotheses, "feature": FeatureHypotheses}


def _subsets(group: Group) -> Iterator[Group]:
    """Those of two or more units, the whole group included."""
    for size in range(2, len(group) + 1):
        yield from combinations(group, size)


def _adjacent_to_all(v: int, others: Group, structure: Set[Group]) -> bool:
    return all((min(u, v), max(u, v)) in structure for u in others)
