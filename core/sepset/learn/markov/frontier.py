"""The groups that a model could gain next, and the gradients at their zero weights.

Each such candidate is a smaller group, its stem, with one more unit. The gradients of all the
candidates on a stem come from one pass over the data.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple

import numpy as np

from sepset.base.arrays import Mask, Vector
from sepset.base.memory import require_memory
from sepset.learn.markov.model.features import Group
from sepset.learn.markov.model.space import MEMORY_ADVICE, FeatureSpace
from sepset.learn.markov.objectives.objective import Loss

MOST_STEMS_TO_TRY_ALL = 500
"""With more possible stems of one size than this, only the model's own groups are grown."""
BYTES_PER_GRADIENT = 24
"""Three doubles: the gradient, its square, and a temporary."""
RANKING_BATCH = 4096
"""Candidates become Python objects so many at a time, since callers mostly want the first few."""


class Frontier(NamedTuple):
    """A value for each candidate on some stems of one size."""

    stems: list[Group]
    values: Vector  # stems × units


def tries_every_group(space: FeatureSpace) -> bool:
    """Whether every group of the space is a candidate, whatever the model."""
    commonest_size = min(space.order - 1, space.unit_count // 2)
    return space.order == 2 or comb(space.unit_count, commonest_size) <= MOST_STEMS_TO_TRY_ALL


def stems_by_size(space: FeatureSpace, active: Collection[Group]) -> Iterator[list[Group]]:
    """Each single unit, and then the active groups, or in a small space all groups."""
    units = range(space.unit_count)
    yield [(unit,) for unit in units]
    for size in range(2, space.order):
        groups = combinations(units, size) if tries_every_group(space) else active
        stems = sorted(group for group in groups if len(group) == size and space.admits(group))
        if stems:
            yield stems


def candidate_gradients(
    space: FeatureSpace, loss: Loss, weights: Vector, stems: list[Group]
) -> Vector:
    """The stems' features × the design's columns: the gradient for the product of the two."""
    columns = space.features(stems).columns
    count = len(columns) * space.design.column_count
    require_memory(BYTES_PER_GRADIENT * count, "This model", MEMORY_ADVICE)
    return loss.candidate_gradients(weights, columns[:, : len(stems[0])])


def steepness(space: FeatureSpace, gradients: Vector, stems: list[Group]) -> Frontier:
    """The root mean square of each candidate's gradients, or 0 if the space does not allow it."""
    squares = np.square(gradients)
    if space.unit_count < space.design.column_count:  # some groups have several features
        features = space.features(stems)
        squares = np.add.reduceat(squares, features.starts, axis=0) / features.sizes[:, None]
        squares = np.add.reduceat(squares, space.unit_starts[:-1], axis=1) / space.unit_sizes
    return Frontier(stems, np.sqrt(squares) * _may_join(space, stems))


def _may_join(space: FeatureSpace, stems: list[Group]) -> Mask:
    """Stems × units: whether the unit's variable may have an edge to all those of the stem."""
    scopes = np.array(space.variable_of)[np.array(stems)]
    by_variable = space.allowed[scopes].all(axis=1)
    return np.asarray(by_variable[:, space.variable_of])


def ranked(
    frontiers: Sequence[Frontier], above: float, known: Collection[Group]
) -> Iterator[tuple[float, Group]]:
    """The candidates whose value is above a threshold, highest first, without the `known` ones."""
    stems: list[Group] = []
    parts = []
    for frontier in frontiers:
        rows, columns = np.nonzero(frontier.values > above)
        parts.append((frontier.values[rows, columns], rows + len(stems), columns))
        stems += frontier.stems
    values, stem_places, units = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))

    seen = set(known)  # a group can also grow from several stems
    order = np.argsort(-values, kind="stable")
    for start in range(0, len(order), RANKING_BATCH):
        batch = order[start : start + RANKING_BATCH]
        lists = values[batch].tolist(), stem_places[batch].tolist(), units[batch].tolist()
        for value, stem_place, unit in zip(*lists, strict=True):
            group = tuple(sorted((*stems[stem_place], unit)))
            if group not in seen:
                seen.add(group)
                yield value, group
