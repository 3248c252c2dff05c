"""How a result looks: the Graphviz attributes of the graph, its nodes and its edges."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from sepset.graph.confounding import bows
from sepset.graph.graph import Graph, Pair
from sepset.results.result import ResultData
from sepset.results.verdict import VerdictData

Style: TypeAlias = dict[str, object]
StyledEdge: TypeAlias = tuple[str, str, Style]

MOST_WITNESSES_DRAWN = 15  # of each kind: more would hide the graph
MOST_ISOLATED_IN_A_ROW = 4  # more nodes without edges are packed into a block

# The defaults of every node and every edge. Their values are already quoted as DOT needs.
NODE_DEFAULTS = {
    "shape": "box",
    "style": '"rounded,filled"',
    "fillcolor": '"#f1f5f9"',
    "color": '"#475569"',
    "fontname": '"Helvetica"',
    "fontsize": "12",
    "height": "0.35",
    "width": "0.6",
    "margin": '"0.12,0.05"',
}
EDGE_DEFAULTS = {
    "color": '"#334155"',
    "arrowsize": "0.7",
    "fontname": '"Helvetica"',
    "fontsize": "9",
}

_ENDS_OF_TYPE: dict[str, Style] = {
    "-->": {},
    "---": {"dir": "none"},
    "<->": {"dir": "both"},
    "o->": {"dir": "both", "arrowtail": "odot"},
    "o-o": {"dir": "both", "arrowtail": "odot", "arrowhead": "odot"},
    "--o": {"arrowhead": "odot"},
}
_COLOUR_OF_SIGN = {1: "#2563eb", -1: "#ea580c"}


class _WitnessLook(NamedTuple):
    colour: str
    line: str
    legend: str


_NOT_HOLDING = _WitnessLook(
    "red3", "dashed", "dashed red: dependent, though the graph separates them"
)
_NOT_IMPLIED = _WitnessLook(
    "orange2", "dotted", "dotted orange: independent, though the graph connects them"
)


def graph_style(result: ResultData) -> Style:
    graph = result.graph
    kind = graph.kind
    style: Style = {"kind": kind, "pad": 0.15, "fontname": "Helvetica"}
    if kind == "undirected":
        style |= {"layout": "neato", "overlap": "false", "splines": "true", "sep": "+8"}
    else:
        style |= {"nodesep": 0.3, "ranksep": 0.45}
        isolated = [node for node in graph.nodes if not graph.neighbours(node)]
        if len(isolated) > MOST_ISOLATED_IN_A_ROW:
            style["pack"] = 12
    caption = "\n".join(_caption_lines(result))
    if caption:
        style |= {"label": caption, "fontsize": 10}
    return style


def styled_nodes(result: ResultData) -> Iterator[tuple[str, Style]]:
    hidden = result.report.get("hidden", ())
    for node in result.graph.nodes:
        style: Style = {}
        if node.startswith("%"):  # Graphviz takes such a name for its own, and would not draw it
            style["label"] = node
        if node in hidden:
            style |= {"shape": "ellipse", "style": "dashed"}
        yield node, style


def styled_edges(result: ResultData) -> Iterator[StyledEdge]:
    """The graph's edges, and then a line for each pair that is a witness against it."""
    yield from _graph_edges(result.graph)
    for look, pairs in _witness_pairs(result).items():
        style: Style = {"class": "witness", "dir": "none", "color": look.colour, "style": look.line}
        style |= {"penwidth": 2, "constraint": "false"}
        for a, b in pairs[:MOST_WITNESSES_DRAWN]:
            yield a, b, style


def _graph_edges(graph: Graph) -> Iterator[StyledEdge]:
    undirected = graph.kind == "undirected"
    weights = (abs(graph.attributes(a, b).get("weight", 0)) for a, b in graph.pairs())
    largest_weight = max(weights, default=0)
    for a, b, edge_type in graph.edges:
        ends = {} if undirected else _ENDS_OF_TYPE[edge_type]
        yield a, b, ends | _emphasis(graph.attributes(a, b), edge_type, largest_weight)
    for a, b in bows(graph):
        yield a, b, _ENDS_OF_TYPE["<->"]


def _emphasis(attributes: dict[str, Any], edge_type: str, largest_weight: float) -> Style:
    """Width shows the weight, or else the bootstrap frequency. Colour shows the sign."""
    style: Style = {}
    if largest_weight and "weight" in attributes:
        weight = attributes["weight"]  # not passed on: Graphviz's own `weight` steers the layout
        style["penwidth"] = f"{0.5 + 4 * abs(weight / largest_weight):.2f}"
        style["tooltip"] = f"weight {weight:.3g}"
    if "frequency" in attributes:
        for key, value in _frequency_style(attributes, edge_type).items():
            style.setdefault(key, value)
    sign = attributes.get("sign", -1 if attributes.get("weight", 0) < 0 else None)
    if sign in _COLOUR_OF_SIGN:
        style["color"] = _COLOUR_OF_SIGN[sign]
    return style


def _frequency_style(attributes: dict[str, Any], edge_type: str) -> Style:
    frequency = attributes["frequency"]
    if not 0 <= frequency <= 1:  # another tool's count, and not a share
        return {"label": f" {frequency:g}"}
    label = f" {frequency:.0%}"
    if "forward" in attributes and edge_type in ("-->", "o->"):
        label += f" ({attributes['forward']:.0%})"
    return {"penwidth": f"{0.5 + 2 * frequency**2:.2f}", "label": label}


def _caption_lines(result: ResultData) -> Iterator[str]:
    if result.partial:
        yield "partial result: stopped by the time limit"
    if result.report.get("bounded"):
        yield "unfinished search: stopped by the bound on work"
    resamples = result.report.get("bootstrap", {}).get("resamples")
    if resamples:
        direction = "" if result.graph.kind == "undirected" else " (and with that direction)"
        yield f"share of {resamples} resamples with the edge{direction}"
    for look, pairs in _witness_pairs(result).items():
        if len(pairs) > MOST_WITNESSES_DRAWN:
            yield f"{look.legend} (the strongest {MOST_WITNESSES_DRAWN} of {len(pairs)})"
        elif pairs:
            yield look.legend


def _witness_pairs(result: ResultData) -> dict[_WitnessLook, list[Pair]]:
    """Each pair once, strongest first. A witness about sets has no line."""
    if not isinstance(result, VerdictData):
        return {}
    found = {}
    for look, witnesses in (_NOT_HOLDING, result.not_holding), (_NOT_IMPLIED, result.not_implied):
        pairs = [(w.x[0], w.y[0]) for w in witnesses if len(w.x) == len(w.y) == 1]
        found[look] = list(dict.fromkeys(pairs))
    return found
