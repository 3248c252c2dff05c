"""A table as the learners see it."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True)
class Column:
    """Continuous: float64 values. Categorical: int16 indices into `levels`, which are sorted."""

    name: str
    values: NDArray[Any]
    levels: tuple[str, ...] | None = None

    @property
    def kind(self) -> str:
        return "continuous" if self.levels is None else "categorical"

    @property
    def is_constant(self) -> bool:
        if self.levels is None:
            return bool(self.values.min() == self.values.max())
        return len(self.levels) < 2


@dataclass
class Table:
    columns: list[Column]
    warnings: list[str] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return len(self.columns[0].values)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def varying(self) -> list[Column]:
        """The columns that can depend on others, by name, so that their order never matters."""
        return sorted((c for c in self.columns if not c.is_constant), key=lambda c: c.name)
