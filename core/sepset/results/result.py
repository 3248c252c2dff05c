"""What a learner returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sepset.base.files import FilePath, write_files
from sepset.data.table import Table
from sepset.formats import format_of, render
from sepset.formats.drawing.picture import draw, graphviz_found
from sepset.graph.graph import Graph, Pair
from sepset.models import Model

if TYPE_CHECKING:
    import networkx as nx


@dataclass(repr=False)
class Result:
    """A graph, and the report on how it was found. It draws itself in a notebook."""

    graph: Graph
    report: dict[str, Any] = field(default_factory=dict)
    separators: dict[Pair, tuple[str, ...]] = field(default_factory=dict)
    """For each pair that a non-empty set separated, in order of name: that set."""
    model: Model | None = None
    """The parameters, if there are any: what `simulate` samples from."""
    _table: Table | None = field(default=None, init=False, compare=False)  # to fit BIF's tables to

    @property
    def partial(self) -> bool:
        """Whether the time limit cut the search short."""
        return bool(self.report.get("partial"))

    def render(self, format: str) -> bytes:
        """The content of a file in one of `sepset.FORMATS`."""
        return render(self, format)

    def save(self, *paths: FilePath) -> None:
        """Write files, each in the format of its extension: all of them, or none."""
        write_files({path: self.render(format_of(path)) for path in paths})

    def to_dot(self) -> str:
        return self.render("dot").decode()

    def to_json(self) -> str:
        return self.render("json").decode()

    def to_networkx(self) -> "nx.Graph[str]":
        """A `Graph` if undirected, else a `DiGraph` in which symmetric edges go both ways.

        Each edge has its `type`, and its other attributes.
        """
        import networkx as nx

        kind = self.graph.kind
        converted: nx.Graph[str] = nx.Graph() if kind == "undirected" else nx.DiGraph()
        converted.graph["kind"] = kind
        converted.add_nodes_from(self.graph.nodes)
        for a, b, edge_type in self.graph.edges:
            symmetric = edge_type in ("---", "<->", "o-o")
            ends = [(a, b), (b, a)] if symmetric else [(a, b)]
            converted.add_edges_from(ends, **self.graph.attributes(a, b) | {"type": edge_type})
        return converted

    def _findings(self) -> dict[str, Any]:
        """What a kind of result adds to the JSON document."""
        return {}

    def _repr_svg_(self) -> str | None:
        return draw(self.to_dot(), "svg").decode() if graphviz_found() else None

    def __repr__(self) -> str:
        graph = self.graph
        return f"<sepset {graph.kind}: {len(graph.nodes)} nodes, {len(graph.pairs())} edges>"
