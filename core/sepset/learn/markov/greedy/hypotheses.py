"""The three hypothesis spaces: which groups of features come and go together."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Set
from itertools import combinations, islice

from sepset.learn.markov.model.features import Group
from sepset.learn.markov.model.space import Space

Structure = frozenset[Group]
"""A model's groups of two or more units."""


class FeatureSpace:
    """Any set of features."""

    def __init__(self, space: Space) -> None:
        self.space = space

    def contexts(self, structure: Structure) -> Iterator[list[Group]]:
        return self.space.contexts(structure)

    def brought_by(self, group: Group, structure: Set[Group]) -> set[Group]:
        """What is added with a group, itself included."""
        return {group} - structure

    def removals(self, structure: Structure) -> dict[Group, set[Group]]:
        """The groups that can be removed, each with all that goes with it."""
        return {group: {group} for group in structure}

    def without(self, groups: Collection[Group], structure: Structure) -> Structure:
        return structure.difference(groups)

    def closure(self, groups: Iterable[Group]) -> Structure:
        """The smallest structure of this space that holds the groups."""
        structure: set[Group] = set()
        for group in sorted(groups, key=len):
            structure |= self.brought_by(group, structure)
        return frozenset(structure)


class FactorSpace(FeatureSpace):
    """Whole factors. A factor's table spans the interactions of all its variables' subsets."""

    def brought_by(self, group: Group, structure: Set[Group]) -> set[Group]:
        return {part for part in _parts(group) if part not in structure}

    def removals(self, structure: Structure) -> dict[Group, set[Group]]:
        wholes = defaultdict(set)
        for group in structure:
            for part in _parts(group):
                wholes[part].add(group)
        return wholes

    def without(self, groups: Collection[Group], structure: Structure) -> Structure:
        gone = set(groups)
        return frozenset(group for group in structure if gone.isdisjoint(_parts(group)))


class GraphSpace(FactorSpace):
    """Graphs, with a factor on each clique."""

    def contexts(self, structure: Structure) -> Iterator[list[Group]]:
        return islice(self.space.contexts(structure), 1)

    def brought_by(self, group: Group, structure: Set[Group]) -> set[Group]:
        if group in structure:
            return set()
        common = [v for v in range(self.space.units) if _joined(v, group, structure)]
        cliques = [group]
        for v in common:
            cliques += [(*c, v) for c in cliques if _joined(v, c[len(group) :], structure)]
        return {tuple(sorted(clique)) for clique in cliques}

    def removals(self, structure: Structure) -> dict[Group, set[Group]]:
        return {edge: gone for edge, gone in super().removals(structure).items() if len(edge) == 2}

    def closure(self, groups: Iterable[Group]) -> Structure:
        return super().closure({edge for group in groups for edge in combinations(group, 2)})


def _parts(group: Group) -> Iterator[Group]:
    return (part for size in range(2, len(group) + 1) for part in combinations(group, size))


def _joined(v: int, others: Group, structure: Set[Group]) -> bool:
    return all((min(u, v), max(u, v)) in structure for u in others)


SPACES = {"graph": GraphSpace, "factor": FactorSpace, "feature": FeatureSpace}
