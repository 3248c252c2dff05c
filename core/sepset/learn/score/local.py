"""Decomposable scores: a DAG's is the sum over its families, each a node with its parents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import e, log, pi
from typing import NamedTuple

import numpy as np

from sepset.base import _kernels
from sepset.base.arrays import Vector
from sepset.base.bitsets import Bits, as_flags, members, only
from sepset.base.clock import Clock
from sepset.base.errors import InputError, listed
from sepset.base.rounding import rounded
from sepset.data.encode import as_bitsets, as_correlations, as_numbers
from sepset.data.table import Column, Table
from sepset.learn.score.registry import SCORES, Priors
from sepset.results.reports import ScoreReport

NEGLIGIBLE = 1e-4
"""Scores that differ by less are equal but for rounding."""
NEGLIGIBLE_PER_ROW = 2e-14
"""Rounding grows with the scores, and past some billions of rows this is the larger bound."""
RANKING_DECIMALS = 6
"""Scores are rounded before they are ranked, so that a tie goes by name and not by rounding."""
SCORES_IN_A_BATCH = 2**20
"""Bounds the memory of one screening, to 8 MB of scores."""
USUAL_ESS = 1.0
WORK_PER_SCORE = 16
"""In the units of `Budget`."""


@dataclass(frozen=True)
class Scoring:
    """The choice of a score. None leaves a choice to the learner or the score."""

    name: str | None = None
    """A key of `SCORES`."""
    ess: float | None = None
    """The equivalent sample size: how many imaginary rows the prior is worth."""
    edge_penalty: float | None = None
    """What each edge costs, in log odds."""

    def or_named(self, name: str) -> "Scoring":
        """The same choice, with this name if it has none."""
        return replace(self, name=self.name or name)


class Question(NamedTuple):
    """Which of `among` would do most for the node, as one more parent?"""

    node: int
    parents: Bits
    among: Bits


class LocalScore:
    """The cached scores of families. Nodes are the table's varying columns, by index."""

    def __init__(self, table: Table, scoring: Scoring, clock: Clock, threads: int = 1) -> None:
        self.columns = table.varying()
        self.table = table
        self.names = [column.name for column in self.columns]
        self.size = len(self.columns)
        self.clock = clock
        self.evaluations = 0
        self._name = scoring.name or "auto"
        self._definition = SCORES[self._name]
        self._ess = scoring.ess or USUAL_ESS
        self._edge_penalty = self._chosen_edge_penalty(scoring)
        self._cache: list[dict[Bits, float]] = [{} for _ in self.columns]

        continuous = [column.name for column in self.columns if not column.levels]
        if continuous and self._definition.categorical_only:
            raise InputError(
                f"--score {self._name} is for categorical columns, but these are continuous: "
                f"{listed(continuous)}. Use --score auto or bic, or name them in --categorical."
            )
        has_ordinal = any(column.ordered for column in self.columns)
        latent = has_ordinal and not self._definition.categorical_only
        self._encoded = as_numbers(self.columns, table) if latent else self.columns
        self._kernel = _kernels.Scorer(
            as_bitsets(self._encoded, table, threads),
            as_correlations(self.columns if continuous or latent else [], table, latent=latent),
            self._priors(),
            self._definition.uses_ess,
            threads,
        )
        # The score of a family with too many parents for its rows: finite, but below any real one.
        self.impossible = self._kernel.impossible
        self.negligible = max(NEGLIGIBLE, NEGLIGIBLE_PER_ROW * table.sample_size)

    def _chosen_edge_penalty(self, scoring: Scoring) -> float:
        if scoring.edge_penalty is not None:
            return scoring.edge_penalty
        if self._definition.penalises_edges:
            # Prior odds that give each node about one parent, however many it can choose from.
            return log(max(self.size - 1, 1))
        return 0.0

    def _priors(self) -> list[Priors]:
        """Each column's Dirichlet priors. With no list at all, the kernel computes BIC."""
        priors = self._definition.priors
        if priors is None:
            return []
        return [
            priors(np.bincount(column.values, self.table.weights), self._ess)
            if column.levels
            else []
            for column in self._encoded
        ]

    def on(self, table: Table) -> "LocalScore":
        """The same score, with the same price of an edge, on another table."""
        return LocalScore(table, Scoring(self._name, self._ess, self._edge_penalty), self.clock)

    def nodes_named(self, names: list[str]) -> list[int]:
        """The nodes with these names. A constant column is no node, and is passed over."""
        node = {name: v for v, name in enumerate(self.names)}
        return [node[name] for name in names if name in node]

    def of(self, node: int, parents: Bits) -> float:
        """The family's score, less the penalty for its edges."""
        cache = self._cache[node]
        if parents not in cache:
            penalty = self._edge_penalty * parents.bit_count()
            cache[parents] = self._kernel.score(node, members(parents)) - penalty
            self._count(1)
        return cache[parents]

    def _count(self, evaluations: int) -> None:
        self.evaluations += evaluations
        self.clock.budget.spend_on_models(WORK_PER_SCORE * evaluations)

    def may_go_on(self, done: int = 0, total: int = 0) -> bool:
        """Show progress, and return whether both time and work are left."""
        unfinished = "the graph is the best so far, and a better one may exist"
        return self.clock.tick(done, total) and self.clock.budget.allows_more(unfinished)

    def total(self, parents: Sequence[Bits]) -> float:
        """The score of the DAG in which each node has these parents."""
        return sum(self.of(node, own) for node, own in enumerate(parents))

    def forget(self, node: int) -> None:
        """Free the cached scores of a node whose parents are final."""
        self._cache[node].clear()

    def extensions(self, node: int, parents: Bits, among: list[int]) -> list[tuple[float, Bits]]:
        """The score with each one of `among` added, and the set of that one. Best first."""
        cache = self._cache[node]
        penalty = self._edge_penalty * (parents.bit_count() + 1)
        additions = {v: only(v) for v in among}
        unscored = [v for v in among if parents | additions[v] not in cache]
        scores = self._kernel.extend(node, members(parents), unscored)
        for v, score in zip(unscored, scores, strict=True):
            cache[parents | additions[v]] = score - penalty
        self._count(len(unscored))
        scored = [(cache[parents | addition], addition) for addition in additions.values()]
        return sorted(scored, reverse=True)

    def best_additions(
        self, questions: Sequence[Question], most: int, least_gain: float
    ) -> Iterator[list[int]]:
        """For each question, the `most` best answers that gain over `least_gain`, best first.

        These scores are not kept: so many would swamp the cache.
        """
        batch_size = SCORES_IN_A_BATCH // max(self.size, 1) + 1
        for start in range(0, len(questions), batch_size):
            batch = questions[start : start + batch_size]
            if self.clock.tick(start, len(questions)):
                scores = self._screen(batch)
            else:
                scores = np.full((len(batch), self.size), self.impossible)
            rankings = np.argsort(-scores.round(RANKING_DECIMALS), kind="stable")[:, :most]
            for question, row, ranking in zip(batch, scores, rankings.tolist(), strict=True):
                present = self._kernel.score(question.node, members(question.parents))
                threshold = max(present + least_gain + self._edge_penalty, self.impossible)
                yield [v for v in ranking if row[v] > threshold]

    def _screen(self, questions: Sequence[Question]) -> Vector:
        """Questions × nodes: the unpenalised score with that node added, if it was asked about."""
        nodes = [question.node for question in questions]
        parents = [members(question.parents) for question in questions]
        asked = np.stack([as_flags(q.among & ~q.parents, self.size) for q in questions])
        scores = np.full(asked.shape, self.impossible)
        self._kernel.screen(nodes, parents, asked, scores, self.clock.tick)
        return scores

    def describe(self, parents: Sequence[Bits]) -> ScoreReport:
        """What a report says about this DAG's score."""
        continuous = [column for column in self._encoded if not column.levels]
        marginals = [_marginal_log_likelihood(column, self.table) for column in continuous]
        value = self.total(parents) + sum(marginals)
        report: ScoreReport = {
            "name": self._name,
            "value": rounded(value, 12),
            "edge_penalty": rounded(self._edge_penalty),
        }
        if self._definition.uses_ess:
            report["ess"] = self._ess
        return report


def _marginal_log_likelihood(column: Column, table: Table) -> float:
    """-n (log(2 pi e) / 2 + log s), for n normal values with standard deviation s.

    The kernel's score of a continuous node is its gain over this.
    """
    magnitude = max(map(abs, column.extremes))  # divided out, so that no square overflows
    variance = np.cov(column.values / magnitude, aweights=table.weights, ddof=0)
    log_deviation = log(magnitude) + log(variance) / 2
    return -table.sample_size * (log(2 * pi * e) / 2 + log_deviation)
