"""A partial ancestral graph while its circles are being decided.

An arrowhead at b on an edge from a says that b is no ancestor of a, and a tail says that it is.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from sepset.graph.graph import ARROW, CIRCLE, TAIL, Mark, Pair, pair
from sepset.graph.knowledge import Knowledge
from sepset.graph.meek import Orientation, Triple
from sepset.graph.paths import ancestors, descendants


@dataclass(kw_only=True)
class Marking(Orientation):
    """Only circles change, and never so that the marks contradict each other or the knowledge."""

    separator: Callable[[str, str], Iterable[str] | None]
    knowledge: Knowledge = field(default_factory=Knowledge)
    mark_reasons: dict[Pair, str] = field(default_factory=dict)  # [a, b]: of the mark at b

    def circles(self) -> list[Pair]:
        """Each a *-o b."""
        ends = (way for a, b in self.graph.pairs() for way in ((a, b), (b, a)))
        return [(a, b) for a, b in ends if self.graph.mark(a, b) is CIRCLE]

    def pointing_at(self, node: str) -> list[str]:
        """Each a *-> node."""
        return [a for a in self.graph.neighbours(node) if self.graph.mark(a, node) is ARROW]

    def decide(self, a: str, b: str, at_a: Mark | None, at_b: Mark, reason: str) -> bool:
        """Set the mark at b, and any at a, unless something speaks against them."""
        graph = self.graph
        if self.objection(a, b, at_a, at_b):
            return False
        for (start, end), mark in ((b, a), at_a), ((a, b), at_b):
            if mark and graph.mark(start, end) is CIRCLE:
                graph.set_mark(start, end, mark)
                self.mark_reasons[start, end] = reason
        return True

    def objection(self, a: str, b: str, at_a: Mark | None, at_b: Mark) -> str | None:
        graph, at_a = self.graph, at_a or self.graph.mark(b, a)
        for u, v, at_u, at_v in (a, b, at_a, at_b), (b, a, at_b, at_a):
            if graph.mark(u, v) not in (CIRCLE, at_v):
                return f"the mark at {v} follows from {self.mark_reasons[u, v]}"
            if at_v is not ARROW:
                continue
            if u in descendants(graph, [v]):
                return f"{v} is an ancestor of {u}"
            if at_u is TAIL and (why := self.knowledge.objection(u, v) or self._denied(u, v)):
                return why
        return None

    def _denied(self, a: str, b: str) -> str | None:
        """a -> b makes a's ancestors those of b's descendants, which an arrowhead may deny."""
        below = descendants(self.graph, [b])
        for earlier in sorted(ancestors(self.graph, [a])):
            if later := below.intersection(self.pointing_at(earlier)):
                return f"{earlier} is no ancestor of {min(later)}"
        return None

    def mark_colliders(self, colliders: Iterable[Triple]) -> None:
        for x, z, y in colliders:
            if why := self.objection(x, z, None, ARROW) or self.objection(y, z, None, ARROW):
                self.conflicts.append({"collider": [x, z, y], "dropped_because": why})
                self.ambiguous.add((x, z, y))
                continue
            self.ambiguous.discard((x, z, y))
            for end in x, y:
                self.decide(end, z, None, ARROW, f"the collider {x} *-> {z} <-* {y}")

    def why_directed(self, a: str, b: str) -> Iterator[str]:
        for start, end in ((b, a), (a, b)) if self.graph.adjacent(a, b) else ():
            if reason := self.mark_reasons.get((start, end)):
                mark = "arrowhead" if self.graph.mark(start, end) is ARROW else "tail"
                yield f"The {mark} at {end} follows from {reason}."
            else:
                yield f"No collider, rule or knowledge decides the mark at {end}."
        yield from self.gave_way(pair(a, b))
