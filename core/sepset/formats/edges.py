"""An edge list as CSV: `from,to,type`. A row with only `from` is a node without edges."""

from sepset.base.cells import from_csv, shield, to_csv
from sepset.base.errors import InputError
from sepset.formats.building import Arc, add_arcs, kind_to_declare, numbers_in
from sepset.graph.graph import Graph
from sepset.results.result import ResultData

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
_SYNONYMS = {"source": "from", "target": "to"}


def write(result: ResultData) -> str:
    header, rows = edge_table(result.graph)
    lines = ([_shielded(row.get(column)) for column in header] for row in rows)
    return to_csv([map(shield, header), *lines])


def edge_table(graph: Graph) -> tuple[list[str], list[dict[str, object]]]:
    """The header, and each row's cells by column."""
    rows: list[dict[str, object]] = []
    for a, b, edge_type in graph.edges:
        numbers = numbers_in(graph.attributes(a, b))
        rows.append({"from": a, "to": b, "type": _WORDS[edge_type], **numbers})
    rows += [{"from": node} for node in graph.nodes if not graph.neighbours(node)]
    header = ["from", "to", "type"]
    header += sorted({column for row in rows for column in row} - set(header))
    kind = kind_to_declare(graph)
    if kind:
        header.append("kind")
        rows = [row | {"kind": kind} for row in rows]
    return header, rows


def _shielded(cell: object) -> object:
    return shield(cell) if isinstance(cell, str) else cell


def read(text: str) -> ResultData:
    header, *rows = from_csv(text) or [[]]
    header = [name.lower() for name in header]
    header = [_SYNONYMS.get(name, name) for name in header]
    if not {"from", "to"} <= set(header):
        raise InputError(
            "an edge list needs the header from,to, and a matrix the same names on its rows and "
            "columns. Add them, or check that this file is a graph."
        )
    if all(len(row) == len(header) + 1 and row[0] == str(i) for i, row in enumerate(rows, 1)):
        header.insert(0, "")  # R's write.table has no heading for its row numbers
    graph, arcs, kind = Graph(), [], ""
    for row in rows:
        cells = dict(zip(header, row, strict=False))
        if any(row[len(header) :]) or not cells.get("from"):
            raise InputError(f"the row {','.join(row)!r} does not fit the header. Mend it.")
        graph.add_node(cells["from"])
        kind = cells.get("kind") or kind
        if cells.get("to"):
            graph.add_node(cells["to"])
            word = cells.get("type", "").lower()
            arcs.append(Arc(cells["from"], cells["to"], _TYPES.get(word, word), cells))
    add_arcs(graph, arcs)
    graph.declare(kind)
    return ResultData(graph)
