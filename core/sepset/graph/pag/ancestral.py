"""Between a DAG with hidden nodes, its maximal ancestral graph (MAG), and its PAG."""

from collections.abc import Collection
from itertools import count

from sepset.base.errors import InputError
from sepset.graph.graph import ARROW, CIRCLE, TAIL, Graph
from sepset.graph.pag.marking import Marking
from sepset.graph.pag.zhang import complete
from sepset.graph.paths import ancestors, closes_cycle, connected, reachable
from sepset.graph.patterns import extension


def mag_of(dag: Graph, hidden: Collection[str]) -> Graph:
    """Visible nodes are joined if their visible ancestors do not separate them, since then
    nothing does. An end has a tail if it is an ancestor of the other (Richardson and Spirtes 2002).
    """
    mag = Graph([node for node in dag.nodes if node not in hidden], kind="pag")
    visible = set(mag.nodes)
    above = {node: ancestors(dag, [node]) & visible for node in visible}
    for x in mag.nodes:
        for y in sorted(connected(dag, x, visible) & visible):
            if x < y and y in connected(dag, x, above[x] | above[y]):
                mag.join(x, y, TAIL if x in above[y] else ARROW, TAIL if y in above[x] else ARROW)
    return mag


def d_sep(mag: Graph, x: str, y: str) -> set[str]:
    """D-SEP: the ancestors of x or y that a path of such colliders joins to x.

    It separates x from y if they are not adjacent.
    """
    above = ancestors(mag, [x, y])

    def entered(node: str) -> list[str]:
        around = (v for v in mag.neighbours(node) if v in above and mag.mark(node, v) is ARROW)
        return [v for v in around if node == x or mag.mark(v, node) is ARROW]

    colliders = reachable([x], entered)
    return colliders.union(*map(mag.parents, colliders)) - {x, y}


def pag_of(mag: Graph) -> Graph:
    """The marks that all MAGs with the same independences share."""
    state = Marking(mag.copy("pag", CIRCLE), separator=lambda x, y: d_sep(mag, x, y))
    triples = mag.unshielded_triples()
    state.mark_colliders(
        t for t in triples if mag.mark(t[0], t[1]) is mag.mark(t[2], t[1]) is ARROW
    )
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
    circles = Graph(pag.nodes, [(a, b, "---") for a, b, form in pag.edges if form == "o-o"])
    dag = Graph(pag.nodes, [edge for edge in pag.edges if edge.type == "-->"], "dag")
    taken = set(pag.nodes)
    names = (f"L{number}" for number in count(1) if f"L{number}" not in taken)
    for a, b, form in [
        *(e for e in pag.edges if e.type in ("o->", "<->")),
        *extension(circles).edges,
    ]:
        if form == "<->" or closes_cycle(dag, a, b):  # only an unsound PAG comes to a cycle
            dag.orient(cause := next(names), a)
            dag.orient(cause, b)
        else:
            dag.orient(a, b)
    return dag
