"""What the options ask to be done to a table before anything is learned from it."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Vector
from sepset.base.errors import InputError, listed
from sepset.data.gaps import dependent_gaps_warnings, with_gap_levels
from sepset.data.table import Column, Table

FEWEST_ROWS = 2  # with fewer, no column can vary


def prepared(table: Table, *, missing: str, rank: bool) -> Table:
    """`missing` is testwise, level, drop or refuse. `rank` turns numbers into normal scores."""
    with_gaps = [column.name for column in table.columns if column.has_gaps]
    if with_gaps and missing == "refuse":
        raise InputError(
            f"{listed(with_gaps)} have missing cells. Fill them, or use --missing drop."
        )
    if missing == "level":
        table = with_gap_levels(table)
    if with_gaps:
        table = replace(table, warnings=[*table.warnings, *dependent_gaps_warnings(table)])
    if missing == "drop":
        table = _without_gaps(table)
    if rank:
        table.require_real_rows("--rank")
        columns = [_normal_scores(column, table.weights) for column in table.columns]
        table = replace(table, columns=columns)
    return table


def _without_gaps(table: Table) -> Table:
    """The complete rows, with a warning if that is not all of them."""
    is_complete = table.complete_rows()
    complete = table.count(is_complete)
    dropped = table.sample_size - complete
    if not dropped:
        return table
    if complete < FEWEST_ROWS:
        worst = max(table.columns, key=lambda column: table.count(column.missing))
        raise InputError(
            f"Only {complete} row(s) have no missing cell. --exclude the columns with the "
            f"most gaps, such as {worst.name!r}."
        )
    kept = replace(table.take(is_complete), rows_dropped=dropped)
    kept.warnings.append(f"{dropped:,} rows with missing cells were left out.")
    return kept


def quantiles(values: NDArray[Any], weights: Vector | None) -> NDArray[np.float64]:
    """(rank - 1/2) / n for each of the n values present. Ties share their mean rank; NaN stays."""
    present = ~np.isnan(values)
    _, distinct_index = np.unique(values[present], return_inverse=True)
    counts = np.bincount(distinct_index, None if weights is None else weights[present])
    of_distinct = (counts.cumsum() - counts / 2) / counts.sum()
    found = np.full(len(values), np.nan)
    found[present] = of_distinct[distinct_index]
    return found


def _normal_scores(column: Column, weights: Vector | None) -> Column:
    """Each number becomes the point of a standard normal distribution with the same quantile."""
    from scipy.special import ndtri

    if column.levels is not None:
        return column
    return Column(column.name, ndtri(quantiles(column.values, weights)))
