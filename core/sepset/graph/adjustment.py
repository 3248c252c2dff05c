"""What to adjust for, so that the rows show the total effect of x on y.

A set is valid if it blocks every path between the two that is not causal, and holds no descendant
of a node on a causal one. Where the first edge of every path that may be causal is known to leave
x, all DAGs of a class have the same valid sets (Perković, Textor, Kalisch and Maathuis 2018).
"""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sepset.base.errors import InputError, listed
from sepset.graph.confounding import bows, is_confounded, with_hidden_causes
from sepset.graph.graph import ARROW, Graph
from sepset.graph.knowledge import Arrow
from sepset.graph.meek import Orientation, affected_by, saturate
from sepset.graph.pag.ancestral import dag_of
from sepset.graph.paths import ancestors, connected, descendants, reachable, topological_order
from sepset.graph.patterns import extension

MOST_CASES = 1024
"""Of ways to direct the edges at x."""


class Adjustment(NamedTuple):
    """The answer, for the graphs of a class that have the `arrows`."""

    adjust: tuple[str, ...] | None  # None if no set will do
    reason: str
    is_cause: bool = True  # if not, the effect is 0
    arrows: tuple[Arrow, ...] = ()


def adjustments(graph: Graph, x: str, y: str, hidden: Collection[str]) -> list[Adjustment]:
    """Each different answer that the graph allows. The `hidden` nodes cannot be adjusted for."""
    topological_order(graph)
    if graph.kind == "undirected" and graph.pairs():
        raise InputError("An undirected graph says nothing of causes. Give a DAG, pattern or PAG.")
    if graph.kind == "pag" and not _is_diagram(graph):
        return [_in_pag(graph, x, y, hidden)]
    graph, causes = with_hidden_causes(graph)
    answers: dict[object, Adjustment] = {}
    state = Orientation(graph.copy())
    saturate(state)
    for number, (pattern, arrows) in enumerate(_cases(state, x, y, ())):
        if number == MOST_CASES:
            raise InputError(
                f"The edges at {x!r} can be directed in over {MOST_CASES:,} ways. Learn the graph "
                "with --tiers or --require, to direct some."
            )
        answer = _in_dag(extension(pattern), x, y, {*hidden, *causes})
        answers.setdefault((answer.adjust, answer.is_cause), answer._replace(arrows=arrows))
    return list(answers.values())


def _is_diagram(graph: Graph) -> bool:
    """Its --> promises that there is no hidden common cause, which that of a PAG does not."""
    return bool(bows(graph)) or (is_confounded(graph) and not graph.declares("pag"))


def _cases(
    state: Orientation, x: str, y: str, arrows: tuple[Arrow, ...]
) -> Iterator[tuple[Graph, tuple[Arrow, ...]]]:
    """Direct each edge at x that may start a causal path, both ways (Guo and Perković 2021)."""
    graph = state.graph
    open_ends = sorted(_may_lead_to(graph, x, y).intersection(graph.undirected_neighbours(x)))
    if not open_ends:
        yield graph, arrows
        return
    other = y if y in open_ends else open_ends[0]
    for a, b in (x, other), (other, x):
        if not state.obstacle(a, b):
            case = Orientation(graph.copy())
            case.orient(a, b, "this case")
            saturate(case, affected_by(case.graph, a, b))
            yield from _cases(case, x, y, (*arrows, (a, b)))


def _may_lead_to(graph: Graph, x: str, y: str) -> set[str]:
    """The nodes with a path to y that avoids x and has no arrowhead pointing back."""

    def step_back(node: str) -> Iterator[str]:
        return (v for v in graph.neighbours(node) if v != x and graph.mark(node, v) is not ARROW)

    return reachable([y], step_back)


def _in_dag(dag: Graph, x: str, y: str, hidden: Collection[str]) -> Adjustment:
    """The parents of the causal nodes give the least variance (Henckel et al. 2022)."""
    causal = (descendants(dag, [x]) & ancestors(dag, [y])) - {x}
    if not causal:
        return Adjustment((), f"No directed path leads from {x} to {y}.", is_cause=False)
    forbidden = descendants(dag, causal) | {x}
    optimal = {parent for node in causal for parent in dag.parents(node)} - forbidden
    if optimal.isdisjoint(hidden):
        return Adjustment(tuple(sorted(optimal)), _blocks(optimal, x, y))

    back_doors = dag.copy()
    for node in causal.intersection(dag.children(x)):
        back_doors.remove_edge(x, node)
    # If any set is valid, this one is (van der Zander, Liśkiewicz and Textor 2014).
    adjust = ancestors(dag, [x, y]) - forbidden - set(hidden)
    if y in connected(back_doors, x, adjust):
        lacking = listed(sorted(optimal.intersection(hidden)))
        return Adjustment(
            None,
            f"No observed variables block every back-door path from {x} to {y}. "
            f"It would take the hidden {lacking}.",
        )
    for node in sorted(adjust):  # what says no more about y only adds variance
        if node not in connected(dag, y, adjust - {node} | {x}):
            adjust.remove(node)
    return Adjustment(tuple(sorted(adjust)), _blocks(adjust, x, y))


def _blocks(adjust: set[str], x: str, y: str) -> str:
    if not adjust:
        return f"No back-door path from {x} to {y} is open."
    return f"The set blocks every back-door path from {x} to {y}, and no causal one."


def _in_pag(pag: Graph, x: str, y: str, hidden: Collection[str]) -> Adjustment:
    dag = dag_of(pag)
    for first in sorted(_may_lead_to(pag, x, y).intersection(pag.neighbours(x))):
        if pag.mark(first, x) is not ARROW and not _is_visible(pag, x, first):
            a, b, edge_type = pag.edge(x, first)
            return Adjustment(
                None,
                f"A causal path may start with {a} {edge_type} {b}, and the graph does not rule "
                "out a hidden common cause of those two.",
            )
    return _in_dag(dag, x, y, {*hidden, *set(dag.nodes).difference(pag.nodes)})


def _is_visible(pag: Graph, a: str, b: str) -> bool:
    """Whether a --> b surely has no hidden common cause beside it (Zhang 2008).

    That takes a node apart from b, with an arrow into a or into a chain of <-> among b's parents.
    """
    if not pag.is_directed(a, b):
        return False

    def into(node: str) -> list[str]:
        return [v for v in pag.neighbours(node) if pag.mark(v, node) is ARROW]

    def along_chain(node: str) -> list[str]:
        return [v for v in into(node) if pag.mark(node, v) is ARROW and pag.is_directed(v, b)]

    chain = reachable([a], along_chain)
    return any(v != b and not pag.adjacent(v, b) for node in chain for v in into(node))
