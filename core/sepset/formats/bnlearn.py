"""bnlearn's model string: `[A][B][C|A:B]`, each node with its parents."""

import re

from sepset.base.errors import InputError, require_known
from sepset.formats.building import add_edge, require_names
from sepset.graph.graph import ARROW, TAIL, Graph
from sepset.graph.paths import topological_order
from sepset.results.result import ResultData

_NAME = r"[^\[\]|:]+"
_FAMILY = re.compile(rf"\[({_NAME})(?:\|({_NAME}(?::{_NAME})*))?\]")
_AS_R_PRINTS = re.compile(r'(?:\[1\] )?"(.*)"', re.DOTALL)


def write(result: ResultData) -> str:
    graph = result.graph
    for a, b, edge_type in graph.edges:
        if edge_type != "-->":
            advice = "Add --dag, or write" if graph.kind in ("cpdag", "pdag") else "Write"
            raise InputError(
                f"A bnlearn model string holds only a DAG, and this graph has {a} {edge_type} {b}. "
                f"{advice} a matrix (.adj.csv), which keeps every mark."
            )
    require_names(graph, "A bnlearn model string", r"[\[\]|:]", "brackets, bars or colons")
    return "".join(_family(graph, node) for node in topological_order(graph)) + "\n"


def _family(graph: Graph, node: str) -> str:
    parents = ":".join(sorted(graph.parents(node)))
    return f"[{node}|{parents}]" if parents else f"[{node}]"


def read(text: str) -> ResultData:
    printed = _AS_R_PRINTS.fullmatch(text.strip())
    if printed:
        text = printed[1]
    rest = _FAMILY.sub("", text).strip()
    if rest:
        raise InputError(f"{rest[:40]!r} is no part of a model string. Write it as [A][B][C|A:B].")
    families = _FAMILY.findall(text)
    graph = Graph((node for node, _ in families), kind="dag")
    arrows = [(a, b) for b, parents in families for a in parents.split(":") if a]
    require_known((a for a, _ in arrows), graph.nodes, "among the parents")
    for a, b in arrows:
        add_edge(graph, a, b, TAIL, ARROW)
    return ResultData(graph)
