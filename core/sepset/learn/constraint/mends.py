"""For the worst witnesses against a graph, the change of edges after which each would be gone."""

from collections.abc import Iterator
from itertools import product

from sepset.graph.graph import Edge, Graph
from sepset.graph.paths import closes_cycle
from sepset.results.reports import Mend
from sepset.results.verdict import VerdictData, Witness

MOST_MENDS = 10  # for each kind of witness
MOST_EDGES = 4  # in one change; a witness with more variables has its strongest first


def mends(verdict: VerdictData, may_remove: bool) -> Iterator[Mend]:
    """Each change mends its own witness. It need not be the true edge, nor mend the others."""
    graph = verdict.graph
    for witness in verdict.not_holding[:MOST_MENDS]:
        pairs = product(witness.x, witness.y[:MOST_EDGES])
        edges = [_edge_to_add(graph, x, y, witness) for x, y in pairs]
        yield {"witness": str(witness), "action": "add", "edges": [list(edge) for edge in edges]}
    if may_remove:
        needless = [witness for witness in verdict.not_implied if _shows_needless(graph, witness)]
        for witness in needless[:MOST_MENDS]:
            edge = graph.edge(*witness.x, *witness.y)
            yield {"witness": str(witness), "action": "remove", "edges": [list(edge)]}


def _edge_to_add(graph: Graph, x: str, y: str, witness: Witness) -> Edge:
    """It points at the variable that its parents failed to screen off, unless that is a cycle."""
    if graph.kind == "undirected" and graph.pairs():
        return Edge(x, y, "---")
    screened = [node for node in (x, y) if set(graph.parents(node)) == set(witness.given)]
    tail, head = (x, y) if screened == [y] else (y, x)
    if closes_cycle(graph, tail, head):
        tail, head = head, tail
    return Edge(tail, head, "-->")


def _shows_needless(graph: Graph, witness: Witness) -> bool:
    """Whether an edge adds nothing to its child's other parents.

    An independence given any other set may come from effects that cancel, and then the edge is
    needed all the same.
    """
    if len(witness.x) > 1 or len(witness.y) > 1:
        return False
    [x], [y] = witness.x, witness.y
    parents = graph.neighbours if graph.kind == "undirected" else graph.parents
    return any(
        tail in parents(head) and set(parents(head)) == {tail, *witness.given}
        for tail, head in ((x, y), (y, x))
    )
