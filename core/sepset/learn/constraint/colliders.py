"""Which unshielded triples x - z - y are colliders: those whose ends are separated without z."""

from collections import defaultdict
from collections.abc import Callable
from math import inf
from typing import NamedTuple

from sepset.graph.graph import Pair
from sepset.graph.meek import Triple
from sepset.independence.query import Finding, Query, Votes
from sepset.learn.constraint.skeleton import Separator, Skeleton


def _max_p(votes: Votes) -> bool | None:
    """Trust the set that makes the ends look most independent (Ramsey 2016)."""
    if votes.log_p_with == votes.log_p_without:
        return None
    return votes.log_p_without > votes.log_p_with


def _majority(votes: Votes) -> bool | None:
    """Most separators decide (Colombo and Maathuis 2014)."""
    if votes.separators_with == votes.separators_without:
        return None
    return votes.separators_without > votes.separators_with


def _conservative(votes: Votes) -> bool | None:
    """All separators must agree (Ramsey, Spirtes and Zhang 2006)."""
    return None if votes.separators_with and votes.separators_without else _majority(votes)


# Each says yes, no, or None for ambiguous. `first` has only the skeleton's separator to go by.
RULES: dict[str, Callable[[Votes], bool | None]] = {
    "max-p": _max_p,
    "majority": _majority,
    "conservative": _conservative,
    "first": _majority,
}


class Triples(NamedTuple):
    colliders: list[Triple]  # strongest first
    ambiguous: set[Triple]
    disputed: set[Triple]  # the colliders whose ends some set with z separates too


def classify_triples(skeleton: Skeleton, rule: str) -> Triples:
    strength, ambiguous, disputed = {}, set(), set()
    for triple, votes in _poll(skeleton, look_further=rule != "first").items():
        separated = votes.separators_with or votes.separators_without
        is_collider = RULES[rule](votes) if separated else None
        if is_collider:
            rival = votes.log_p_with if votes.log_p_with > -inf else 0
            strength[triple] = votes.log_p_without - rival
            if votes.separators_with:
                disputed.add(triple)
        elif is_collider is None:
            ambiguous.add(triple)
    return Triples(
        sorted(strength, key=lambda triple: (-strength[triple], triple)), ambiguous, disputed
    )


def _poll(skeleton: Skeleton, look_further: bool) -> dict[Triple, Votes]:
    """Resume each pair's search behind its separator, so that no test is asked twice."""
    middles: dict[Pair, list[str]] = defaultdict(list)
    for x, z, y in skeleton.graph.unshielded_triples():
        middles[x, y].append(z)
    source, fan = skeleton.source, skeleton.fans()
    source.ledger.phase = source.clock.stage = "orientation"
    # A forbidden edge is no independence, so its separator is still to be found.
    unknown = [ends for ends in middles if source.knowledge and not skeleton.separator(*ends)]
    skeleton.separate([Query(x, y, (fan[x], fan[y]), 1, skeleton.max_depth) for x, y in unknown])
    known = {ends: skeleton.separator(*ends) for ends in middles}
    queries = []
    for (x, y), separator in known.items():
        if separator and look_further:
            # Larger sets than these cost most of the time, and measure no better.
            largest = min(max(len(separator.given), 2), skeleton.max_depth)
            queries.append(
                Query(
                    x, y, (fan[x], fan[y]), 1, largest, separator.covered, separator.given,
                    watch=tuple(middles[x, y]),
                )
            )  # fmt: skip
    findings = source.search(queries, exhaustive=True)
    further = {(query.x, query.y): found for query, found in zip(queries, findings, strict=True)}
    return {
        (x, z, y): _tally(z, i, known[x, y], further.get((x, y)))
        for (x, y), names in middles.items()
        for i, z in enumerate(names)
    }


def _tally(z: str, index: int, separator: Separator | None, further: Finding | None) -> Votes:
    votes = further.votes[index] if further and further.votes else (0, -inf, 0, -inf)
    n_with, log_p_with, n_without, log_p_without = votes
    if separator is None:
        return Votes(*votes)
    if z in separator.given:
        return Votes(n_with + 1, max(log_p_with, separator.log_p), n_without, log_p_without)
    return Votes(n_with, log_p_with, n_without + 1, max(log_p_without, separator.log_p))
