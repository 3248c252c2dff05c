"""Counting edges and directions over many graphs, and the graph that most of them agree on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import cast

from sepset.base.rounding import rounded
from sepset.graph.graph import CIRCLE, MARKS_OF_TYPE, TAIL, Edge, Graph, Pair, pair
from sepset.graph.knowledge import Knowledge
from sepset.graph.paths import closes_cycle
from sepset.graph.patterns import is_pattern
from sepset.results.reports import EdgeShares


class Tally:
    """How often each pair had each form of edge."""

    def __init__(self, graphs: Sequence[Graph]) -> None:
        self._graphs = graphs
        self._forms: dict[Pair, Counter[Edge]] = defaultdict(Counter)
        for graph in graphs:
            for edge in graph.edges:
                self._forms[pair(edge.source, edge.target)][edge] += 1

    @property
    def _kind(self) -> str:
        return self._graphs[0].kind

    def shares(self, a: str, b: str) -> dict[str, float]:
        """Of the graphs with this edge, with it pointing to b alone, and to a alone."""
        forms = self._forms.get(pair(a, b), Counter())
        counts = {"frequency": forms.total()}
        if self._kind != "undirected":
            counts["forward"] = forms[Edge(a, b, "-->")] + forms[Edge(a, b, "o->")]
            counts["backward"] = forms[Edge(b, a, "-->")] + forms[Edge(b, a, "o->")]
        return {key: rounded(count / len(self._graphs), 4) for key, count in counts.items()}

    def records(self) -> list[EdgeShares]:
        return [
            cast(EdgeShares, {"from": a, "to": b, **self.shares(a, b)})
            for a, b in sorted(self._forms)
        ]

    def sentence(self, a: str, b: str) -> str:
        shares = self.shares(a, b)
        text = f"The edge is in {shares['frequency']:.0%} of {len(self._graphs)} resamples"
        if "forward" in shares and shares["frequency"]:
            text += f"; it points to {b} in {shares['forward']:.0%}"
            text += f" and to {a} in {shares['backward']:.0%}"
        return text + "."

    def consensus(self, threshold: float, knowledge: Knowledge) -> Graph:
        """Each frequent edge in its commonest form. Surer arrows go first, and make no cycle."""
        kind = self._kind if self._kind in ("undirected", "pag") else "pdag"
        graph = Graph(self._graphs[0].nodes, kind=kind)
        undecided = CIRCLE if kind == "pag" else TAIL
        for a, b, edge_type in self._surest_first(threshold, knowledge):
            forms = self._forms[pair(a, b)]
            tied = forms[Edge(a, b, edge_type)] == forms[Edge(b, a, edge_type)]
            cyclic = edge_type == "-->" and closes_cycle(graph, a, b)
            if not (tied or cyclic):
                graph.join(a, b, *MARKS_OF_TYPE[edge_type])
            elif not knowledge.objection(b, a):
                graph.join(a, b, undecided, undecided)
        if kind == "undirected":
            self._average_weights(graph)
        if kind == "pdag" and is_pattern(graph):
            graph.kind = "cpdag"
        return graph

    def annotate(self, graph: Graph) -> None:
        for a, b, _ in graph.edges:
            graph.attributes(a, b).update(self.shares(a, b))

    def _surest_first(self, threshold: float, knowledge: Knowledge) -> list[Edge]:
        """The commonest form of each frequent edge. Required arrows lead, and ties go by name."""

        def rank(edge: Edge) -> tuple[int, Edge]:
            return -self._forms[pair(edge.source, edge.target)][edge], edge

        def is_optional(edge: Edge) -> bool:
            return (edge.source, edge.target) not in knowledge.required

        commonest = [
            min(forms, key=rank)
            for forms in self._forms.values()
            if forms.total() / len(self._graphs) >= threshold
        ]
        return sorted(commonest, key=lambda edge: (is_optional(edge), rank(edge)))

    def _average_weights(self, consensus: Graph) -> None:
        for a, b in consensus.pairs():
            having = [graph.attributes(a, b) for graph in self._graphs if graph.adjacent(a, b)]
            weights = [attributes["weight"] for attributes in having if "weight" in attributes]
            if weights:
                consensus.attributes(a, b)["weight"] = rounded(fmean(weights), 5)
