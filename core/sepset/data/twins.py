"""Categorical columns that say the same in other words, such as a code and its label."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from sepset.base.errors import listed
from sepset.data.table import Column

ROWS_AT_A_GLANCE = 512


def twins(columns: Iterable[Column]) -> list[list[str]]:
    """The groups of such columns, each in order of name."""
    categorical = [column for column in columns if column.levels and not column.is_constant]
    suspects = _alike(categorical, ROWS_AT_A_GLANCE)
    groups = (group for some in suspects for group in _alike(some, None))
    return sorted(sorted(column.name for column in group) for group in groups)


def twins_warning(names: list[str]) -> str:
    return f"{listed(names)} say the same, so no data can tell whose edge is whose. Exclude one."


def twins_warnings(columns: Iterable[Column]) -> list[str]:
    return [twins_warning(names) for names in twins(columns)[:3]]


def _alike(columns: list[Column], rows: int | None) -> list[list[Column]]:
    import pandas as pd

    by_pattern = defaultdict(list)
    for column in columns:
        codes = column.values[:rows]
        by_appearance = pd.factorize(codes)[0].astype(np.int16)
        by_pattern[by_appearance.tobytes(), (codes < 0).tobytes()].append(column)
    return [group for group in by_pattern.values() if len(group) > 1]
