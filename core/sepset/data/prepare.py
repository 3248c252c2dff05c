"""What the options ask to be done to a table before anything is learned from it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.errors import InputError, listed
from sepset.data.table import Column, Table
from sepset.data.twins import twins_warnings
from sepset.options import TableOptions


def prepared(table: Table, options: TableOptions) -> Table:
    if options.missing == "refuse" and (gaps := [c.name for c in table.columns if c.has_gaps]):
        raise InputError(f"{listed(gaps)} have missing cells. Fill them, or use --missing drop.")
    if options.missing == "drop":
        table = without_gaps(table)
    return (
        replace(table, columns=list(map(_normal_scores, table.columns))) if options.rank else table
    )


def without_gaps(table: Table) -> Table:
    complete = table.complete_rows()
    if not (dropped := table.rows - int(complete.sum())):
        return table
    if complete.sum() < 2:
        worst = max(table.columns, key=lambda column: int(column.missing.sum()))
        raise InputError(
            f"Only {complete.sum()} row(s) have no missing cell. --exclude the columns with the "
            f"most gaps, such as {worst.name!r}."
        )
    kept = replace(table.take(complete), rows_dropped=dropped)
    kept.warnings.append(f"{dropped:,} rows with missing cells were left out.")
    kept.warnings += [text for text in twins_warnings(kept.columns) if text not in table.warnings]
    return kept


def quantiles(values: NDArray[Any]) -> NDArray[np.float64]:
    """Each value's rank, scaled to lie between 0 and 1. Ties share their mean; NaN stays."""
    present, found = ~np.isnan(values), np.full(len(values), np.nan)
    _, places, counts = np.unique(values[present], return_inverse=True, return_counts=True)
    found[present] = ((counts.cumsum() - counts / 2) / counts.sum())[places]
    return found


def _normal_scores(column: Column) -> Column:
    from scipy.special import ndtri

    return Column(column.name, ndtri(quantiles(column.values))) if column.levels is None else column
