"""Bottom-up: grow the skeleton from no edges, strongest pair first, and then thin it out."""

import heapq
from collections import defaultdict

from sepset.graph.graph import Pair, pair
from sepset.independence.query import Pool, Query
from sepset.independence.source import Source
from sepset.learn.constraint.pc import remove_edges
from sepset.learn.constraint.skeleton import Skeleton


def separators_bottomup(source: Source, max_depth: int | None, textbook: bool = False) -> Skeleton:
    """Figure 6 (Tsamardinos, Aliferis, Statnikov and Brown 2003)."""
    source.ledger.phase = "adding"
    skeleton = Skeleton(source, max_depth)
    tested = add_edges(skeleton)
    source.ledger.phase = "removing"
    remove_edges(skeleton, tested, textbook)
    removed = len(tested) - len(skeleton.graph.pairs())
    skeleton.report |= {"edges_added": len(tested), "edges_removed": removed}
    return skeleton


def add_edges(skeleton: Skeleton) -> dict[Pair, tuple[Pool, ...]]:
    """Join the pair whose weakest association is strongest, until every other pair is separated.

    Returns, for each edge, the pools whose subsets it was tested on.
    """
    graph, clock, weakest = skeleton.graph, skeleton.source.clock, skeleton.unseparated
    fan = skeleton.fans()
    partners = defaultdict(list)
    for x, y in weakest:
        partners[x].append(y)
        partners[y].append(x)
    queue = sorted((found.log_p, key) for key, found in weakest.items())
    tested: dict[Pair, tuple[Pool, ...]] = {}
    clock.stage = "adding edges"
    while queue and not clock.expired:
        log_p, (x0, y0) = heapq.heappop(queue)
        if (x0, y0) not in weakest:
            continue
        if weakest[x0, y0].log_p > log_p:  # it has weakened since it was queued
            heapq.heappush(queue, (weakest[x0, y0].log_p, (x0, y0)))
            continue
        graph.join(x0, y0)
        tested[x0, y0] = fan[x0], fan[y0]
        grown = skeleton.fans([x0, y0])
        skeleton.separate(
            [
                Query(*key, (grown[x],), 1, skeleton.max_depth, covered=(fan[x], fan[y]))
                for x in (x0, y0)
                for y in partners[x]
                if (key := pair(x, y)) in weakest and key not in tested
            ]
        )
        fan |= grown
    return tested
