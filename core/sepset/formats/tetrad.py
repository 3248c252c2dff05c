"""Tetrad's text format, which causal-learn reads and prints too."""

import re
from collections.abc import Iterator
from itertools import accumulate

from sepset.base.errors import InputError, require_known
from sepset.formats.building import add_edge, kind_to_declare, marks_of, require_names
from sepset.graph.graph import Graph
from sepset.results.result import ResultData

_SECTIONS = re.compile(r"^Graph Nodes:$(.*?)^Graph Edges:$(.*)", re.DOTALL | re.MULTILINE | re.I)
_EDGE = re.compile(r"(?:\d+\.\s+)?(.+?)\s+([<o-]-[>o-])\s+(.+)")
_LATENT = r"^\((.+)\)$"


def write(result: ResultData) -> str:
    graph = result.graph
    unfit = "spaces, commas, semicolons or enclosing parentheses"
    require_names(graph, "Tetrad's format", rf"[\s,;]|{_LATENT}", unfit)
    lines = ["Graph Nodes:", ";".join(graph.nodes), "", "Graph Edges:"]
    for number, (a, b, edge_type) in enumerate(graph.edges, 1):
        lines.append(f"{number}. {a} {edge_type} {b}")
    kind = kind_to_declare(graph)
    if kind:  # Tetrad stops reading at the empty line
        lines += ["", "Graph Attributes:", f"kind: {kind}"]
    return "\n".join(lines) + "\n"


def read(text: str) -> ResultData:
    sections = _SECTIONS.search("\n".join(line.strip() for line in text.splitlines()))
    if not sections:
        raise InputError(
            "a Tetrad graph has the lines 'Graph Nodes:' and 'Graph Edges:'. Add them, or check "
            "that this file is a graph."
        )
    node_list, rest = sections.groups()
    names = re.split(r"[;\n]" if ";" in node_list else r"[,\n]", node_list)
    graph = Graph(re.sub(_LATENT, r"\1", name.strip()) for name in names if name.strip())
    known = set(graph.nodes)
    for a, edge_type, after in _edges(rest):
        # Notes may follow the second name, and causal-learn lets names have spaces.
        starts = list(accumulate(re.findall(r"\s*\S+", after)))
        b = next((start for start in reversed(starts) if start in known), starts[0])
        if not {a, b} <= known:
            require_known([a, b], graph.nodes, "in an edge")
        add_edge(graph, a, b, *marks_of(edge_type))
    kind = re.search(r"^kind: (\w+)$", rest, re.MULTILINE)
    if kind:
        graph.declare(kind[1])
    return ResultData(graph)


def _edges(text: str) -> Iterator[tuple[str, ...]]:
    """The edges, up to the heading of the next section."""
    for line in filter(None, text.split("\n")):
        edge = _EDGE.fullmatch(line)
        if edge:
            yield edge.groups()
        elif line.endswith(":"):
            return
        else:
            raise InputError(f"{line!r} is no edge. Write it as in '1. A --> B'.")
