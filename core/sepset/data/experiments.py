"""Which variables were forced in each row of a table."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Indices, Mask


@dataclass(frozen=True)
class Experiments:
    targets: tuple[frozenset[str], ...]  # of each experiment; plain observation has none
    of_row: Indices

    def forced(self, name: str) -> Mask:
        """The rows in which a variable was forced."""
        return np.array([name in targets for targets in self.targets]).take(self.of_row)

    def performed(self) -> list[frozenset[str]]:
        """The targets of the experiments that have rows."""
        return [self.targets[i] for i in np.unique(self.of_row)]

    def variables(self) -> set[str]:
        """Those that were forced in some row."""
        return set().union(*self.performed())

    def take(self, rows: NDArray[Any]) -> "Experiments":
        return replace(self, of_row=self.of_row[rows])
