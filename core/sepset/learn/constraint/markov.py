"""Markov networks from independence tests. The bounded-degree method is SGS's, in `sgs.py`."""

from collections.abc import Collection, Iterable
from itertools import combinations
from math import inf, log

from sepset.graph.graph import Pair, pair
from sepset.independence.query import Query
from sepset.learn.constraint.skeleton import Separator, Skeleton, Weakest

Blankets = dict[str, set[str]]


def separate_pairwise(skeleton: Skeleton) -> None:
    """Join the pairs that are dependent given all the rest."""
    variables, rest = skeleton.source.variables, len(skeleton.source.variables) - 2
    pairs = _propose(skeleton, combinations(variables, 2))
    skeleton.source.clock.stage = "pairs"
    skeleton.separate([Query(x, y, (variables,), rest, rest) for x, y in pairs])
    skeleton.join_unseparated()


def separate_by_blankets(skeleton: Skeleton) -> Blankets:
    """Grow-shrink (Margaritis and Thrun 1999), for all nodes in step.

    Where two blankets disagree, the edge stays unless one of them separates its ends.
    """
    source = skeleton.source
    blankets: Blankets = {node: set() for node in source.variables}
    source.clock.stage = "growing blankets"
    grow(skeleton, blankets)
    source.clock.stage = "shrinking blankets"
    shrink(skeleton, blankets)
    edges = _propose(skeleton, (pair(x, y) for x in blankets for y in blankets[x]))
    for ends in edges, [(y, x) for x, y in edges]:
        skeleton.separate(
            [
                _given(skeleton, x, y, blankets[x])
                for x, y in ends
                if pair(x, y) in skeleton.unseparated
            ]
        )
    skeleton.join_unseparated()
    return blankets


def grow(skeleton: Skeleton, blankets: Blankets) -> None:
    """Each node takes in its strongest dependent, given its blanket, until there is none.

    One that drops out is not asked again before the others are through (Borboudakis and
    Tsamardinos 2019). As the strongest of many, a newcomer must pass a Bonferroni bar.
    """
    source = skeleton.source
    bar = source.log_alpha - log(max(len(blankets) - 1, 1))
    candidates = {x: _outside(blankets, x) for x in blankets}
    complete = set(blankets)  # the nodes whose candidates are all the others
    while candidates and source.clock.tick():
        for x, findings in _ask(skeleton, blankets, candidates).items():
            dependent = sorted((p, y) for y, p in findings.items() if p <= bar)
            if dependent:
                blankets[x].add(dependent[0][1])
            elif x in complete:
                del candidates[x]
                continue
            candidates[x] = [y for _, y in dependent[1:]] or _outside(blankets, x)
            (complete.discard if dependent[1:] else complete.add)(x)


def shrink(skeleton: Skeleton, blankets: Blankets) -> None:
    """Each node lets its weakest member go, while the others separate it."""
    unsettled = list(blankets)
    while unsettled and skeleton.source.clock.tick():
        members, unsettled = {x: sorted(blankets[x]) for x in unsettled}, []
        for x, findings in _ask(skeleton, blankets, members).items():
            log_p, y = max(((p, y) for y, p in findings.items()), default=(-inf, x))
            if log_p > skeleton.source.log_alpha:
                blankets[x].remove(y)
                unsettled.append(x)


def _outside(blankets: Blankets, x: str) -> list[str]:
    return [y for y in blankets if y != x and y not in blankets[x]]


def _ask(
    skeleton: Skeleton, blankets: Blankets, others: dict[str, list[str]]
) -> dict[str, dict[str, float]]:
    """The log p of each node and its others, given its blanket, where a test can be run."""
    answers: dict[str, dict[str, float]] = {x: {} for x in others}
    for x in others:
        if not blankets[x]:
            answers[x] = {y: skeleton.marginals.of(x, y) for y in others[x]}
    asked = [(x, y) for x in others if blankets[x] for y in others[x]]
    findings = skeleton.source.search([_given(skeleton, x, y, blankets[x]) for x, y in asked])
    for (x, y), found in zip(asked, findings, strict=True):
        if found.given is None:
            continue
        answers[x][y] = found.log_p
        if skeleton.source.separates(found) and pair(x, y) in skeleton.unseparated:
            skeleton.separators[pair(x, y)] = Separator(found.given, found.log_p)
    return answers


def _given(skeleton: Skeleton, x: str, y: str, blanket: Collection[str]) -> Query:
    size = len(blanket) - (y in blanket)
    return Query(*pair(x, y), (blanket,), size, min(size, skeleton.max_depth))


def _propose(skeleton: Skeleton, pairs: Iterable[Pair]) -> list[Pair]:
    """Start over from these edges: that a pair is independent given nothing does not count."""
    forbidden = skeleton.source.knowledge.forbidden_edges()
    proposed = sorted({*pairs, *skeleton.required}.difference(forbidden))
    skeleton.unseparated = dict.fromkeys(proposed, Weakest((), -inf))
    for ends in proposed:
        skeleton.separators.pop(ends, None)
    return proposed
