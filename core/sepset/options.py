"""The options that commands share, with their defaults and checks. Each is declared here only."""

import csv
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from sepset.clock import Progress
from sepset.errors import InputError, require_at_least, require_choice
from sepset.files import FilePath

if TYPE_CHECKING:
    from sepset.formats import GraphLike

Names: TypeAlias = str | Sequence[str]
"""Variable names: a list, or one string of them with commas between, quoted as in CSV."""

TESTS = ("auto", "g2", "chi2", "fisher-z")
COLLIDER_RULES = ("max-p", "majority", "conservative", "first")


def split_names(names: Names, known: Iterable[str] = ()) -> list[str]:
    if not isinstance(names, str):
        return [str(name) for name in names]
    if names in known:
        return [names]
    cells = (cell.strip() for row in csv.reader([names], skipinitialspace=True) for cell in row)
    return [cell for cell in cells if cell]


@dataclass(kw_only=True)
class TableOptions:
    """How a table is read."""

    categorical: Names = ()
    continuous: Names = ()
    columns: Names = ()
    exclude: Names = ()
    no_header: bool = False

    def __post_init__(self) -> None:
        pass


@dataclass(kw_only=True)
class RunOptions(TableOptions):
    """How any long computation runs."""

    jobs: int | None = None
    seed: int = 0
    time_limit: float | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("jobs", self.jobs, 1)
        require_at_least("seed", self.seed, 0)
        require_at_least("time-limit", self.time_limit, 0)

    @property
    def threads(self) -> int:
        usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else ()
        return min(self.jobs or len(usable) or os.cpu_count() or 1, 256)


@dataclass(kw_only=True)
class SourceOptions(RunOptions):
    """Who answers independence questions, and how."""

    statements: FilePath | None = None
    oracle: "GraphLike | None" = None
    hide: Names = ()
    test: str = "auto"
    alpha: float = 0.01
    df: str = "adjusted"
    max_depth: int | None = None
    trace: FilePath | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("test", self.test, TESTS)
        require_choice("df", self.df, ("adjusted", "classic"))
        require_at_least("max-depth", self.max_depth, 0)
        if not 0 < self.alpha < 1:
            raise InputError(f"--alpha must lie between 0 and 1, not {self.alpha}. Try 0.01.")
        if self.hide and self.oracle is None:
            raise InputError("--hide needs --oracle. To leave out columns, use --exclude.")


@dataclass(kw_only=True)
class PatternOptions(SourceOptions):
    """How a skeleton is oriented."""

    colliders: str | None = None
    dag: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.colliders is not None:
            require_choice("colliders", self.colliders, COLLIDER_RULES)


@dataclass(kw_only=True)
class CheckOptions(PatternOptions):
    """What is checked, and how."""

    graph: "GraphLike | None" = None
    method: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.method is not None:
            require_choice("method", self.method, ("all", "local", "ordered", "pairwise"))
