"""PC: look for each pair's separator among the neighbours of its ends."""

from collections.abc import Mapping
from itertools import count

from sepset.graph.graph import Pair
from sepset.independence.query import Pool, Query
from sepset.independence.source import Source
from sepset.learn.constraint.skeleton import Skeleton


def separators_interlaced(
    source: Source, max_depth: int | None, textbook: bool = False
) -> Skeleton:
    """Figure 4: start from all the pairs that are dependent, and thin them out."""
    skeleton = Skeleton(source, max_depth)
    skeleton.join_unseparated()
    remove_edges(skeleton, {}, textbook)
    return skeleton


def remove_edges(
    skeleton: Skeleton, covered: Mapping[Pair, tuple[Pool, ...]], textbook: bool = False
) -> None:
    """Figure 4's separators-remove-edges, without the subsets of an edge's `covered` pools.

    The neighbours are frozen within a depth, so the order of the edges does not matter (Colombo
    and Maathuis 2014). The `textbook` updates them after every edge.
    """
    graph, clock = skeleton.graph, skeleton.source.clock
    edges = graph.pairs()
    for depth in count(1):
        busy = {node for node in graph.nodes if len(graph.neighbours(node)) > depth}
        edges = [(x, y) for x, y in edges if x in busy or y in busy]
        if not edges or depth > skeleton.max_depth or not clock.tick():
            return
        clock.stage = f"depth {depth}"
        findings = []
        for batch in ([edge] for edge in edges) if textbook else [edges]:
            fan = skeleton.fans(batch[0] if textbook else None)
            findings += skeleton.separate(
                [
                    Query(x, y, (fan[x], fan[y]), depth, depth, covered.get((x, y), ()))
                    for x, y in batch
                ]
            )
        # If no set of this size had enough rows for a test, no larger one has.
        edges = [
            edge
            for edge, finding in zip(edges, findings, strict=True)
            if edge in skeleton.unseparated and not (finding.given is None and finding.skipped)
        ]
