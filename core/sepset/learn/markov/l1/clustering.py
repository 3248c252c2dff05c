"""A lower price for edges that close a triangle, in graphs that have many triangles.

The extended BIC charges 4γ log n for picking an edge from all pairs of n variables. The items of a
scale, or the parents of a child, cluster: two variables with a common neighbour are far more often
joined than others. Such a pair is charged 4γ times the log of the odds against that, as the graph
itself shows them. In a grid or a tree these odds are long, and nothing changes.
"""

from math import log

import numpy as np

from sepset.base.arrays import Vector
from sepset.learn.markov.model.features import Fit
from sepset.learn.markov.model.space import FeatureSpace


def triangle_discounts(fit: Fit, space: FeatureSpace, gamma: float) -> Vector:
    """Units × units: what an edge saves, in units of deviance."""
    count = space.unit_count
    adjacent = np.zeros((count, count), np.float32)
    if space.units_are_variables:  # else an edge is many groups, each with its own price
        for a, b in (group for group in fit.features.groups if len(set(group)) == len(group) == 2):
            adjacent[a, b] = adjacent[b, a] = 1
    share_neighbour = adjacent @ adjacent > 0
    np.fill_diagonal(share_neighbour, False)
    joined = int(adjacent[share_neighbour].sum())
    if not joined:
        return np.zeros((count, count))
    odds = max((share_neighbour.sum() - joined) / joined, 1)
    return np.asarray(4 * gamma * max(log(count / odds), 0) * share_neighbour)
