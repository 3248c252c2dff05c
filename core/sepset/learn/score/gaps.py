"""Structural EM (Friedman 1998), with draws in place of expectations: a table without gaps.

Each round learns a network from the table as it is filled, and fills it anew from that network.
The result is like a complete sample, so any learner that needs one can use every row.
"""

from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sepset.base.bitsets import EMPTY, Bits, members
from sepset.base.errors import InputError, listed
from sepset.base.memory import collector_paused
from sepset.data.gaps import pairs_never_together, pairs_seldom_together
from sepset.data.table import Table
from sepset.graph.knowledge import Knowledge
from sepset.learn.context import Context
from sepset.learn.score.evidence import supported_parents
from sepset.learn.score.hybrid import SparseCandidate
from sepset.learn.score.local import LocalScore, Scoring
from sepset.learn.score.rules import Rules
from sepset.models.imputation import Imputation

ROUNDS = 5
SWEEPS = 2
"""How often a round fits the network's parameters, and draws every gap."""
CANDIDATES = 3
"""A round's search is brief, since the next goes on from its result."""
MANY_GAPS = 0.25
"""Random values in a larger share of a column would hide its edges from the first search."""
MOST_PREDICTORS = 4
SELDOM = 0.25
"""Of a pair that is present in a smaller share of the rows, a learner sees little but draws."""
MOST_CASES = 2 * 10**6
"""Each case of a table of frequencies gets draws of its own, and so a row of its own."""


class Completion(NamedTuple):
    """A table with its gaps filled, and the network that filled them, if there were any."""

    table: Table
    observed: Table
    """The same rows, with their gaps."""
    order: list[str] | None = None
    parents: list[Bits] | None = None

    def pairs_without_evidence(self) -> set[tuple[str, str]]:
        """The pairs that are seldom present together, and share no family of the network.

        Their gaps were drawn as independent given the rest, so what they show there is chance.
        """
        if self.parents is None:
            return set()
        names = [column.name for column in self.observed.varying()]
        pairs = set(pairs_seldom_together(self.observed, SELDOM))
        for node, own in enumerate(self.parents):
            family = sorted(names[v] for v in [node, *members(own)])
            pairs.difference_update(combinations(family, 2))
        return pairs


def complete(table: Table, context: Context) -> Completion:
    """Fill the gaps. The knowledge plays no part, since a forbidden edge is no independence."""
    if not any(column.has_gaps for column in table.varying()):
        return Completion(table, table)
    observed = _one_row_a_case(table)
    imputation = Imputation(observed, np.random.default_rng(context.seed))
    _predict_sparse_columns(imputation, observed, context)

    names = [column.name for column in table.varying()]
    rules = Rules(names, Knowledge(), max_parents=None)
    order = list(range(len(names)))
    parents = [EMPTY] * len(order)
    for _ in range(ROUNDS):
        if not context.clock.tick():
            break
        score = LocalScore(imputation.table(), Scoring(), context.clock, context.threads)
        search = SparseCandidate(score, rules, CANDIDATES, restarts=0, seed=context.seed)
        with collector_paused():
            order, parents = search.improve(order, parents)
        parents = supported_parents(observed, score, parents, rules)
        context.clock.stage = "filling gaps"
        for _ in range(SWEEPS):
            imputation.sweep([members(own) for own in parents])
    filled = replace(imputation.table(), warnings=[*table.warnings, *_warnings(observed)])
    constant = sorted(set(table.names) - set(names))
    return Completion(filled, observed, [*(names[node] for node in order), *constant], parents)


def _one_row_a_case(table: Table) -> Table:
    """In an order that follows from their content, so that the draws do too."""
    order = table.row_order()
    if table.weights is None:
        return table.take(order)
    if table.sample_size > MOST_CASES:
        raise InputError(
            f"--counts stands for over {MOST_CASES:,} rows, which is too many to fill their gaps. "
            "Use --missing level or --missing drop."
        )
    cases = np.repeat(order, table.weights[order].round().astype(np.intp))
    return replace(table, weights=None).take(cases)


def _predict_sparse_columns(imputation: Imputation, observed: Table, context: Context) -> None:
    """Start each column with many gaps from the columns that predict it where it is present."""
    context.clock.stage = "filling gaps"
    columns = observed.varying()
    node_named = {column.name: node for node, column in enumerate(columns)}
    for node, column in enumerate(columns):
        if column.missing.mean() > MANY_GAPS and context.clock.tick(node, len(columns)):
            present = imputation.table().take(~column.missing)
            score = LocalScore(present, Scoring(), context.clock, context.threads)
            predictors = _forward_selection(score, score.names.index(column.name))
            imputation.predict(node, [node_named[score.names[v]] for v in members(predictors)])


def _forward_selection(score: LocalScore, node: int) -> Bits:
    chosen = EMPTY
    for _ in range(min(MOST_PREDICTORS, score.size - 1)):
        others = [v for v in range(score.size) if v != node and v not in members(chosen)]
        new_score, addition = score.best_extension(node, chosen, others)
        if new_score < score.of(node, chosen) + score.negligible:
            break
        chosen |= addition
    return chosen


def _warnings(observed: Table) -> list[str]:
    gaps = {column.name: observed.count(column.missing) for column in observed.varying()}
    warnings = [
        f"{sum(gaps.values()):,} missing cell(s) were imputed, so that every row is used. "
        "--missing drop leaves their rows out."
    ]
    sparse = [name for name, count in gaps.items() if 2 * count > observed.rows]
    if sparse:
        warnings.append(
            f"Over half of the cells are missing in {listed(sparse)}. Only the rows that have a "
            "column can show its edges, so weak ones will be absent, and its neighbours may be "
            "joined in its place."
        )
    apart = pairs_never_together(observed)
    if apart:
        warnings.append(f"No row has both columns of {listed(apart, 3)}, so no edge can be shown.")
    return warnings
