"""Twin columns can trade edges at no change in score. That tie, like all, goes by name."""

from graphlib import TopologicalSorter

from sepset.base.bitsets import Bits, bits, members, plus
from sepset.learn.score.rules import Rules


def move_edges_to_first_twin(parents: list[Bits], twins: list[int], rules: Rules) -> list[Bits]:
    """The same DAG with the twins' edges at the first of them, unless the rules object."""
    if any(rules.required[twin] for twin in twins):
        return parents
    first, all_twins = min(twins), bits(twins)
    # Once the first twin is the most ancestral, it can take the others' children without a cycle.
    moved = _with_nodes_swapped(parents, first, _most_ancestral(twins, parents))
    for node, own in enumerate(moved):
        twin_parents = own & all_twins
        if twin_parents.bit_count() == 1:
            moved[node] = plus(own & ~all_twins, first)
    is_allowed = all(rules.allow(node, own) for node, own in enumerate(moved))
    return moved if is_allowed else parents


def _most_ancestral(nodes: list[int], parents: list[Bits]) -> int:
    """The one of `nodes` that comes first in a topological order."""
    dag = {node: members(own) for node, own in enumerate(parents)}
    return next(node for node in TopologicalSorter(dag).static_order() if node in nodes)


def _with_nodes_swapped(parents: list[Bits], a: int, b: int) -> list[Bits]:
    """The DAG in which a has the edges of b, and b those of a."""
    renamed = list(range(len(parents)))
    renamed[a], renamed[b] = b, a
    return [bits(renamed[parent] for parent in members(parents[node])) for node in renamed]
