"""A table as the learners see it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Column:
    """Continuous: float64 values. Categorical: int16 indices into `levels`, which all occur.

    A missing cell is NaN, or -1.
    """

    name: str
    values: NDArray[Any]
    levels: tuple[str, ...] | None = None

    @property
    def kind(self) -> str:
        return "continuous" if self.levels is None else "categorical"

    @property
    def missing(self) -> NDArray[np.bool_]:
        return np.isnan(self.values) if self.levels is None else self.values < 0

    @cached_property
    def has_gaps(self) -> bool:
        return not self.values.min() >= (-np.inf if self.levels is None else 0)

    @cached_property
    def extremes(self) -> tuple[float, float]:
        return np.fmin.reduce(self.values), np.fmax.reduce(self.values)

    @property
    def is_constant(self) -> bool:
        if self.levels is None:
            return not self.extremes[0] < self.extremes[1]
        return len(self.levels) < 2

    def take(self, rows: NDArray[Any]) -> "Column":
        values = self.values[rows]
        if self.levels is None:
            return Column(self.name, values)
        occurs = np.bincount(values + 1, minlength=len(self.levels) + 1)[1:] > 0
        codes = np.append(occurs.cumsum() - 1, -1).astype(np.int16)
        return Column(self.name, codes[values], tuple(compress(self.levels, occurs)))


@dataclass
class Table:
    columns: list[Column]
    warnings: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # the other columns of its file
    rows_dropped: int = 0

    @property
    def rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def describe(self) -> dict[str, Any]:
        """What a report says about it."""
        return {"source": "table", "rows": self.rows, "rows_dropped": self.rows_dropped}

    def column(self, name: str) -> Column:
        return self._by_name[name]

    def varying(self) -> list[Column]:
        """The columns that can depend on others, by name, so that their order never matters."""
        return sorted((c for c in self.columns if not c.is_constant), key=lambda c: c.name)

    def take(self, rows: NDArray[Any]) -> "Table":
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, warnings=list(self.warnings))

    def complete_rows(self) -> NDArray[np.bool_]:
        complete = np.ones(self.rows, bool)
        for column in self.columns:
            if column.has_gaps:
                complete &= ~column.missing
        return complete

    def row_order(self) -> NDArray[np.intp]:
        """An order that follows from the rows' content, for random choices to start from."""
        return np.lexsort([self.column(name).values for name in sorted(self.names)])
