"""FCI (Spirtes, Glymour and Scheines 2000): the structure when common causes may be hidden.

Two nodes can then need a separator that is not among the neighbours of either.
"""

from collections import Counter
from itertools import accumulate
from math import comb

from sepset.graph.graph import ARROW, CIRCLE, TAIL
from sepset.graph.meek import Triple
from sepset.graph.pag.marking import Marking
from sepset.graph.pag.zhang import complete
from sepset.graph.paths import blocks
from sepset.independence.query import ANY_SIZE, Query
from sepset.learn.constraint.colliders import Triples
from sepset.learn.constraint.skeleton import Skeleton

MOST_SETS = 5_000
"""For one edge, on data and without --max-depth. Larger sets than fit are left out."""


def remove_by_possible_d_sep(skeleton: Skeleton, triples: Triples, longest: int | None) -> bool:
    """Returns whether an edge went. Either end's D-SEP separates a pair, so one end is enough."""
    source, fan = skeleton.source, skeleton.fans()
    source.ledger.phase, source.clock.stage = "possible_dsep", "Possible-D-SEP"
    colliders = {*triples.colliders, *triples.ambiguous}
    counts = Counter(edges_searched=0, edges_removed=0, path_bound_hit=0, size_bound_hit=0)
    queries = []
    for (x, y), block in blocks(skeleton.graph).items():
        if not source.clock.tick():
            break
        ends = [possible_d_sep(skeleton, colliders, block, *way) for way in ((x, y), (y, x))]
        if (x, y) in skeleton.required or any(max(end.values(), default=0) < 2 for end in ends):
            continue  # PC has tried every subset already
        distances = min(ends, key=len)
        pool = [node for node, steps in distances.items() if steps <= (longest or ANY_SIZE)]
        largest = _largest_set(skeleton, len(pool))
        counts["path_bound_hit"] += len(pool) < len(distances)
        counts["size_bound_hit"] += largest < len(pool)
        queries.append(Query(x, y, (pool,), 1, largest, covered=(fan[x], fan[y])))
    skeleton.separate(queries)
    counts["edges_searched"] = len(queries)
    counts["edges_removed"] = sum(not skeleton.graph.adjacent(q.x, q.y) for q in queries)
    skeleton.report["possible_dsep"] = dict(counts)
    return counts["edges_removed"] > 0


def possible_d_sep(
    skeleton: Skeleton, colliders: set[Triple], block: set[str], x: str, y: str
) -> dict[str, int]:
    """The nodes that may be in D-SEP(x, y), with their distances from x.

    A path to one may have only colliders, or triangles, which could hide one. Its nodes are
    ancestors of x or y, and so depend on one of them. And only a node that lies on some path
    between x and y, in the edge's `block`, can help to separate them.
    """
    graph, log_p, log_alpha = skeleton.graph, skeleton.marginals.of, skeleton.source.log_alpha

    def may_help(v: str) -> bool:
        return v in block and v not in (x, y) and not min(log_p(v, x), log_p(v, y)) > log_alpha

    def may_collide(u: str, v: str, w: str) -> bool:
        return graph.adjacent(u, w) or (min(u, w), v, max(u, w)) in colliders

    distances: dict[str, int] = {}
    steps = {(x, v) for v in graph.neighbours(x) if may_help(v)}
    seen, length = set(steps), 1
    while steps:
        distances = {v: length for _, v in steps} | distances
        onward = {(v, w) for u, v in steps for w in graph.neighbours(v) if may_collide(u, v, w)}
        steps = {(v, w) for v, w in onward - seen if may_help(w)}
        seen, length = seen | onward, length + 1
    return distances


def _largest_set(skeleton: Skeleton, pool: int) -> int:
    if skeleton.source.exact or skeleton.max_depth != ANY_SIZE:
        return skeleton.max_depth
    totals = accumulate(comb(pool, size) for size in range(1, pool + 1))
    return next((max(fitting, 1) for fitting, n in enumerate(totals) if n > MOST_SETS), pool)


def with_circles(skeleton: Skeleton) -> Marking:
    """A circle at every end that the knowledge does not decide."""

    def separator(x: str, y: str) -> tuple[str, ...] | None:
        return found.given if (found := skeleton.separator(x, y)) else None

    graph, knowledge = skeleton.graph.copy("pag", CIRCLE), skeleton.source.knowledge
    state = Marking(graph, separator=separator, knowledge=knowledge)
    for a, b in sorted(knowledge.required_edges):
        graph.join(a, b, CIRCLE, CIRCLE)
    state.ambiguous = skeleton.unexamined_triples(graph)
    for a, b in [*sorted(knowledge.required), *state.circles()]:
        if reason := knowledge.objection(b, a):
            at_a = TAIL if (a, b) in knowledge.required else None
            state.decide(a, b, at_a, ARROW, f"the knowledge that {reason}")
    return state


def mark_edges(state: Marking, triples: Triples, selection_bias: bool) -> None:
    """The colliders, and all that follows from them.

    One false collider would pass for a hidden cause. So those on which the tests disagree come
    last, and may not make a <->.
    """
    state.ambiguous |= triples.ambiguous | triples.disputed
    state.mark_colliders(t for t in triples.colliders if t not in triples.disputed)
    complete(state, selection_bias)
    if triples.disputed:
        disputed = (t for t in triples.colliders if t in triples.disputed)
        state.mark_colliders(
            (x, z, y) for x, z, y in disputed if not {x, y} & set(_entered_from(state, z))
        )
        complete(state, selection_bias)


def _entered_from(state: Marking, z: str) -> list[str]:
    """Each z o-> v and z --> v."""
    graph = state.graph
    return [v for v in graph.neighbours(z) if graph.mark(z, v) is ARROW is not graph.mark(v, z)]
