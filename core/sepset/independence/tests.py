"""A table as a source: statistical tests, run by the kernels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sepset import _kernels
from sepset.errors import InputError, listed
from sepset.independence.query import Finding, Query
from sepset.independence.source import Marginals, Source
from sepset.options import SourceOptions
from sepset.table.encode import as_bitsets, as_correlations
from sepset.table.table import Column, Table

ROWS_PER_DF = 10
"""What a categorical test on three or more conditioning variables needs, or it is skipped."""


def choose_test(columns: Sequence[Column], test: str) -> str:
    categorical = [column.name for column in columns if column.levels]
    continuous = [column.name for column in columns if not column.levels]
    if test == "auto" and categorical and continuous:
        raise InputError(
            f"The table mixes categorical columns ({listed(categorical)}) with continuous ones "
            f"({listed(continuous)}). Use --categorical, --continuous or --exclude."
        )
    if test in ("g2", "chi2") and continuous:
        raise InputError(
            f"--test {test} is for categorical columns, but these are continuous: "
            f"{listed(continuous)}. Use --test auto, or name them in --categorical."
        )
    if test == "fisher-z" and categorical:
        raise InputError(
            f"--test fisher-z is for continuous columns, but these are categorical: "
            f"{listed(categorical)}. Use --test auto, or name them in --continuous."
        )
    return test if test != "auto" else "fisher-z" if continuous else "g2"


class TableSource(Source):
    exact = False

    def __init__(
        self, table: Table, options: SourceOptions, rows_per_df: float = ROWS_PER_DF
    ) -> None:
        super().__init__(table.names, options.alpha)
        columns = table.varying()
        if gaps := [column.name for column in columns if column.has_gaps]:
            raise InputError(f"{listed(gaps)} have missing cells. Drop those rows, or --exclude.")
        self.table, self._options = table, options
        self.variables = [column.name for column in columns]
        self.warnings += table.warnings
        self.test = choose_test(columns, options.test)
        self._searcher: _kernels._Searcher
        if self.test == "fisher-z":
            correlations = as_correlations(columns, table.rows)
            self._searcher = _kernels.GaussianSearcher(
                self.variables, correlations, options.threads
            )
        else:
            self._searcher = _kernels.ContingencySearcher(
                self.variables,
                as_bitsets(columns, table.rows, options.threads),
                self.test == "chi2",
                options.df == "classic",
                rows_per_df,
                options.threads,
            )

    def search(self, queries: list[Query], exhaustive: bool = False) -> list[Finding]:
        if not queries or not self.clock.tick(0, len(queries)):
            return [Finding()] * len(queries)
        answers, totals, traced = self._searcher.search(
            queries, self.log_alpha, exhaustive, self.ledger.tracing, self.clock.tick
        )
        findings = list(map(Finding._make, answers))
        self._count(totals, sum(finding.skipped for finding in findings))
        for x, y, given, statistic, df, log_p, rows in traced:
            self.ledger.trace(x, y, given, log_p > self.log_alpha, (statistic, df, log_p, rows))
        return findings

    def screen(self) -> Marginals:
        if self.ledger.tracing:
            return super().screen()
        marginals = Marginals(self.variables)
        totals = self._searcher.screen(marginals.log_p, self.clock.tick)
        self._count(totals, int(np.count_nonzero(marginals.log_p == -np.inf)))
        return marginals

    def describe(self) -> dict[str, Any]:
        test = {"test": self.test, "alpha": self._options.alpha}
        return {"source": "table", "rows": self.table.rows, **test}

    def _count(self, totals: list[tuple[list[int], int, int]], skipped: int) -> None:
        self.ledger.skipped += skipped
        for by_depth, _, _ in totals:
            self.ledger.count(enumerate(by_depth))
