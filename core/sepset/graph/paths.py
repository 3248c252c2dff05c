"""Ancestry and separation."""

from collections.abc import Callable, Collection, Iterable
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from sepset.base.errors import InputError
from sepset.graph.graph import ARROW, Graph, Pair, pair

Place = TypeVar("Place")


def reachable(starts: Iterable[Place], step: Callable[[Place], Iterable[Place]]) -> set[Place]:
    """The starting nodes, and all that repeated steps lead to."""
    seen = set(starts)
    frontier = list(seen)
    while frontier:
        for node in step(frontier.pop()):
            if node not in seen:
                seen.add(node)
                frontier.append(node)
    return seen


def ancestors(graph: Graph, nodes: Iterable[str]) -> set[str]:
    """The nodes themselves included."""
    return reachable(nodes, graph.parents)


def descendants(graph: Graph, nodes: Iterable[str]) -> set[str]:
    """The nodes themselves included."""
    return reachable(nodes, graph.children)


def closes_cycle(graph: Graph, a: str, b: str) -> bool:
    """Whether a -> b would complete a directed cycle."""
    return bool(graph.parents(a)) and a in descendants(graph, [b])


def topological_order(graph: Graph) -> list[str]:
    """Parents before children, the same for any order of the nodes. Refuses a cyclic graph."""
    parents = {node: sorted(graph.parents(node)) for node in sorted(graph.nodes)}
    try:
        return list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        cycle = " -> ".join(error.args[1])
        raise InputError(f"The graph has a cycle: {cycle}. Remove or reverse an edge.") from None


def connected(graph: Graph, x: str, given: Collection[str]) -> set[str]:
    """The nodes that `given` does not separate from x, in time linear in the edges.

    A walk is open if it passes a node of `given` exactly where two arrowheads meet. That is
    d-separation in a DAG, plain separation in an undirected graph, and m-separation in an
    ancestral graph (Shachter's Bayes ball, 1998).
    """
    seen = {(node, graph.mark(x, node) is ARROW) for node in graph.neighbours(x)}
    frontier = list(seen)
    while frontier:
        node, arrived_at_arrow = frontier.pop()
        for onward in graph.neighbours(node):
            collides = arrived_at_arrow and graph.mark(onward, node) is ARROW
            state = onward, graph.mark(node, onward) is ARROW
            if collides == (node in given) and onward != x and state not in seen:
                seen.add(state)
                frontier.append(state)
    return {node for node, _ in seen}


def blocks(graph: Graph) -> dict[Pair, set[str]]:
    """For each edge, the nodes on the paths between its ends: its biconnected component.

    Each edge outside a spanning forest closes a cycle, and cycles with a common edge merge.
    Importing networkx for this would take longer than most searches.
    """
    to_root: dict[str, frozenset[Pair]] = {}
    for root in graph.nodes:
        tree = [] if root in to_root else [root]
        to_root.setdefault(root, frozenset())
        for a in tree:
            tree += (new := [b for b in graph.neighbours(a) if b not in to_root])
            to_root |= {b: to_root[a] | {pair(a, b)} for b in new}
    mates = {edge: {edge} for edge in graph.pairs()}
    for a, b in mates:
        cycle = to_root[a] ^ to_root[b] | {(a, b)}
        largest = max((mates[edge] for edge in cycle), key=len)
        for edge in cycle - largest:
            largest |= (merged := mates[edge])
            mates.update(dict.fromkeys(merged, largest))
    distinct = {id(edges): edges for edges in mates.values()}
    nodes = {key: {node for edge in edges for node in edge} for key, edges in distinct.items()}
    return {edge: nodes[id(edges)] for edge, edges in mates.items()}
