"""The options of the commands that learn Markov networks."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from sepset.base.errors import InputError, require_at_least, require_choice, require_fraction
from sepset.base.files import FilePath
from sepset.options import LearnerOptions, QuestionOptions

if TYPE_CHECKING:
    from sepset.api.inputs import Data
    from sepset.api.result import GraphLike

PENALTIES = ("block", "l1", "l2")


@dataclass(kw_only=True)
class LogLinearOptions(LearnerOptions):
    """What the learners of log-linear models share."""

    likelihood: str | None = None
    init: "GraphLike | None" = None
    evaluate: "Data | None" = None
    lambda_: float | None = None

    @classmethod
    def of(cls, given: dict[str, Any]) -> Self:
        """`lambda` may be spelled as on the command line too."""
        return cls(**{"lambda_" if key == "lambda" else key: value for key, value in given.items()})

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("likelihood", self.likelihood or "pseudo", ("pseudo", "exact"))
        require_at_least("lambda", self.lambda_, 0)
        if self.rank and any(
            getattr(self, k, None) is not None for k in ("validation", "evaluate")
        ):
            raise InputError("Held-out rows cannot be scored on --rank's scale. Leave it out.")


@dataclass(kw_only=True)
class L1Options(LogLinearOptions):
    """The penalty, and how its strength is chosen."""

    penalty: str = "block"
    order: int = 2
    validation: "Data | None" = None
    select: str | None = None
    plot: FilePath | None = None
    pac: bool = False
    epsilon: float = 0.1
    delta: float = 0.05
    bound: float = 10.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("penalty", self.penalty, PENALTIES)
        require_choice("select", self.select or "cv", ("ebic", "bic", "cv"))
        require_at_least("order", self.order, 2)
        require_at_least("epsilon", self.epsilon, 1e-9)
        require_at_least("bound", self.bound, 0)
        require_fraction("delta", self.delta, 0.05)
        if sum(way is not None for way in (self.lambda_, self.select, self.validation)) > 1:
            raise InputError("--lambda, --select and --validation each set the penalty. Give one.")
        if self.plot is not None and self.lambda_ is not None:
            raise InputError("--plot draws the path, which --lambda skips. Leave out one of them.")
        if self.penalty == "l2" and self.criterion in ("ebic", "bic"):
            raise InputError("--penalty l2 keeps all edges, so BIC cannot choose. Use --select cv.")

    @property
    def criterion(self) -> str:
        default = "cv" if self.penalty == "l2" else "ebic"
        return "validation" if self.validation is not None else self.select or default


@dataclass(kw_only=True)
class GreedyOptions(LogLinearOptions):
    """The score, the hypothesis space, and when the search ends."""

    score: str = "bic"
    penalty: str | None = None
    space: str = "factor"
    order: int | None = None
    max_treewidth: int | None = None
    steps: int | None = None
    min_gain: float = 0.01
    tabu: int = 5
    restarts: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("score", self.score, ("likelihood", "bic", "laplace", "map"))
        require_choice("penalty", self.penalty or "l1", PENALTIES)
        require_choice("space", self.space, ("graph", "factor", "feature"))
        require_at_least("order", self.order, 2)
        require_at_least("lambda", self.lambda_, 1e-12)
        require_at_least("max-treewidth", self.max_treewidth, 1)
        for name in "steps", "min_gain", "tabu", "restarts":
            require_at_least(name.replace("_", "-"), getattr(self, name), 0)
        if self.penalty and self.score != "map":
            raise InputError("--penalty is the prior of --score map. Add that, or leave it out.")
        if self.lambda_ and self.score not in ("map", "laplace"):
            raise InputError("--lambda is the strength of a prior. Use --score map or laplace.")


@dataclass(kw_only=True)
class IndepOptions(QuestionOptions):
    """Which sets are tried as separators."""

    method: str = "blanket"
    max_degree: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("method", self.method, ("blanket", "pairwise", "bounded-degree"))
        require_at_least("max-degree", self.max_degree, 0)
        if (self.method == "bounded-degree") != (self.max_degree is not None):
            raise InputError("--method bounded-degree and --max-degree D go together. Give both.")
        if self.max_depth is not None and self.method != "blanket":
            raise InputError(f"--method {self.method} sets the sizes itself. Drop --max-depth.")
