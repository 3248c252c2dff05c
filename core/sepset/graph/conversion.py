"""What a saved graph needs before, and its edges' numbers after, it is made another kind."""

from sepset.base.errors import InputError
from sepset.graph.confounding import bows
from sepset.graph.graph import KINDS, Graph
from sepset.graph.paths import topological_order

_OPPOSITE = {"forward": "backward", "backward": "forward"}


def require_pdag(graph: Graph) -> None:
    """Only arrows and lines, and no cycle."""
    for a, b, edge_type in graph.edges + [(a, b, "<->") for a, b in bows(graph)]:
        if edge_type not in KINDS["pdag"]:
            raise InputError(
                f"The edge {a} {edge_type} {b} allows a hidden cause or an unknown mark, which no "
                "DAG has. Convert the graph without --dag, --pattern and --moral."
            )
    topological_order(graph)


def turn_attributes(old: Graph, new: Graph) -> None:
    """`forward` and `backward` go by an edge's from and to, so they swap when those do."""
    for a, b, _ in old.edges:
        is_turned = new.is_directed(b, a) or (new.is_undirected(a, b) and b < a)
        if is_turned:
            turned = {_OPPOSITE.get(key, key): v for key, v in old.attributes(a, b).items()}
            new.attributes(a, b).clear()
            new.attributes(a, b).update(turned)
