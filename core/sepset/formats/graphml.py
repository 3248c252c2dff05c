"""GraphML, through networkx. It holds the graph of `to_networkx`."""

import io
from typing import Any

from sepset.base.errors import InputError
from sepset.formats.building import numbers_in, require_names
from sepset.formats.networkx import from_networkx, to_networkx
from sepset.results.result import ResultData

_NOT_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"


def write(result: ResultData) -> str:
    import networkx as nx

    require_names(result.graph, "GraphML", _NOT_XML, "control characters")
    network = to_networkx(result.graph)
    for *_, attributes in network.edges(data=True):
        kept = {"type": attributes["type"], **numbers_in(attributes)}
        attributes.clear()
        attributes.update(kept)
    stream = io.BytesIO()
    # Not write_graphml, whose bytes depend on whether lxml is installed.
    nx.write_graphml_xml(network, stream, infer_numeric_types=True, named_key_ids=True)
    return stream.getvalue().decode()


def read(text: str) -> ResultData:
    from xml.etree.ElementTree import ParseError

    import networkx as nx

    try:
        network = nx.parse_graphml(text.lstrip())
    except (ParseError, nx.NetworkXError, KeyError, ValueError) as error:
        raise InputError(f"it is not GraphML that networkx reads ({error}). Mend it.") from None
    names = _names(dict(network.nodes(data=True)))
    return ResultData(from_networkx(network, names))


def _names(nodes: dict[str, dict[str, Any]]) -> dict[str, str]:
    """igraph, Gephi and yEd number their nodes, and keep the names in an attribute."""
    for key in "name", "label":
        names = {node: str(data[key]) for node, data in nodes.items() if data.get(key)}
        if len(set(names.values())) == len(nodes):
            return names
    return {node: node for node in nodes}
