"""The commands that work on saved graphs."""

from typing import Any

from sepset.errors import InputError, listed
from sepset.formats import GraphLike, load
from sepset.graph.compare import score_against
from sepset.graph.graph import TAIL, Graph
from sepset.graph.paths import topological_order
from sepset.graph.patterns import pattern_of


def compare(graph: GraphLike, truth: GraphLike) -> dict[str, Any]:
    """The `shd`, and the precision and recall of `adjacencies` and of `arrowheads`.

    A DAG is compared as its pattern, since data cannot tell the DAGs of one pattern apart.
    An undirected graph is compared with the truth's skeleton.
    """
    found, true = load(graph).graph, load(truth).graph
    # An edge list may leave out isolated nodes, but each graph having nodes of its own is a slip.
    only_found, only_true = set(found.nodes) - set(true.nodes), set(true.nodes) - set(found.nodes)
    if only_found and only_true:
        raise InputError(
            f"The nodes differ: only the graph has {listed(sorted(only_found))}, and only the "
            f"truth has {listed(sorted(only_true))}. Give them the same names."
        )
    if found.kind == "undirected":
        true = true.copy("undirected", every_mark=TAIL)
    scores = score_against(_comparable(found), _comparable(true))
    absent = f"The graph lacks {listed(sorted(only_true))}, whose edges count as missing."
    return scores | {"warnings": [absent] if only_true else []}


def _comparable(graph: Graph) -> Graph:
    if graph.kind != "dag":
        return graph
    topological_order(graph)
    return pattern_of(graph)
