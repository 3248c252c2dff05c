"""How far a learned graph is from the true one."""

from collections.abc import Iterator
from typing import TypedDict

from sepset.graph.confounding import bows, is_confounded, with_hidden_causes
from sepset.graph.graph import ARROW, TAIL, Graph, Pair
from sepset.graph.pag.ancestral import mag_of, pag_of
from sepset.graph.paths import topological_order
from sepset.graph.patterns import extension, pattern_of


class Accuracy(TypedDict):
    """A share is None where there is nothing to take a share of."""

    precision: float | None
    recall: float | None
    f1: float | None


class Difference(TypedDict):
    """A pair whose edge is missing, extra or misoriented. An edge is [from, to, type]."""

    kind: str
    pair: list[str]
    found: list[str] | None
    truth: list[str] | None


class Distance(TypedDict):
    """The `shd` is the sum of the missing, extra and misoriented edges."""

    shd: int
    missing: int
    extra: int
    misoriented: int
    adjacencies: Accuracy
    arrowheads: Accuracy
    differences: list[Difference]


def score_against(graph: Graph, truth: Graph) -> Distance:
    """The structural Hamming distance counts the pairs whose edge differs in any way."""
    found, true = set(graph.pairs()), set(truth.pairs())
    differences = list(_differences(graph, truth))
    misoriented = sum(difference["kind"] == "misoriented" for difference in differences)
    return {
        "shd": len(found ^ true) + misoriented,
        "missing": len(true - found),
        "extra": len(found - true),
        "misoriented": misoriented,
        "adjacencies": _precision_and_recall(found, true),
        "arrowheads": _precision_and_recall(_arrowheads(graph), _arrowheads(truth)),
        "differences": differences,
    }


def _differences(graph: Graph, truth: Graph) -> Iterator[Difference]:
    found = {ends: list(graph.edge(*ends)) for ends in graph.pairs()}
    true = {ends: list(truth.edge(*ends)) for ends in truth.pairs()}
    for ends in sorted(found | true):
        if found.get(ends) != true.get(ends):
            kind = "missing" if ends not in found else "misoriented" if ends in true else "extra"
            yield {
                "kind": kind,
                "pair": list(ends),
                "found": found.get(ends),
                "truth": true.get(ends),
            }


def overlay(graph: Graph, truth: Graph) -> Graph:
    """The graph with the edges that it misses. A difference has its kind as an attribute."""
    missing = [truth.edge(*ends) for ends in sorted(set(truth.pairs()) - set(graph.pairs()))]
    kind = "undirected" if graph.kind == "undirected" else None
    both = Graph([*graph.nodes, *truth.nodes], [*graph.edges, *missing], kind)
    for difference in _differences(graph, truth):
        both.attributes(*difference["pair"])[difference["kind"]] = 1
    return both


def _arrowheads(graph: Graph) -> set[Pair]:
    return {(a, b) for a in graph.nodes for b in graph.neighbours(a) if graph.mark(a, b) is ARROW}


def _precision_and_recall(found: set[Pair], true: set[Pair]) -> Accuracy:
    right = len(found & true)
    return {
        "precision": right / len(found) if found else None,
        "recall": right / len(true) if true else None,
        "f1": 2 * right / (len(found) + len(true)) if found or true else None,
    }


def comparable(found: Graph, truth: Graph) -> tuple[Graph, Graph]:
    """Both graphs, reduced to what a learner of `found`'s kind could know."""
    if is_pag_against_dag(found, truth):
        # Beside a DAG, a graph of --> and <-> may be FCI's own PAG, which must stay as it is.
        if bows(found) or (is_confounded(found) and is_confounded(truth)):
            found = _pag_over(found.nodes, found)
        return found, _pag_over(found.nodes, truth)
    if found.kind == "undirected":
        truth = truth.copy("undirected", every_mark=TAIL)
    return _pattern_if_dag(found), _pattern_if_dag(truth)


def is_pag_against_dag(found: Graph, truth: Graph) -> bool:
    """A causal diagram with <-> stands for a DAG with hidden nodes."""
    allows_hidden = found.kind == "pag" or is_confounded(found)
    return allows_hidden and (truth.kind in ("dag", "cpdag", "pdag") or is_confounded(truth))


def _pag_over(visible: list[str], graph: Graph) -> Graph:
    dag, causes = with_hidden_causes(graph)
    topological_order(dag)
    hidden = set(graph.nodes).difference(visible).union(causes)
    return pag_of(mag_of(extension(dag), hidden))


def _pattern_if_dag(graph: Graph) -> Graph:
    if graph.kind != "dag":
        return graph
    topological_order(graph)
    return pattern_of(graph)
