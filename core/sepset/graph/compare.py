"""How far a learned graph is from the true one."""

from typing import TypedDict

from sepset.graph.graph import ARROW, Graph, Pair


class Accuracy(TypedDict):
    """A share is None where there is nothing to take a share of."""

    precision: float | None
    recall: float | None
    f1: float | None


class Distance(TypedDict):
    """The `shd` is the sum of the missing, extra and misoriented edges."""

    shd: int
    missing: int
    extra: int
    misoriented: int
    adjacencies: Accuracy
    arrowheads: Accuracy


def score_against(graph: Graph, truth: Graph) -> Distance:
    """The structural Hamming distance counts the pairs whose edge differs in any way."""
    found, true = set(graph.pairs()), set(truth.pairs())
    misoriented = sum(
        graph.mark(a, b) is not truth.mark(a, b) or graph.mark(b, a) is not truth.mark(b, a)
        for a, b in found & true
    )
    return {
        "shd": len(found ^ true) + misoriented,
        "missing": len(true - found),
        "extra": len(found - true),
        "misoriented": misoriented,
        "adjacencies": _precision_and_recall(found, true),
        "arrowheads": _precision_and_recall(_arrowheads(graph), _arrowheads(truth)),
    }


def _arrowheads(graph: Graph) -> set[Pair]:
    return {(a, b) for a in graph.nodes for b in graph.neighbours(a) if graph.mark(a, b) is ARROW}


def _precision_and_recall(found: set[Pair], true: set[Pair]) -> Accuracy:
    right = len(found & true)
    return {
        "precision": right / len(found) if found else None,
        "recall": right / len(true) if true else None,
        "f1": 2 * right / (len(found) + len(true)) if found or true else None,
    }
