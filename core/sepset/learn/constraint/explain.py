"""Why a pair has an edge or has none, from what the search for separators recorded."""

import math
from collections.abc import Iterator

from sepset.base.rounding import rounded
from sepset.graph.graph import Graph, Pair
from sepset.graph.statements import Statement
from sepset.independence.query import Given
from sepset.independence.source import Source
from sepset.learn.constraint.skeleton import Skeleton


def add_p_values(graph: Graph, skeleton: Skeleton) -> None:
    """Give each edge the largest p-value among its tests."""
    for ends, weakest in () if skeleton.source.exact else skeleton.unseparated.items():
        if graph.adjacent(*ends) and math.isfinite(weakest.log_p):
            graph.attributes(*ends)["p"] = rounded(math.exp(weakest.log_p))


def why_adjacent(skeleton: Skeleton, ends: Pair) -> Iterator[str]:
    source = skeleton.source
    if constant := [name for name in ends if name not in source.variables]:
        yield f"{constant[0]} is constant, so it depends on nothing."
        return
    if source.knowledge.forbids_edge(*ends):
        reasons = (source.knowledge.objection(*way) for way in (ends, ends[::-1]))
        yield "The knowledge rules it out: {}, and {}.".format(*reasons)
    if separator := skeleton.separator(*ends):
        yield f"They are separated: {_test(source, ends, separator.given, separator.log_p)}."
    elif weakest := skeleton.unseparated.get(ends):
        if weakest.log_p > source.log_alpha:
            yield f"They would be separated: {_test(source, ends, *weakest)}."
        elif source.exact:
            yield "No set that was tried separates them."
        elif math.isfinite(weakest.log_p):
            yield f"No test separates them. The closest: {_test(source, ends, *weakest)}."
        else:
            yield "No test of them could be run, and that is no evidence of independence."


def _test(source: Source, ends: Pair, given: Given, log_p: float) -> str:
    statement = Statement(ends[:1], ends[1:], given)
    if source.exact:
        return f"{statement} holds"
    p = f"= {math.exp(log_p):.3g}" if log_p > -690 else "< 1e-300"
    return f"{statement} has p {p}, against alpha {math.exp(source.log_alpha):.3g}"
