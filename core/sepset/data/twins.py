"""Categorical columns that say the same in other words, such as a code and its label."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from sepset.base.errors import listed
from sepset.data.table import Column

SCREENING_ROWS = 512  # most columns differ within these, and need no comparison in full
MOST_WARNINGS = 3


def twins(columns: Iterable[Column]) -> list[list[str]]:
    """The groups of such columns, each in order of name."""
    categorical = [column for column in columns if column.levels and not column.is_constant]
    candidates = _same_partition(categorical, SCREENING_ROWS)
    groups = (group for candidate in candidates for group in _same_partition(candidate, None))
    return sorted(sorted(column.name for column in group) for group in groups)


def twins_warning(names: list[str]) -> str:
    return f"{listed(names)} say the same, so no data can tell whose edge is whose. Exclude one."


def twins_warnings(columns: Iterable[Column]) -> list[str]:
    return [twins_warning(names) for names in twins(columns)[:MOST_WARNINGS]]


def _same_partition(columns: list[Column], rows: int | None) -> list[list[Column]]:
    """The groups of columns that split the first `rows` rows, or all, into the same classes."""
    by_partition = defaultdict(list)
    for column in columns:
        codes = column.values[:rows]
        # Each class is named after its first row. The last entry is that of the gaps.
        first_row = np.full(len(column.levels or ()) + 1, len(codes), np.int32)
        np.minimum.at(first_row, codes, np.arange(len(codes), dtype=np.int32))
        first_row[-1] = -1
        by_partition[first_row[codes].tobytes()].append(column)
    return [group for group in by_partition.values() if len(group) > 1]
