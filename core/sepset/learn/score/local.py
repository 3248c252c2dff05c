"""Decomposable scores: a DAG's is the sum over its families, each a node with its parents."""

from collections.abc import Iterator, Sequence
from math import e, log, pi
from typing import Any, NamedTuple

import numpy as np

from sepset import _kernels
from sepset.base.bitsets import Bits, as_flags, members
from sepset.base.clock import Clock
from sepset.base.errors import InputError, listed
from sepset.base.rounding import rounded
from sepset.data.encode import as_bitsets, as_correlations
from sepset.data.table import Column, Table
from sepset.learn.score.options import ScoreOptions

IMPOSSIBLE = _kernels.Scorer.impossible
NEGLIGIBLE = 1e-4
"""Scores that differ by less are equal but for rounding."""

PRIOR_STRENGTHS = (0.1, 0.5, 2.5, 12, 60)
"""From a child that its parents all but determine, to one that they hardly move."""
PULL_TO_MARGINAL = 0.3
CELLS_IN_A_BATCH = 2**20


class Question(NamedTuple):
    """Which of `among` would do most for the node, as one more parent?"""

    node: int
    parents: Bits
    among: Bits


def pseudo_counts(name: str, column: Column, ess: float) -> list[list[float]]:
    """The Dirichlet priors on a row of the column's table. If several, they are averaged over."""
    if not column.levels:
        return []
    levels = len(column.levels)
    if name == "auto":
        marginal = np.bincount(column.values) / len(column.values)
        mean = PULL_TO_MARGINAL * marginal + (1 - PULL_TO_MARGINAL) / levels
        return [(strength * mean).tolist() for strength in PRIOR_STRENGTHS]
    return [[1 if name == "k2" else ess / levels] * levels]


class LocalScore:
    """The cached scores of families. Variables are the table's varying columns, by index."""

    def __init__(self, table: Table, name: str, options: ScoreOptions, clock: Clock) -> None:
        self.columns = columns = table.varying()
        continuous = [column.name for column in columns if not column.levels]
        if continuous and name in ("bdeu", "k2"):
            raise InputError(
                f"--score {name} is for categorical columns, but these are continuous: "
                f"{listed(continuous)}. Use --score auto or bic, or name them in --categorical."
            )
        self.name, self.size, self.clock, self.evaluations = name, len(columns), clock, 0
        self._ess = options.ess or 1.0
        # Prior odds that give each node about one parent, however many there are to choose from.
        usual = log(max(self.size - 1, 1)) if name == "auto" else 0.0
        self.edge_penalty = usual if options.edge_penalty is None else options.edge_penalty
        self._known: list[dict[Bits, float]] = [{} for _ in columns]
        self._kernel = _kernels.Scorer(
            as_bitsets(columns, table.rows, options.threads),
            as_correlations(columns if continuous else [], table.rows),
            [] if name == "bic" else [pseudo_counts(name, c, self._ess) for c in columns],
            name == "bdeu",
            options.threads,
        )

    def of(self, node: int, parents: Bits) -> float:
        known = self._known[node]
        if parents not in known:
            price = self.edge_penalty * parents.bit_count()
            known[parents] = self._kernel.score(node, members(parents)) - price
            self.evaluations += 1
        return known[parents]

    def total(self, parents: Sequence[Bits]) -> float:
        return sum(self.of(*family) for family in enumerate(parents))

    def forget(self, node: int) -> None:
        self._known[node].clear()

    def extensions(self, node: int, parents: Bits, among: list[int]) -> list[tuple[float, Bits]]:
        """The score with each one of `among` added, and that one. The best come first."""
        known, price = self._known[node], self.edge_penalty * (parents.bit_count() + 1)
        new = [v for v in among if parents | 1 << v not in known]
        for v, score in zip(new, self._kernel.extend(node, members(parents), new), strict=True):
            known[parents | 1 << v] = score - price
        self.evaluations += len(new)
        return sorted([(known[parents | 1 << v], 1 << v) for v in among], reverse=True)

    def best_additions(
        self, questions: Sequence[Question], most: int, least_gain: float
    ) -> Iterator[list[int]]:
        """Each question's answers, best first. So many scores would swamp the cache."""
        step = CELLS_IN_A_BATCH // max(self.size, 1) + 1
        for start in range(0, len(questions), step):
            batch = questions[start : start + step]
            wanted = np.stack([as_flags(q.among & ~q.parents, self.size) for q in batch])
            scores = np.full(wanted.shape, IMPOSSIBLE)
            if self.clock.tick(start, len(questions)):
                nodes, parents = [q.node for q in batch], [members(q.parents) for q in batch]
                self._kernel.screen(nodes, parents, wanted, scores, self.clock.tick)
            best = np.argsort(-scores.round(6), kind="stable")[:, :most]  # ties go by name
            for question, row, ranked in zip(batch, scores, best.tolist(), strict=True):
                least = self._kernel.score(question.node, members(question.parents)) + least_gain
                yield [v for v in ranked if row[v] > max(least + self.edge_penalty, IMPOSSIBLE)]

    def describe(self, parents: Sequence[Bits]) -> dict[str, Any]:
        """What a report says about this DAG's score."""
        value = self.total(parents) + sum(
            _scale_term(column) for column in self.columns if not column.levels
        )
        found = {"name": self.name, "value": rounded(value, 12)}
        found["edge_penalty"] = rounded(self.edge_penalty)
        return found | ({"ess": self._ess} if self.name == "bdeu" else {})


def _scale_term(column: Column) -> float:
    """The log-likelihood of a continuous column alone. The kernel counts from there."""
    size = max(map(abs, column.extremes))
    spread = log(size) + log(np.std(column.values / size))
    return -len(column.values) * (log(2 * pi * e) / 2 + spread)
