"""MAGs and PAGs by brute force, from their definitions. Separation is networkx's."""

from itertools import combinations, product

import networkx as nx

import sepset
from reference import digraph, subsets


def independences(arcs, visible, selected=()):
    return {
        (x, y, z)
        for x, y in combinations(sorted(visible), 2)
        for z in subsets(set(visible) - {x, y})
        if nx.is_d_separator(arcs, x, y, {*z, *selected})
    }


def as_statements(visible, holding):
    lines = (f"I({x}, {y}" + (f" | {{{', '.join(z)}}})" if z else ")") for x, y, z in holding)
    return "\n".join([f"variables: {', '.join(visible)}", *sorted(lines)])


def inseparable(visible, holding):
    return sorted(set(combinations(sorted(visible), 2)) - {(x, y) for x, y, _ in holding})


def is_ancestral(mag):
    arcs = digraph(mag)
    entered = {b for a, b, form in mag.edges if form != "---"}
    entered |= {a for a, b, form in mag.edges if form == "<->"}
    return nx.is_directed_acyclic_graph(arcs) and not any(
        nx.has_path(arcs, a, b) or nx.has_path(arcs, b, a) if form == "<->" else {a, b} & entered
        for a, b, form in mag.edges
        if form != "-->"
    )


def implied_by(mag):
    """Through the DAG with a hidden parent for each <->, and a selected child for each ---."""
    arcs, selected = digraph(mag), []
    for a, b, form in mag.edges:
        if form == "<->":
            arcs.add_edges_from([((a, b), a), ((a, b), b)])
        elif form == "---":
            arcs.add_edges_from([(a, (a, b)), (b, (a, b))])
            selected.append((a, b))
    return independences(arcs, mag.nodes, selected)


def pag(visible, holding, selection=False):
    """A mark is a circle unless all ancestral graphs with these independences agree on it."""
    pairs = inseparable(visible, holding)
    forms = [
        [(a, b, "-->"), (b, a, "-->"), (a, b, "<->")] + [(a, b, "---")] * selection
        for a, b in pairs
    ]
    separators = {(x, y): z for x, y, z in holding}

    def has_the_colliders(mag):  # a cheap necessary condition
        return all(
            (mag.mark(x, z).value == mag.mark(y, z).value == "arrow") != (z in separators[x, y])
            for x, z, y in mag.unshielded_triples()
        )

    mags = filter(has_the_colliders, (sepset.Graph(visible, edges) for edges in product(*forms)))
    mags = [mag for mag in mags if is_ancestral(mag) and implied_by(mag) == holding]
    marks = {(a, b): {m.mark(a, b).value for m in mags} for p in pairs for a, b in (p, p[::-1])}
    return {ends: seen.pop() if len(seen) == 1 else "circle" for ends, seen in marks.items()}


def marks_of(graph):
    return {(a, b): graph.mark(a, b).value for a in graph.nodes for b in graph.neighbours(a)}
