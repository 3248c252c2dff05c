"""An edge list as CSV: `from,to,type`. A row with only `from` is a node without edges."""

from sepset.errors import InputError
from sepset.formats.building import add_edge, marks_of
from sepset.formats.cells import from_csv, shield, to_csv, unshield
from sepset.graph.graph import Graph
from sepset.result import Result

# A spreadsheet would take --> for a formula, so the types are words.
_WORDS = {
    "-->": "directed",
    "---": "undirected",
    "<->": "bidirected",
    "o->": "circle-arrow",
    "o-o": "circle-circle",
    "--o": "tail-circle",
}
_TYPES = {word: edge_type for edge_type, word in _WORDS.items()}


def write(result: Result) -> str:
    graph = result.graph
    extras = sorted({key for a, b in graph.pairs() for key in graph.attributes(a, b)})
    rows: list[list[object]] = [["from", "to", "type", *extras]]
    for a, b, edge_type in graph.edges:
        rows.append(
            [shield(a), shield(b), _WORDS[edge_type], *map(graph.attributes(a, b).get, extras)]
        )
    blank = [""] * (len(extras) + 2)
    rows += [[shield(node), *blank] for node in graph.nodes if not graph.neighbours(node)]
    return to_csv(rows)


def read(text: str) -> Result:
    header, *rows = from_csv(text) or [[]]
    header = [name.strip().lower() for name in header]
    header = [{"source": "from", "target": "to"}.get(name, name) for name in header]
    if not {"from", "to"} <= set(header):
        raise InputError("an edge list needs the header from,to. Add it.")
    graph = Graph()
    for row in rows:
        cells = dict(zip(header, map(unshield, row), strict=False))
        if len(row) > len(header) or not cells.get("from"):
            raise InputError(f"the row {','.join(row)!r} does not fit the header. Mend it.")
        graph.add_node(cells["from"])
        if cells.get("to"):
            edge_type = cells.get("type") or "-->"
            add_edge(graph, cells["from"], cells["to"], *marks_of(_TYPES.get(edge_type, edge_type)))
    return Result(graph)
