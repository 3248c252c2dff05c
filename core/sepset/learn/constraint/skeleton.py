"""The undirected graph that a search for separators works on, and what it has found."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from sepset.graph.graph import Graph, Pair, pair
from sepset.graph.meek import Triple
from sepset.independence.query import ANY_SIZE, Finding, Given, Pool, Query
from sepset.independence.source import Source

MOST_UNTESTED_EDGES = 200_000


class Separator(NamedTuple):
    given: Given
    log_p: float
    covered: tuple[Pool, ...] = ()  # as in the query that found it, for resuming that query


class Weakest(NamedTuple):
    """The test that came closest to separating a pair."""

    given: Given
    log_p: float


class Skeleton:
    """Starts with no edges, after testing every pair with nothing given."""

    def __init__(self, source: Source, max_depth: int | None = None) -> None:
        self.source = source
        self.max_depth = ANY_SIZE if max_depth is None else max_depth
        self.graph = Graph(source.nodes, kind="undirected")
        self.separators: dict[Pair, Separator] = {}  # without the many empty ones
        self.report: dict[str, Any] = {}
        source.clock.stage = "depth 0"
        self.marginals = marginals = source.screen()
        cut_off = source.clock.expired and np.isnan(marginals.log_p).sum() > MOST_UNTESTED_EDGES
        if cut_off:
            source.warnings.append("Too many pairs went untested to draw. They are left out.")
        dependent = marginals.log_p <= source.log_alpha
        unseparated = dependent if cut_off else dependent | np.isnan(marginals.log_p)
        self.unseparated: dict[Pair, Weakest] = {
            key: Weakest((), log_p) for key, log_p in marginals.where(unseparated)
        }
        """The pairs without a separator so far, each with its weakest association."""
        self.required = {ends for ends in source.knowledge.required_edges if marginals.covers(ends)}
        self.unseparated |= {
            ends: Weakest((), marginals.of(*ends)) for ends in sorted(self.required)
        }
        for ends in source.knowledge.forbidden_edges():
            self.unseparated.pop(ends, None)

    def fans(self, nodes: Iterable[str] | None = None) -> dict[str, Pool]:
        """The nodes' neighbours as they are now."""
        nodes = self.source.variables if nodes is None else nodes
        return {node: tuple(self.graph.neighbours(node)) for node in nodes}

    def separate(self, queries: list[Query], exhaustive: bool = False) -> list[Finding]:
        """Ask, and record the answers. A separated pair loses its edge, unless it is required."""
        findings = self.source.search(queries, exhaustive)
        for query, finding in zip(queries, findings, strict=True):
            key = query.x, query.y
            if finding.given is None:
                continue
            if self.source.separates(finding) and key not in self.required:
                self.separators[key] = Separator(finding.given, finding.log_p, query.covered)
                self.unseparated.pop(key, None)
                if self.graph.adjacent(*key):
                    self.graph.remove_edge(*key)
            elif key in self.unseparated and finding.log_p > self.unseparated[key].log_p:
                self.unseparated[key] = Weakest(finding.given, finding.log_p)
        return findings

    def join_unseparated(self) -> None:
        for x, y in self.unseparated:
            self.graph.join(x, y)

    def unexamined_triples(self, graph: Graph) -> set[Triple]:
        """Those that knowledge made, by adding or removing edges. No separator speaks for them."""
        if graph.pairs() == self.graph.pairs():
            return set()
        return set(graph.unshielded_triples()) - set(self.graph.unshielded_triples())

    def separator(self, x: str, y: str) -> Separator | None:
        if found := self.separators.get(pair(x, y)):
            return found
        log_p = self.marginals.of(x, y)
        separated = log_p > self.source.log_alpha and pair(x, y) not in self.unseparated
        return Separator((), log_p) if separated else None
