"""The bound on a learner's work. It counts, so a run ends at the same place on any machine.

The unit is one test of a partial correlation, and all other work has its price in those. No price
depends on the number of rows: a long table is no denser than a short one.
"""

from math import inf

WORK_PER_COLUMN = 600_000
WORK_PER_PAIR = 100
"""Even the sparsest table has all its pairs looked at, several times over."""
FEWEST_COLUMNS = 40
"""A narrower table is allowed as much as one with so many."""
LEAST_PRICE_SHARE = 0.25
"""Of a score's or a fit's full price, on a wide table."""


class Budget:
    """What each phase of a search may spend: `effort` times the usual for so many columns."""

    def __init__(self, columns: int = 0, effort: float = inf) -> None:
        columns = max(columns, FEWEST_COLUMNS)
        self.limit = effort * (WORK_PER_COLUMN * columns + WORK_PER_PAIR * columns**2 / 2)
        self.spent = 0
        self.left_undone: list[str] = []
        self._columns = columns
        self._price_share = max((FEWEST_COLUMNS / columns) ** 2, LEAST_PRICE_SHARE)
        self.effort = effort

    @property
    def left(self) -> float:
        return self.limit - self.spent

    @property
    def reached(self) -> bool:
        """Whether some work was left undone."""
        return bool(self.left_undone)

    def spend(self, work: int) -> None:
        self.spent += work

    def spend_on_models(self, work: int) -> None:
        """Scores and fits cost less as the table widens: a sound search then needs far more."""
        self.spend(round(work * self._price_share))

    def start_phase(self) -> None:
        """Each phase has the whole limit, so that a search that was cut short is still oriented."""
        self.spent = 0

    def give_up(self, what: str) -> None:
        """Record what is left undone, as a clause for the warning."""
        if what not in self.left_undone:
            self.left_undone.append(what)

    def allows_more(self, otherwise: str) -> bool:
        """Whether any is left. If not, `otherwise` says what is given up."""
        if self.left <= 0:
            self.give_up(otherwise)
        return self.left > 0

    def unspent(self) -> "Budget":
        """The same bound, for another run."""
        return Budget(self._columns, self.effort)
