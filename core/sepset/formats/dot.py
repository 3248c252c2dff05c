"""Graphviz DOT. pydot parses it; writing is done here, since pydot's quoting changes names."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from sepset.base.errors import InputError
from sepset.formats.building import add_edge
from sepset.formats.drawing import style
from sepset.graph.graph import ARROW, CIRCLE, TAIL, Graph, Mark
from sepset.results.result import ResultData

# Graphviz draws a name as a label, and reads escapes and entities in it.
_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "&#13;", "&": "&amp;"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


def quote(text: object) -> str:
    return '"' + "".join(_ESCAPES.get(character, character) for character in str(text)) + '"'


def write(result: ResultData) -> str:
    keyword, connector = ("graph", "--") if result.graph.kind == "undirected" else ("digraph", "->")
    lines = [
        f"{keyword} {{",
        f"  graph{_attribute_list(style.graph_style(result))};",
        f"  node{_bracketed(style.NODE_DEFAULTS)};",
        f"  edge{_bracketed(style.EDGE_DEFAULTS)};",
    ]
    for node, attributes in style.styled_nodes(result):
        lines.append(f"  {quote(node)}{_attribute_list(attributes)};")
    for a, b, attributes in style.styled_edges(result):
        lines.append(f"  {quote(a)} {connector} {quote(b)}{_attribute_list(attributes)};")
    return "\n".join(lines) + "\n}\n"


def _attribute_list(attributes: style.Style) -> str:
    return _bracketed({key: quote(value) for key, value in attributes.items()})


def _bracketed(quoted: dict[str, str]) -> str:
    items = ", ".join(f"{key}={value}" for key, value in quoted.items())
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
        graph.declare(_unquote(settings.get("kind", "")))
    return ResultData(graph)


def _read_block(block: Any, defaults: dict[str, str], graph: Graph) -> list[str]:
    """Add a graph's or subgraph's statements in their order. Returns the nodes that it names."""
    named = []
    for statement in sorted(_statements(block), key=lambda s: s["sequence"]):
        attributes = {key: _unquote(value or "") for key, value in statement["attributes"].items()}
        if statement["type"] == "edge":
            sources, targets = (_read_end(end, defaults, graph) for end in statement["points"])
            named += sources + targets
            look = defaults | attributes
            if look.get("style") != "invis" and look.get("class") != "witness":
                for a, b in product(sources, targets):
                    add_edge(graph, a, b, *_marks(look))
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


def _marks(look: dict[str, str]) -> tuple[Mark, Mark]:
    def mark(shape: str, drawn_if: str) -> Mark:
        if look["dir"] not in (drawn_if, "both"):
            return TAIL
        return {"none": TAIL, "odot": CIRCLE}.get(look.get(shape, ""), ARROW)

    return mark("arrowtail", "back"), mark("arrowhead", "forward")


def _unquote(text: str) -> str:
    if not text.startswith('"'):
        return text
    return re.sub("|".join(map(re.escape, _UNESCAPES)), lambda m: _UNESCAPES[m[0]], text[1:-1])
