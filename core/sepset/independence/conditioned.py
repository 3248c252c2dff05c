"""Tests of a time series, each given the past parents of both its ends (Runge 2020).

Otherwise what a variable carries over from its own past drowns a weak effect, and makes chance
dependences look certain.
"""

from collections.abc import Collection, Mapping
from itertools import islice
from math import exp, expm1, log, log1p

from sepset.independence.query import Finding, Given, Query
from sepset.independence.source import Source
from sepset.independence.walk import WalkingSource
from sepset.results.reports import SourceReport

SETS_ASKED_AHEAD = 16
"""Of each query, in one batch. Most queries have no more."""
SURELY_SMALL_LOG_P = -30


def corrected(log_p: float, tries: int) -> float:
    """The log of 1 - (1 - p)^tries (Šidák), which unlike Bonferroni's keeps the order of all p."""
    if log_p < SURELY_SMALL_LOG_P:
        return log_p + log(tries)
    return log(-expm1(tries * log1p(-exp(log_p)))) if exp(log_p) < 1 else 0.0


class Conditioned(WalkingSource):
    """`always` has, for each variable, those that every test of it is given besides its set.

    The p of a pair with one end in the past is corrected for so many `tries`.
    """

    exact = False

    def __init__(self, source: Source, always: Mapping[str, Collection[str]], tries: int) -> None:
        super().__init__(source.nodes, source.alpha)
        self.variables, self.warnings = source.variables, source.warnings
        self.ledger, self.clock, self.knowledge = source.ledger, source.clock, source.knowledge
        self._source = source
        self._always = always
        self._tries = tries
        self._past = source.knowledge.past
        self._log_ps: dict[Query, float | None] = {}

    def search(self, queries: list[Query], exhaustive: bool = False) -> list[Finding]:
        self._ask(
            [
                self._in_full(query.x, query.y, given)
                for query in queries
                if not self._are_past(query.x, query.y)
                for given in islice(query.subsets(), SETS_ASKED_AHEAD)
            ]
        )
        skipped = self.ledger.skipped  # the source has counted its own
        findings = super().search(queries, exhaustive)
        self.ledger.skipped = skipped
        return findings

    def log_p(self, x: str, y: str, given: Given) -> float | None:
        if self._are_past(x, y):
            return 0.0  # they get no edge, and have no bearing on any other
        query = self._in_full(x, y, given)
        self._ask([query])
        log_p = self._log_ps.get(query)
        if log_p is None or not (x in self._past or y in self._past):
            return log_p
        return corrected(log_p, self._tries)

    def in_full(self, x: str, y: str, given: Given) -> Given:
        return tuple(sorted({*given, *self._always[x], *self._always[y]} - {x, y}))

    def _in_full(self, x: str, y: str, given: Given) -> Query:
        return Query.single(x, y, self.in_full(x, y, given))

    def _are_past(self, x: str, y: str) -> bool:
        return x in self._past and y in self._past

    def _ask(self, queries: list[Query]) -> None:
        new = [query for query in dict.fromkeys(queries) if query not in self._log_ps]
        for query, finding in zip(new, self._source.search(new), strict=True):
            self._log_ps[query] = None if finding.given is None else finding.log_p

    def _record(self, query: Query, given: Given, log_p: float, separates: bool) -> None:
        """The source has counted and traced the test, with its whole set."""

    def describe(self) -> SourceReport:
        return self._source.describe()

    @property
    def is_bounded(self) -> bool:
        return self._source.is_bounded

    def surely_affords(self, queries: list[Query]) -> bool:
        return self._source.surely_affords(queries)

    def affords(self, queries: list[Query], exhaustive: bool = False) -> bool:
        return self.surely_affords(queries)
