"""The options that commands share, with their defaults and checks. Each is declared here only."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Self

from sepset.base.clock import Progress
from sepset.base.errors import InputError, require_at_least, require_choice, require_fraction
from sepset.base.files import FilePath
from sepset.base.names import Names

if TYPE_CHECKING:
    from sepset.api.result import GraphLike

TESTS = ("auto", "g2", "chi2", "fisher-z", "mixed")
COLLIDER_RULES = ("max-p", "majority", "conservative", "first")


@dataclass(kw_only=True)
class TableOptions:
    """How a table is read."""

    categorical: Names = ()
    continuous: Names = ()
    columns: Names = ()
    exclude: Names = ()
    no_header: bool = False
    encoding: str | None = None
    sep: str | None = None
    na: Names = ()
    fold_case: bool = False
    missing: str = "testwise"
    rank: bool = False

    def __post_init__(self) -> None:
        require_choice("missing", self.missing, ("testwise", "drop", "refuse"))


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

    def blas_threads(self) -> AbstractContextManager[object]:
        if self.jobs is None:
            return nullcontext()
        from threadpoolctl import threadpool_limits

        return threadpool_limits(self.threads)  # type: ignore[no-any-return]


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
        require_fraction("alpha", self.alpha, 0.01)
        if self.hide and self.oracle is None:
            raise InputError("--hide needs --oracle. To leave out columns, use --exclude.")


@dataclass(kw_only=True)
class LearnerOptions(RunOptions):
    """What is known of the graph, and what is asked about it."""

    knowledge: FilePath | None = None
    forbid: str | Sequence[Names] = ()
    require: str | Sequence[Names] = ()
    tiers: str | Sequence[Names] = ()
    explain: str | Sequence[Names] = ()
    bootstrap: int | None = None
    subsample: float | None = None
    threshold: float = 0.5
    scheduler: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("bootstrap", self.bootstrap, 1)
        require_fraction("subsample", 0.5 if self.subsample is None else self.subsample, 0.5)
        if not 0 < self.threshold <= 1:
            raise InputError(f"--threshold must be above 0 and at most 1, not {self.threshold}.")
        if not self.bootstrap and (self.subsample or self.scheduler or self.threshold != 0.5):
            raise InputError("--subsample, --threshold and --scheduler need --bootstrap N. Add it.")

    def for_resample(self) -> Self:
        """One core each, and none of the work that only the whole table's result needs."""
        unwanted = "progress", "trace", "evaluate", "plot", "dag", "fit"
        defaults: Any = {f.name: f.default for f in fields(self) if f.name in unwanted}
        return replace(self, jobs=1, **defaults)


@dataclass(kw_only=True)
class QuestionOptions(SourceOptions, LearnerOptions):
    """For a learner that asks independence questions."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bootstrap and (self.statements is not None or self.oracle is not None):
            raise InputError("--bootstrap resamples rows. Give a table, or leave it out.")


@dataclass(kw_only=True)
class ColliderOptions(QuestionOptions):
    """How a skeleton is oriented."""

    colliders: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.colliders is not None:
            require_choice("colliders", self.colliders, COLLIDER_RULES)


@dataclass(kw_only=True)
class NetworkOptions(LearnerOptions):
    """What a learner of Bayesian networks returns."""

    dag: bool = False
    fit: bool = False


@dataclass(kw_only=True)
class PatternOptions(ColliderOptions, NetworkOptions):
    """For a learner that finds a pattern from independence tests."""


@dataclass(kw_only=True)
class FciOptions(ColliderOptions):
    """What may be hidden, and how far to look for separators."""

    exhaustive: bool = False
    selection_bias: bool = False
    max_path_length: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("max-path-length", self.max_path_length, 1)
        if self.exhaustive and self.max_path_length:
            raise InputError("--exhaustive follows no paths. Leave out --max-path-length.")


@dataclass(kw_only=True)
class CheckOptions(PatternOptions):
    """What is checked, and how."""

    embedded: bool = False
    graph: "GraphLike | None" = None
    method: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bootstrap or self.explain:
            raise InputError("--bootstrap and --explain are for learners. Use them with pc.")
        if self.method is not None:
            require_choice("method", self.method, ("all", "local", "ordered", "pairwise"))
        if self.embedded and self.method in ("local", "ordered"):
            raise InputError(
                f"--method {self.method} conditions on parents, which may be hidden. With "
                "--embedded, use --method pairwise or all."
            )
