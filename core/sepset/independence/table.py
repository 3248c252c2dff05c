"""A table as a source: statistical tests, run by the kernels."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sepset import _kernels
from sepset.base.errors import InputError, listed
from sepset.data.encode import as_bitsets, as_correlations
from sepset.data.table import Column, Table
from sepset.independence.query import Finding, Query
from sepset.independence.source import Marginals, Source
from sepset.options import SourceOptions

ROWS_PER_DF = 10
"""What a categorical test on three or more conditioning variables needs, or it is skipped."""


def choose_test(columns: Sequence[Column], test: str) -> str:
    categorical = [column.name for column in columns if column.levels]
    continuous = [column.name for column in columns if not column.levels]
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
    suited = "g2" if not continuous else "mixed" if categorical else "fisher-z"
    return suited if test == "auto" else test


class TableSource(Source):
    exact = False

    def __init__(
        self, table: Table, options: SourceOptions, rows_per_df: float = ROWS_PER_DF
    ) -> None:
        super().__init__(table.names, options.alpha)
        columns = table.varying()
        self.table, self._options = table, options
        self.variables = [column.name for column in columns]
        self.warnings += table.warnings
        self.test = choose_test(columns, options.test)
        self._searcher = self._make_searcher(columns, rows_per_df)
        self._rows_tested, self._fewest_rows = 0, table.rows

    def _make_searcher(self, columns: list[Column], rows_per_df: float) -> "_kernels._Searcher":
        names, rows, threads = self.variables, self.table.rows, self._options.threads
        if self.test == "fisher-z" and columns:
            return _kernels.GaussianSearcher(names, as_correlations(columns, rows), threads)
        codes = as_bitsets(columns, rows, threads)
        counting = self._options.df == "classic", rows_per_df, threads
        if all(column.levels for column in columns):
            return _kernels.ContingencySearcher(names, codes, self.test == "chi2", *counting)
        return _kernels.MixedSearcher(names, codes, as_correlations(columns, rows), *counting)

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
        mean = self._rows_tested / tests if (tests := self.ledger.by_phase.total()) else 0
        return {
            **self.table.describe(),
            "rows_per_test": {"fewest": self._fewest_rows, "mean": round(mean, 1)},
            "test": self.test,
            "alpha": self._options.alpha,
        }

    def _count(self, totals: list[tuple[list[int], int, int]], skipped: int) -> None:
        self.ledger.skipped += skipped
        for by_depth, rows, fewest in totals:
            self.ledger.count(enumerate(by_depth))
            self._rows_tested += rows
            self._fewest_rows = min(self._fewest_rows, fewest)
