"""The options of the commands that search on a score."""

from dataclasses import dataclass

from sepset.base.errors import InputError, require_at_least, require_choice
from sepset.base.names import Names
from sepset.options import NetworkOptions

DISTINCT_IN_A_BOOTSTRAP = 0.632
"""Resamples draw this share without replacement, since a score takes a repeat as evidence."""


@dataclass(kw_only=True)
class ScoreOptions(NetworkOptions):
    """The score, and the graphs that it is compared on."""

    score: str | None = None
    ess: float | None = None
    edge_penalty: float | None = None
    max_parents: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("score", self.score or "auto", ("auto", "bdeu", "bic", "k2"))
        require_at_least("ess", self.ess, 1e-6)
        require_at_least("edge-penalty", self.edge_penalty, 0)
        require_at_least("max-parents", self.max_parents, 0)
        if self.ess is not None and self.score != "bdeu":
            raise InputError("--ess is the prior of --score bdeu. Add that, or leave it out.")
        if self.bootstrap and self.subsample is None:
            self.subsample = DISTINCT_IN_A_BOOTSTRAP


@dataclass(kw_only=True)
class K2Options(ScoreOptions):
    order: Names = ()


@dataclass(kw_only=True)
class HybridOptions(ScoreOptions):
    """How widely the search looks."""

    candidates: int = 5
    restarts: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        require_at_least("candidates", self.candidates, 1)
        require_at_least("restarts", self.restarts, 0)
