"""Counting edges and directions over many graphs, and the graph that most of them agree on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from sepset.base.rounding import rounded
from sepset.graph.graph import CIRCLE, MARKS_OF_TYPE, TAIL, Edge, Graph, Pair, pair
from sepset.graph.knowledge import Knowledge
from sepset.graph.paths import closes_cycle
from sepset.graph.patterns import is_pattern


class Tally:
    def __init__(self, graphs: Sequence[Graph]) -> None:
        self._graphs = graphs
        self._seen: dict[Pair, Counter[Edge]] = defaultdict(Counter)
        for graph in graphs:
            for edge in graph.edges:
                self._seen[pair(edge.source, edge.target)][edge] += 1

    def shares(self, a: str, b: str) -> dict[str, float]:
        """Of the graphs with this edge, with it pointing to b alone, and to a alone."""
        seen = self._seen.get(pair(a, b), Counter())
        counts = {"frequency": seen.total()}
        if self._graphs[0].kind != "undirected":
            for key, ends in ("forward", (a, b)), ("backward", (b, a)):
                counts[key] = seen[Edge(*ends, "-->")] + seen[Edge(*ends, "o->")]
        return {key: rounded(count / len(self._graphs), 4) for key, count in counts.items()}

    def records(self) -> list[dict[str, Any]]:
        return [{"from": a, "to": b, **self.shares(a, b)} for a, b in sorted(self._seen)]

    def sentence(self, a: str, b: str) -> str:
        shares = self.shares(a, b)
        text = f"The edge is in {shares['frequency']:.0%} of {len(self._graphs)} resamples"
        if "forward" in shares and shares["frequency"]:
            text += f"; it points to {b} in {shares['forward']:.0%}"
            text += f" and to {a} in {shares['backward']:.0%}"
        return text + "."

    def consensus(self, threshold: float, knowledge: Knowledge) -> Graph:
        """Each frequent edge in its commonest form. Surer arrows go first, and make no cycle."""
        kind = self._graphs[0].kind
        graph = Graph(self._graphs[0].nodes, kind=kind if kind in ("undirected", "pag") else "pdag")
        frequent = [s for s in self._seen.values() if s.total() / len(self._graphs) >= threshold]
        choices = [min((-count, edge) for edge, count in seen.items()) for seen in frequent]
        for _, (a, b, form) in sorted(
            choices, key=lambda c: (c[1][:2] not in knowledge.required, c)
        ):
            seen = self._seen[pair(a, b)]
            tied = seen[Edge(a, b, form)] == seen[Edge(b, a, form)]
            cyclic = form == "-->" and closes_cycle(graph, a, b)
            if not (tied or cyclic):
                graph.join(a, b, *MARKS_OF_TYPE[form])
            elif not knowledge.objection(b, a):
                graph.join(a, b, *[CIRCLE if kind == "pag" else TAIL] * 2)
        for a, b in graph.pairs() if kind == "undirected" else ():
            found = [g.attributes(a, b).get("weight") for g in self._graphs if g.adjacent(a, b)]
            if weights := [weight for weight in found if weight is not None]:
                graph.attributes(a, b)["weight"] = rounded(fmean(weights), 5)
        if graph.kind == "pdag" and is_pattern(graph):
            graph.kind = "cpdag"
        return graph

    def annotate(self, graph: Graph) -> None:
        for a, b, _ in graph.edges:
            graph.attributes(a, b).update(self.shares(a, b))
