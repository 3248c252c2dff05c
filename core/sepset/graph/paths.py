"""Ancestry and separation."""

from collections.abc import Callable, Collection, Iterable
from graphlib import CycleError, TopologicalSorter

from sepset.errors import InputError
from sepset.graph.graph import ARROW, Graph


def reachable(starts: Iterable[str], step: Callable[[str], Iterable[str]]) -> set[str]:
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
