"""What a check of a graph against a source returns."""

from dataclasses import dataclass, field

from sepset.graph.statements import Statement
from sepset.results.result import ResultData


@dataclass(frozen=True)
class Witness:
    """A statement on which the graph and the source disagree. Only data gives p-values."""

    x: tuple[str, ...]
    y: tuple[str, ...]
    given: tuple[str, ...]
    p: float | None = None
    p_adjusted: float | None = None

    def __str__(self) -> str:
        return str(Statement(self.x, self.y, self.given))


@dataclass(repr=False)
class VerdictData(ResultData):
    """The graph that was checked, and the witnesses against it, strongest first."""

    not_holding: list[Witness] = field(default_factory=list)
    """Implied by the graph, but false in the source."""
    not_implied: list[Witness] = field(default_factory=list)
    """True in the source, but not implied by the graph."""
    exhaustive: bool = False
    """Whether every statement was checked. If not, a yes only means that nothing was found."""

    @property
    def representation(self) -> bool:
        """Whether every independence that the graph implies holds in the source."""
        return not self.not_holding

    @property
    def faithful(self) -> bool:
        """Whether the graph implies exactly the independences of the source."""
        return self.representation and not self.not_implied

    def __repr__(self) -> str:
        return f"<sepset verdict: representation={self.representation}, faithful={self.faithful}>"
