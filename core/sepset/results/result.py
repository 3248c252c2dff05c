"""What a learner returns."""

from dataclasses import dataclass, field

from sepset.data.table import Table
from sepset.graph.graph import Graph, Pair
from sepset.models import Model
from sepset.results.reports import Report


@dataclass(repr=False)
class ResultData:
    """A graph, and the report on how it was found."""

    graph: Graph
    report: Report = field(default_factory=Report)
    separators: dict[Pair, tuple[str, ...]] = field(default_factory=dict)
    """For each pair that a non-empty set separated, in order of name: that set."""
    model: Model | None = None
    """The parameters, if there are any: what `simulate` samples from."""
    _table: Table | None = field(default=None, init=False, compare=False)
    """The rows, for the page's columns, and to fit BIF's tables when there is no `model`."""
    _command: str = field(default="", init=False, compare=False)
    """The command line that gives this result, for the page."""
    _fitted: Model | None = field(default=None, init=False, compare=False)
    """Those probability tables, which take the place of the rows in a pickle."""

    @property
    def partial(self) -> bool:
        """Whether the time limit cut the search short."""
        return bool(self.report.get("partial"))

    def __repr__(self) -> str:
        graph = self.graph
        return f"<sepset {graph.kind}: {len(graph.nodes)} nodes, {len(graph.pairs())} edges>"
