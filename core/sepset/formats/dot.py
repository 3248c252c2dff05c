"""Graphviz DOT. pydot parses it; writing is done here, since pydot's quoting changes names."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from sepset.base.errors import InputError
from sepset.formats.building import add_edge
from sepset.graph.graph import ARROW, CIRCLE, KINDS, TAIL, Graph, Mark, Pair
from sepset.results.result import ResultData

# Graphviz draws a name as a label, and reads escapes and entities in it.
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "&#13;", "&": "&amp;"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}

_ENDS = {
    "-->": {},
    "---": {"dir": "none"},
    "<->": {"dir": "both"},
    "o->": {"dir": "both", "arrowtail": "odot"},
    "o-o": {"dir": "both", "arrowtail": "odot", "arrowhead": "odot"},
    "--o": {"arrowhead": "odot"},
}
_WITNESSES = {
    "not_holding": ("red3", "dashed", "dependent, though the graph separates them"),
    "not_implied": ("orange2", "dotted", "independent, though the graph connects them"),
}
_SIGNS = {1: "#2563eb", -1: "#ea580c"}
MOST_MARKED = 15
_LOOK = """\
  node [shape=box, style="rounded,filled", fillcolor="#f1f5f9", color="#475569", \
fontname="Helvetica", fontsize=12, height=0.35, width=0.6, margin="0.12,0.05"];
  edge [color="#334155", arrowsize=0.7, fontname="Helvetica", fontsize=9];"""


def quote(text: object) -> str:
    return '"' + "".join(_ESCAPES.get(character, character) for character in str(text)) + '"'


def write(result: ResultData) -> str:
    graph = result.graph
    undirected = graph.kind == "undirected"
    settings: dict[str, object] = {"kind": graph.kind, "pad": 0.15, "fontname": "Helvetica"}
    if undirected:
        settings |= {"layout": "neato", "overlap": "false", "splines": "true", "sep": "+8"}
    else:
        settings |= {"nodesep": 0.3, "ranksep": 0.45}
    if not undirected and sum(not graph.neighbours(node) for node in graph.nodes) > 4:
        settings["pack"] = 12  # or they would all stand in one long row
    if caption := "\n".join(_caption(result)):
        settings |= {"label": caption, "fontsize": 10}
    lines = [f"{'graph' if undirected else 'digraph'} {{", f"  graph{_list(settings)};", _LOOK]
    hidden = result.report.get("hidden", ())
    lines += [f"  {quote(n)}{_list(_node_style(n, n in hidden))};" for n in graph.nodes]
    for a, b, style in [*_styled_edges(graph), *_witness_lines(result)]:
        lines.append(f"  {quote(a)} {'--' if undirected else '->'} {quote(b)}{_list(style)};")
    return "\n".join(lines) + "\n}\n"


def _node_style(name: str, hidden: bool) -> dict[str, object]:
    # Graphviz takes a name that starts with % for one of its own, and would not draw it.
    style: dict[str, object] = {"label": name} if name[:1] == "%" else {}
    return style | ({"shape": "ellipse", "style": "dashed"} if hidden else {})


def _caption(result: ResultData) -> Iterator[str]:
    if result.partial:
        yield "partial result: stopped by the time limit"
    if resamples := result.report.get("bootstrap", {}).get("resamples"):
        direction = "" if result.graph.kind == "undirected" else " (and with that direction)"
        yield f"share of {resamples} resamples with the edge{direction}"
    for key, (colour, line, meaning) in _WITNESSES.items():
        if count := len(_offending_pairs(result, key)):
            some = f" (the strongest {MOST_MARKED} of {count})" if count > MOST_MARKED else ""
            yield f"{line} {colour.rstrip('23')}: {meaning}{some}"


def _offending_pairs(result: ResultData, key: str) -> list[Pair]:
    witnesses = getattr(result, key, ())
    return list(dict.fromkeys(w.x + w.y for w in witnesses if len(w.x + w.y) == 2))


def _witness_lines(result: ResultData) -> Iterator[tuple[str, str, dict[str, object]]]:
    for key, (colour, line, _) in _WITNESSES.items():
        look = {"color": colour, "style": line, "penwidth": 2, "constraint": "false"}
        for a, b in _offending_pairs(result, key)[:MOST_MARKED]:
            yield a, b, {"class": "witness", "dir": "none", **look}


def _styled_edges(graph: Graph) -> Iterator[tuple[str, str, dict[str, object]]]:
    undirected = graph.kind == "undirected"
    strongest = max((graph.attributes(*ends).get("weight", 0) for ends in graph.pairs()), default=0)
    for a, b, edge_type in graph.edges:
        known = graph.attributes(a, b)
        style: dict[str, object] = {} if undirected else dict(_ENDS[edge_type])
        if strongest and "weight" in known:  # Graphviz's own `weight` would steer the layout
            style["penwidth"] = f"{0.5 + 4 * abs(known['weight'] / strongest):.2f}"
            style["tooltip"] = f"weight {known['weight']:.3g}"
        if "frequency" in known:
            style.setdefault("penwidth", f"{0.5 + 2 * known['frequency'] ** 2:.2f}")
            direction = f" ({known['forward']:.0%})" if edge_type in ("-->", "o->") else ""
            style["label"] = f" {known['frequency']:.0%}{direction}"
        if known.get("sign") in _SIGNS:
            style["color"] = _SIGNS[known["sign"]]
        yield a, b, style


def _list(attributes: dict[str, object]) -> str:
    items = ", ".join(f"{key}={quote(value)}" for key, value in attributes.items())
    return f" [{items}]" if items else ""


def read(text: str) -> ResultData:
    from pydot.dot_parser import GraphParser
    from pyparsing import ParseBaseException

    try:
        parsed, *others = GraphParser.parser.parse_string(text, parse_all=True)
    except ParseBaseException as error:
        raise InputError(f"line {error.lineno} is not valid DOT. Check it with `dot`.") from None
    if others:
        raise InputError("it holds several graphs. Keep one.")
    graph = Graph()
    direction = "forward" if parsed.get_type() == "digraph" else "none"
    _read_block(parsed.obj_dict, {"dir": direction}, graph)
    if not graph.edges and direction == "none":
        graph.kind = "undirected"
    for settings in [parsed.get_attributes(), *parsed.get_graph_defaults()]:
        if (kind := _unquote(settings.get("kind", ""))) in KINDS:
            graph.declare(kind)
    return ResultData(graph)


def _read_block(block: Any, defaults: dict[str, str], graph: Graph) -> list[str]:
    """Add a graph's or subgraph's statements in their order. Returns the nodes that it names."""
    named = []
    for statement in sorted(_statements(block), key=lambda s: s["sequence"]):
        attributes = {key: _unquote(value or "") for key, value in statement["attributes"].items()}
        if statement["type"] == "edge":
            sources, targets = (_read_end(end, defaults, graph) for end in statement["points"])
            named += sources + targets
            style = defaults | attributes
            if style.get("style") != "invis" and style.get("class") != "witness":
                for a, b in product(sources, targets):
                    add_edge(graph, a, b, *_marks(style))
        elif statement["type"] != "node":
            named += _read_block(statement, defaults, graph)
        elif statement["name"].lower() == "edge":
            defaults = defaults | attributes
        elif statement["name"].lower() not in ("node", "graph"):
            named += _read_end(statement["name"], defaults, graph)
    return named


def _statements(block: Any) -> Iterator[Any]:
    for section in "nodes", "edges", "subgraphs":
        for same_name in block[section].values():
            yield from same_name


def _read_end(end: Any, defaults: dict[str, str], graph: Graph) -> list[str]:
    if not isinstance(end, str):
        return _read_block(end, defaults, graph)
    without_port = re.match(r'"(?:[^"\\]|\\.)*"|<.*>|[^:]*', end, re.DOTALL)
    name = _unquote(without_port[0] if without_port else end)
    graph.add_node(name)
    return [name]


def _marks(style: dict[str, str]) -> tuple[Mark, Mark]:
    def mark(shape: str, drawn_if: str) -> Mark:
        if style["dir"] not in (drawn_if, "both"):
            return TAIL
        return {"none": TAIL, "odot": CIRCLE}.get(style.get(shape, ""), ARROW)

    return mark("arrowtail", "back"), mark("arrowhead", "forward")


def _unquote(text: str) -> str:
    if not text.startswith('"'):
        return text
    return re.sub("|".join(map(re.escape, _UNESCAPES)), lambda m: _UNESCAPES[m[0]], text[1:-1])
