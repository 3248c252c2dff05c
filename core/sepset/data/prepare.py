"""What the options ask to be done to a table before anything is learned from it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.errors import InputError, listed
from sepset.data.table import Column, Table
from sepset.data.twins import twins_warnings


def prepared(table: Table, *, missing: str, rank: bool) -> Table:
    """`missing` is testwise, drop or refuse. `rank` turns numbers into their normal scores."""
    with_gaps = [column.name for column in table.columns if column.has_gaps]
    if with_gaps and missing == "refuse":
        raise InputError(
            f"{listed(with_gaps)} have missing cells. Fill them, or use --missing drop."
        )
    if missing == "drop":
        table = without_gaps(table)
    if rank:
        table = replace(table, columns=[_normal_scores(column) for column in table.columns])
    return table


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
