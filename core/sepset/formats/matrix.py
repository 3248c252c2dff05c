"""An adjacency matrix as CSV: row -> column, as in bnlearn and networkx. The corner has the kind.

A PAG has more marks than that can show, and takes the codes of pcalg's `amat.pag`.
"""

from collections.abc import Iterator

from sepset.base.cells import from_csv, shield, to_csv
from sepset.base.errors import InputError
from sepset.formats.building import Arc, add_arcs, add_edge, number
from sepset.graph.graph import ARROW, CIRCLE, KINDS, MARKS_OF_TYPE, TAIL, Graph, Mark, Pair
from sepset.results.result import ResultData

_MARKS: dict[float, Mark] = {1: CIRCLE, 2: ARROW, 3: TAIL}  # at the column's end of the edge
_CODES = {mark: code for code, mark in _MARKS.items()}

Cells = dict[Pair, float]  # by row and column, without the zeros


def write(result: ResultData) -> str:
    graph = result.graph
    names = [shield(node) for node in graph.nodes]
    rows = ([name, *row] for name, row in zip(names, adjacency_matrix(graph), strict=True))
    return to_csv([[graph.kind, *names]]) + to_csv(rows)


def adjacency_matrix(graph: Graph) -> Iterator[list[float]]:
    """A row and a column for each node, in the graph's order."""
    cells = _mark_codes(graph) if graph.kind == "pag" else _weights(graph)
    nodes = graph.nodes
    return ([cells.get((a, b), 0) for b in nodes] for a in nodes)


def _mark_codes(graph: Graph) -> Cells:
    cells: Cells = {}
    for a, b, edge_type in graph.edges:
        at_a, at_b = MARKS_OF_TYPE[edge_type]
        cells[a, b] = _CODES[at_b]
        cells[b, a] = _CODES[at_a]
    return cells


def _weights(graph: Graph) -> Cells:
    """An arrow fills the cell in its cause's row, and any other edge both of its cells."""
    weights: Cells = {}
    for a, b, edge_type in graph.edges:
        weights[a, b] = number(graph.attributes(a, b).get("weight")) or 0
        if edge_type != "-->":
            weights[b, a] = weights[a, b]
    # One edge without a weight would vanish among those with one.
    return weights if all(weights.values()) else dict.fromkeys(weights, 1)


def read(text: str) -> ResultData:
    kind, nodes, cells = _parse(from_csv(text))
    graph = Graph(nodes)
    coded = all(value in _MARKS and (b, a) in cells for (a, b), value in cells.items())
    uneven = [(a, b) for (a, b), value in cells.items() if cells.get((b, a), value) != value]
    if coded and (kind == "pag" or (uneven and kind not in KINDS)):
        for (a, b), value in cells.items():
            add_edge(graph, a, b, _MARKS[cells[b, a]], _MARKS[value])
        graph.kind = "pag"
    elif uneven:
        raise InputError(
            "the two cells of {!r} and {!r} differ, and neither is 0. For an arrow fill only the "
            "cause's row; for an undirected edge make them equal.".format(*uneven[0])
        )
    else:
        weighted = any(value != 1 for value in cells.values())
        arcs = [Arc(*ends, None, {"weight": w} if weighted else {}) for ends, w in cells.items()]
        add_arcs(graph, arcs)
        graph.declare(kind)
    return ResultData(graph)


def _parse(table: list[list[str]]) -> tuple[str, list[str], Cells]:
    header, *rows = table or [[]]
    corner, *nodes = header if len(header) > len(rows) else ["", *header]
    if len(nodes) != len(rows) or len(set(nodes)) < len(nodes) or not all(nodes):
        raise InputError(
            f"a matrix needs a name and a row for each column, but it has {len(rows):,} rows under "
            f"{len(set(header) - {corner, ''}):,} names. Check that this file is a graph."
        )
    if all(len(row) == len(nodes) for row in rows) and not corner:
        rows = [[node, *row] for node, row in zip(nodes, rows, strict=True)]
    named = {row[0]: row[1:] for row in rows}
    cells = {}
    for a in nodes:
        if len(named.get(a, ())) != len(nodes):
            raise InputError(f"the matrix has no row {a!r} with {len(nodes)} cells. Mend it.")
        for b, cell in zip(nodes, named[a], strict=True):
            if cell not in ("", "0") and (value := number(cell)) != 0:
                if value is None:
                    raise InputError(f"row {a!r} has {cell!r} under {b!r}. Write a number.")
                cells[a, b] = value
    return corner, nodes, cells
