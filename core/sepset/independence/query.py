"""The questions that the algorithms ask, and the answers that they get."""

from collections.abc import Collection, Iterator
from heapq import merge
from itertools import combinations
from math import inf
from typing import NamedTuple

Given = tuple[str, ...]
Pool = Collection[str]

ANY_SIZE = 1 << 30


class Query(NamedTuple):
    """Is x independent of y given some subset of one of the pools?

    Sets go small first, then in order of name, and each comes once. The kernels read these
    fields by position.
    """

    x: str
    y: str
    pools: tuple[Pool, ...]  # x and y themselves are ignored in them
    smallest: int = 0
    largest: int = ANY_SIZE
    covered: tuple[Pool, ...] = ()  # leave out their subsets: those were asked before
    after: Given | None = None  # resume behind this set
    watch: Given = ()  # take votes on these variables

    @classmethod
    def single(cls, x: str, y: str, given: Pool) -> "Query":
        return cls(x, y, (given,), len(given), len(given))

    def subsets(self) -> Iterator[Given]:
        pools = [sorted(set(pool) - {self.x, self.y}) for pool in self.pools]
        covered = [set(pool) for pool in self.covered]
        for size in range(self.smallest, min(self.largest, max(map(len, pools))) + 1):
            previous = None
            for given in merge(*(combinations(pool, size) for pool in pools)):
                is_later = self.after is None or (size, given) > (len(self.after), self.after)
                if is_later and given != previous and not any(c.issuperset(given) for c in covered):
                    yield given
                previous = given


class Votes(NamedTuple):
    """Among the sets with a variable and those without: the separators, and the largest log p."""

    separators_with: int
    log_p_with: float
    separators_without: int
    log_p_without: float

    def plus(self, with_variable: bool, log_p: float, separates: bool) -> "Votes":
        """These votes, and that of one more set."""
        n_with, log_p_with, n_without, log_p_without = self
        if with_variable:
            return Votes(n_with + separates, max(log_p_with, log_p), n_without, log_p_without)
        return Votes(n_with, log_p_with, n_without + separates, max(log_p_without, log_p))


NO_VOTES = Votes(0, -inf, 0, -inf)


class Finding(NamedTuple):
    """The weakest association that a query met. An exact source has a p of 0 or 1."""

    given: Given | None = None  # None: no test could be run
    log_p: float = -inf
    statistic: float | None = None
    df: int | None = None
    skipped: int = 0
    votes: tuple[tuple[int, float, int, float], ...] = ()  # `Votes`, one for each watched name
