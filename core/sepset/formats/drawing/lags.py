"""A graph over time is drawn with one node a variable, and the lags on its edges."""

from sepset.base.names import past_names
from sepset.results.result import ResultData


def folded_nodes(result: ResultData) -> dict[str, tuple[str, int]]:
    """Each node of the past, with its variable and lag. None, if a picture could not show all."""
    graph, lags = result.graph, result.report.get("lags")
    if type(lags) is not int or not 0 < lags < len(graph.nodes):
        return {}
    past = past_names(graph.nodes, lags)
    leave_the_past = all(
        b not in past and (edge_type == "-->" or a not in past) for a, b, edge_type in graph.edges
    )
    is_whole = graph.nodes[len(past) // lags :] == list(past)
    return past if is_whole and leave_the_past else {}
