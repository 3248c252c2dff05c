"""The commands that work on saved graphs."""

from typing import Any

from sepset.api.result import GraphLike, Result, load
from sepset.base.errors import InputError, listed
from sepset.graph.compare import score_against
from sepset.graph.graph import KINDS, TAIL, Graph
from sepset.graph.meek import Orientation
from sepset.graph.pag.ancestral import mag_of, pag_of
from sepset.graph.paths import topological_order
from sepset.graph.patterns import extend, extension, moral_graph, pattern_of

_TURNED = {"forward": "backward", "backward": "forward"}


def convert(
    graph: GraphLike, *, dag: bool = False, pattern: bool = False, moral: bool = False
) -> Result:
    """A saved graph as it is, or one `dag` of it, its `pattern` or its `moral` graph.

    A changed graph keeps its edges' attributes. The report, separators and model were about the
    old graph, and are dropped.
    """
    if dag + pattern + moral > 1:
        raise InputError("--dag, --pattern and --moral each give another graph. Pick one.")
    saved = load(graph)
    if not (dag or pattern or moral):
        return saved
    _require_pdag(saved.graph)
    report: dict[str, Any] = {"command": "convert", "warnings": []}
    if saved.partial:
        report["partial"] = True
    if moral:
        changed = moral_graph(saved.graph)
    else:
        state = Orientation(saved.graph.copy())
        report["consistent_extension"] = extend(state, report["warnings"])
        changed = pattern_of(state.graph) if pattern else state.graph
    _turn_attributes(saved.graph, changed)
    return Result(changed, report)


def _require_pdag(graph: Graph) -> None:
    for a, b, edge_type in graph.edges:
        if edge_type not in KINDS["pdag"]:
            raise InputError(
                f"The edge {a} {edge_type} {b} allows a hidden cause or an unknown mark, which no "
                "DAG has. Convert the graph without --dag, --pattern and --moral."
            )
    topological_order(graph)


def _turn_attributes(old: Graph, new: Graph) -> None:
    """`forward` and `backward` go by an edge's from and to, so they swap when those do."""
    for a, b, _ in old.edges:
        if new.is_directed(b, a) or (new.is_undirected(a, b) and b < a):
            known = new.attributes(a, b)
            known.clear()
            known |= {_TURNED.get(key, key): value for key, value in old.attributes(a, b).items()}


def compare(graph: GraphLike, truth: GraphLike) -> dict[str, Any]:
    """The `shd`, and the precision and recall of `adjacencies` and of `arrowheads`.

    A DAG is compared as its pattern, since data cannot tell the DAGs of one pattern apart.
    An undirected graph is compared with the truth's skeleton, and a PAG with the truth's PAG, for
    which the nodes that it lacks are `hidden`.
    """
    found, true = load(graph).graph, load(truth).graph
    # An edge list may leave out isolated nodes, but each graph having nodes of its own is a slip.
    only_found, only_true = set(found.nodes) - set(true.nodes), set(true.nodes) - set(found.nodes)
    if only_found and only_true:
        raise InputError(
            f"The nodes differ: only the graph has {listed(sorted(only_found))}, and only the "
            f"truth has {listed(sorted(only_true))}. Give them the same names."
        )
    if found.kind == "pag" and true.kind in ("dag", "cpdag", "pdag"):
        topological_order(true)
        true = pag_of(mag_of(extension(true), only_true))
        return score_against(found, true) | {"hidden": sorted(only_true), "warnings": []}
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
