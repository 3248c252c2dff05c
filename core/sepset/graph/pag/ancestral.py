"""Between a DAG with hidden nodes, its maximal ancestral graph (MAG), and its PAG."""

from collections.abc import Collection

from sepset.base.errors import InputError
from sepset.graph.confounding import hidden_names
from sepset.graph.graph import ARROW, CIRCLE, TAIL, Graph
from sepset.graph.pag.marking import Marking
from sepset.graph.pag.zhang import complete
from sepset.graph.paths import ancestors, closes_cycle, connected, reachable
from sepset.graph.patterns import extension


def mag_of(dag: Graph, hidden: Collection[str]) -> Graph:
    """The MAG over the DAG's visible nodes (Richardson and Spirtes 2002).

    Two nodes are joined if their visible ancestors do not separate them, since then nothing does.
    An end has a tail if it is an ancestor of the other, and an arrowhead if it is not.
    """
    mag = Graph([node for node in dag.nodes if node not in hidden], kind="pag")
    visible = set(mag.nodes)
    above = {node: ancestors(dag, [node]) & visible for node in visible}
    for x in mag.nodes:
        for y in sorted(connected(dag, x, visible) & visible):
            if x < y and y in connected(dag, x, above[x] | above[y]):
                at_x = TAIL if x in above[y] else ARROW
                at_y = TAIL if y in above[x] else ARROW
                mag.join(x, y, at_x, at_y)
    return mag


def d_sep(mag: Graph, x: str, y: str) -> set[str]:
    """D-SEP: the ancestors of x or y that a path of such colliders joins to x.

    It separates x from y if they are not adjacent.
    """
    above = ancestors(mag, [x, y])

    def next_colliders(node: str) -> list[str]:
        """The path starts with x *-> v, and goes on by <-> alone."""
        arrowheads = (v for v in mag.neighbours(node) if v in above and mag.mark(node, v) is ARROW)
        return [v for v in arrowheads if node == x or mag.mark(v, node) is ARROW]

    colliders = reachable([x], next_colliders)
    parents = {parent for node in colliders for parent in mag.parents(node)}
    return (colliders | parents) - {x, y}


def pag_of(mag: Graph) -> Graph:
    """The marks that all MAGs with the same independences share."""
    state = Marking(mag.copy("pag", CIRCLE), separator=lambda x, y: d_sep(mag, x, y))
    for x, z, y in mag.unshielded_triples():
        if mag.mark(x, z) is ARROW and mag.mark(y, z) is ARROW:
            state.mark_collider(x, z, y)
    complete(state)
    return state.graph


def dag_of(pag: Graph) -> Graph:
    """One DAG of the PAG, with a hidden parent for each <-> (Zhang 2008, theorem 2).

    Each o-> becomes an arrow, and the o-o edges are directed without a new collider.
    """
    for a, b, edge_type in pag.edges:
        if edge_type in ("---", "--o"):
            raise InputError(
                f"The edge {a} {edge_type} {b} needs selection bias, which hidden nodes alone do "
                "not give. Use a PAG that was learned without --selection-bias."
            )
    edges = pag.edges
    dag = Graph(pag.nodes, [edge for edge in edges if edge.type == "-->"], "dag")
    with_arrowhead = [edge for edge in edges if edge.type in ("o->", "<->")]
    circles = Graph(pag.nodes, [(a, b, "---") for a, b, edge_type in edges if edge_type == "o-o"])
    unused_names = hidden_names(pag.nodes)
    for a, b, edge_type in with_arrowhead + extension(circles).edges:
        if edge_type == "<->" or closes_cycle(dag, a, b):  # only an unsound PAG comes to a cycle
            cause = next(unused_names)
            dag.orient(cause, a)
            dag.orient(cause, b)
        else:
            dag.orient(a, b)
    return dag
