"""What every reader checks as it builds a graph."""

from sepset.errors import InputError
from sepset.graph.graph import MARKS_OF_TYPE, Graph, Mark

_MIRROR = str.maketrans("<>", "><")


def marks_of(edge_type: str) -> tuple[Mark, Mark]:
    """The marks of `-->` and the like, written in either direction."""
    if edge_type in MARKS_OF_TYPE:
        return MARKS_OF_TYPE[edge_type]
    if (mirrored := edge_type[::-1].translate(_MIRROR)) in MARKS_OF_TYPE:
        return MARKS_OF_TYPE[mirrored][::-1]
    raise InputError(f"{edge_type!r} is no edge type. Use one of {' '.join(MARKS_OF_TYPE)}.")


def add_edge(graph: Graph, a: str, b: str, at_a: Mark, at_b: Mark) -> None:
    graph.add_node(a)
    graph.add_node(b)
    if graph.adjacent(a, b) and (graph.mark(b, a), graph.mark(a, b)) != (at_a, at_b):
        raise InputError(
            f"{a!r} and {b!r} have two different edges, as in a cycle. Keep one, "
            "and write an undirected edge as such."
        )
    graph.join(a, b, at_a, at_b)
