"""GraphML, through networkx. It holds the graph of `Result.to_networkx`."""

import io
from typing import Any

from sepset.base.errors import InputError
from sepset.formats.building import Arc, add_arcs, numbers_in, require_names
from sepset.graph.graph import MARKS_OF_TYPE, Graph
from sepset.results.result import Result

_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


def write(result: Result) -> str:
    import networkx as nx

    require_names(result.graph, "GraphML", _NOT_XML, "control characters")
    network = result.to_networkx()
    for *_, attributes in network.edges(data=True):
        kept = {"type": attributes["type"], **numbers_in(attributes)}
        attributes.clear()
        attributes.update(kept)
    stream = io.BytesIO()
    # Not write_graphml, whose bytes depend on whether lxml is installed.
    nx.write_graphml_xml(network, stream, infer_numeric_types=True, named_key_ids=True)
    return stream.getvalue().decode()


def read(text: str) -> Result:
    from xml.etree.ElementTree import ParseError

    import networkx as nx

    try:
        network = nx.parse_graphml(text.lstrip())
    except (ParseError, nx.NetworkXError, KeyError, ValueError) as error:
        raise InputError(f"it is not GraphML that networkx reads ({error}). Mend it.") from None
    names = _names(dict(network.nodes(data=True)))
    plain = None if network.is_directed() else "---"
    # Other tools use `type` for their own ends.
    arcs = [
        Arc(names[a], names[b], data["type"] if data.get("type") in MARKS_OF_TYPE else plain, data)
        for a, b, data in network.edges(data=True)
    ]
    graph = Graph(names.values())
    add_arcs(graph, arcs)
    graph.declare(network.graph.get("kind", "" if network.is_directed() else "undirected"))
    return Result(graph)


def _names(nodes: dict[str, dict[str, Any]]) -> dict[str, str]:
    """igraph, Gephi and yEd number their nodes, and keep the names in an attribute."""
    for key in "name", "label":
        names = {node: str(data[key]) for node, data in nodes.items() if data.get(key)}
        if len(set(names.values())) == len(nodes):
            return names
    return {node: node for node in nodes}
