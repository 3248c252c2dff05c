"""The count of the tests, and their trace."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any, BinaryIO

from sepset.base.cells import shield, to_csv
from sepset.graph.statements import quote
from sepset.independence.query import Given

SKELETON_PHASES = ("skeleton", "adding", "removing")


class Ledger:
    def __init__(self, trace: BinaryIO | None = None) -> None:
        self.phase = "skeleton"
        self.by_phase: Counter[str] = Counter()
        self.by_depth: Counter[int] = Counter()  # the skeleton's tests only
        self.skipped = 0
        self._trace = trace
        if trace:
            trace.write(b"phase,x,y,given,depth,statistic,df,p,independent,rows\n")

    @property
    def tracing(self) -> bool:
        return self._trace is not None

    def count(self, by_depth: Iterable[tuple[int, int]]) -> None:
        """Add tests, as pairs: the size of their conditioning sets, and their number."""
        for depth, tests in by_depth:
            self.by_phase[self.phase] += tests
            if tests and self.phase in SKELETON_PHASES:
                self.by_depth[depth] += tests

    def trace(
        self,
        x: str,
        y: str,
        given: Given,
        holds: bool,
        statistic: float | None = None,
        df: int | None = None,
        log_p: float | None = None,
        rows: int | None = None,
    ) -> None:
        """Write one test. What a source does not know is left empty."""
        if self._trace:
            names = shield(x), shield(y), shield(" ".join(map(quote, given)))
            p = None if log_p is None else math.exp(log_p)
            independent = "true" if holds else "false"
            row = [self.phase, *names, len(given), statistic, df, p, independent, rows]
            self._trace.write(to_csv([row]).encode())

    def report(self) -> dict[str, Any]:
        depths = range(max(self.by_depth, default=-1) + 1)
        return {
            "total": self.by_phase.total(),
            "skeleton": self.by_depth.total(),
            "orientation": 0,
            **self.by_phase,
            "skipped": self.skipped,
            "by_depth": [self.by_depth[depth] for depth in depths],
        }
