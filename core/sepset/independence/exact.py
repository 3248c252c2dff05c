"""Sources that know their answers: a list of statements, and separation in a graph."""

from abc import abstractmethod
from collections.abc import Collection, Sequence
from functools import lru_cache
from math import inf
from typing import Any

from sepset.base.errors import InputError, require_known
from sepset.graph.graph import Graph, pair
from sepset.graph.paths import connected, topological_order
from sepset.graph.patterns import extension
from sepset.graph.statements import Statement
from sepset.independence.query import Finding, Given, Query, Votes
from sepset.independence.source import Source


class ExactSource(Source):
    exact = True

    @abstractmethod
    def holds(self, x: str, y: str, given: Given) -> bool: ...

    def search(self, queries: list[Query], exhaustive: bool = False) -> list[Finding]:
        return [self._answer(query, exhaustive, i, len(queries)) for i, query in enumerate(queries)]

    def _answer(self, query: Query, exhaustive: bool, done: int, total: int) -> Finding:
        first, separators = None, []
        for given in query.subsets():
            if not self.clock.tick(done, total):
                break
            first = given if first is None else first
            holds = self.holds(query.x, query.y, given)
            self.ledger.count([(len(given), 1)])
            self.ledger.trace(query.x, query.y, given, holds)
            if holds:
                separators.append(given)
                if not exhaustive:
                    break
        votes = tuple(_votes(name, separators) for name in query.watch)
        if separators:
            return Finding(separators[0], 0.0, votes=votes)
        return Finding(first, votes=votes)


def _votes(name: str, separators: list[Given]) -> Votes:
    inside = sum(name in given for given in separators)
    outside = len(separators) - inside
    return Votes(inside, 0.0 if inside else -inf, outside, 0.0 if outside else -inf)


class Statements(ExactSource):
    """What is listed holds, and nothing else. A statement on sets covers each pair across them."""

    def __init__(self, variables: Sequence[str], statements: Sequence[Statement]) -> None:
        super().__init__(variables)
        self.statements = statements
        self._pairwise = {(pair(x, y), s.given) for s in statements for x in s.x for y in s.y}

    def holds(self, x: str, y: str, given: Given) -> bool:
        return (pair(x, y), given) in self._pairwise

    def describe(self) -> dict[str, Any]:
        return {"source": "statements"}


class Oracle(ExactSource):
    """Separation in a DAG or an undirected graph. A pattern answers through a representative."""

    def __init__(self, graph: Graph, hidden: Collection[str] = ()) -> None:
        require_known(hidden, graph.nodes, "--hide")
        super().__init__([node for node in graph.nodes if node not in hidden])
        self.left_out = list(hidden)
        if not self.nodes:
            raise InputError("The oracle has no visible node. Add nodes, or --hide fewer.")
        if graph.kind == "pag":
            raise InputError("A PAG is no oracle. Give a DAG, and --hide its hidden nodes.")
        topological_order(graph)
        self.graph = extension(graph) if graph.kind in ("cpdag", "pdag") else graph
        self._connected = lru_cache(4096)(lambda x, given: connected(self.graph, x, given))

    def holds(self, x: str, y: str, given: Given) -> bool:
        return y not in self._connected(x, given)

    def describe(self) -> dict[str, Any]:
        return {"source": "oracle"}
