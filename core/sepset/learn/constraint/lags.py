"""The first stage of learning from a time series: each variable's parents in the past."""

from sepset.base.names import lagged_name
from sepset.independence.conditioned import Conditioned, corrected
from sepset.independence.query import Query
from sepset.independence.source import Source

TRIES_PER_LAG = 4
"""Of the many columns of the past, some pass a test by chance. So their p is corrected as if for
this many tries a lag. A full correction would lose more weak effects than it spares false ones."""


def given_the_past(source: Source) -> Source:
    """The same source, but with each test given the past parents of its two ends."""
    past = source.knowledge.past
    tries = TRIES_PER_LAG * max(lag for _, lag in past.values())
    source.clock.stage = "the past"
    always = _past_parents(source, tries)
    for node in past.keys() & source.variables:
        name, lag = past[node]
        parents = (past[parent] for parent in always.get(name, ()))
        shifted = {lagged_name(parent, lag + further) for parent, further in parents}
        always[node] = shifted.intersection(source.variables)
    return Conditioned(source, always, tries)


def _past_parents(source: Source, tries: int) -> dict[str, set[str]]:
    """Grow and shrink among the past. The result also holds those of a node's present ancestors."""
    past = [name for name in source.variables if name in source.knowledge.past]
    parents: dict[str, set[str]] = {name: set() for name in source.variables if name not in past}

    def log_ps(node: str, others: list[str]) -> list[tuple[float, str]]:
        queries = [Query.single(other, node, parents[node] - {other}) for other in others]
        findings = zip(source.search(queries), others, strict=True)
        return [(corrected(f.log_p, tries), other) for f, other in findings if f.given is not None]

    for node, own in parents.items():
        while outside := log_ps(node, [name for name in past if name not in own]):
            log_p, strongest = min(outside)
            if log_p > source.log_alpha:
                break
            own.add(strongest)
        while inside := log_ps(node, sorted(own)):
            log_p, weakest = max(inside)
            if log_p <= source.log_alpha:
                break
            own.remove(weakest)
    return parents
