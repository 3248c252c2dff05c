"""The graph of a Markov network, with a weight and a sign on its edges."""

from collections import defaultdict
from itertools import combinations

import numpy as np

from sepset.base.arrays import Vector
from sepset.base.rounding import rounded
from sepset.graph.graph import Graph, Pair, pair
from sepset.models.markov.parameters import Parameters

WEIGHT_DIGITS = 5


def weighted_graph(parameters: Parameters) -> Graph:
    """An edge's weight is sqrt(sum over the pair's factors of mean(interaction²)).

    The interaction is the part of a factor's table that varies with both variables. For two
    continuous variables the weight is the size of their partial correlation.
    """
    mean_squares: dict[Pair, float] = defaultdict(float)
    signs: dict[Pair, int] = {}
    # Larger factors come last, so that they take away the sign of each pair within them.
    for scope in sorted(parameters.factors, key=len):
        table = parameters.factors[scope]
        for (axis_a, a), (axis_b, b) in combinations(enumerate(scope), 2):
            if a == b:
                continue
            varies_with_a = _contrast(parameters, table, axis_a, a)
            interaction = _contrast(parameters, varies_with_a, axis_b, b)
            mean_squares[pair(a, b)] += float(np.vdot(interaction, interaction)) / interaction.size
            signs[pair(a, b)] = _sign(interaction)

    graph = Graph(parameters.domains, kind="undirected")
    for (a, b), mean_square in mean_squares.items():
        graph.join(a, b)
        graph.attributes(a, b)["weight"] = rounded(mean_square**0.5, WEIGHT_DIGITS)
        if signs[a, b]:
            graph.attributes(a, b)["sign"] = signs[a, b]
    return graph


def _contrast(parameters: Parameters, table: Vector, axis: int, name: str) -> Vector:
    """How a table varies with one variable.

    For a categorical one, that is the table less its mean over the levels. For a continuous one,
    it is the table times the standard deviation given all others: 1 / sqrt(-2 w), where w is the
    weight of z².
    """
    if parameters.is_categorical(name):
        return np.asarray(table - table.mean(axis=axis, keepdims=True))
    square_weight = parameters.factors[name, name].item()
    return np.asarray(table / np.sqrt(-2 * square_weight))


def _sign(interaction: Vector) -> int:
    """+1 if the two rise together, and -1 if not. 0 unless each is binary or continuous."""
    is_pairwise = interaction.ndim == 2
    if is_pairwise and max(interaction.shape) <= 2:
        return int(np.sign(interaction[-1, -1]))
    return 0
