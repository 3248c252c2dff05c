"""Sets of features. A feature is a product of design columns, and features come in groups."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Indices, Mask, Vector

Group = tuple[int, ...]
"""The features that enter and leave a model together, named by their units in rising order."""


@dataclass(frozen=True)
class Features:
    groups: list[Group]
    sizes: Indices  # of each group, whose features lie together
    free: Mask  # the groups that are always there, and never penalised
    columns: NDArray[np.int32]  # a row a feature, padded with the design's column of ones

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.sizes) - self.sizes

    @cached_property
    def _singles(self) -> bool:
        return len(self.groups) == len(self.columns)

    def total(self, values: Vector) -> Vector:
        """The sum in each group, along the last axis."""
        return values if self._singles else np.add.reduceat(values, self.starts, axis=-1)

    def norms(self, values: Vector) -> Vector:
        return np.abs(values) if self._singles else np.sqrt(self.total(values * values))

    def spread(self, by_group: NDArray[np.generic]) -> Vector:
        """Each group's value, for each of its features."""
        return by_group if self._singles else by_group.repeat(self.sizes, axis=-1)  # type: ignore[return-value]

    def only(self, kept: Mask) -> "Features":
        groups, columns = list(compress(self.groups, kept)), self.columns[kept.repeat(self.sizes)]
        return Features(groups, self.sizes[kept], self.free[kept], columns)

    def __add__(self, other: "Features") -> "Features":
        return Features(
            self.groups + other.groups,
            np.concatenate([self.sizes, other.sizes]),
            np.concatenate([self.free, other.free]),
            np.concatenate([self.columns, other.columns]),
        )


class Fit(NamedTuple):
    """A model: features and their weights."""

    features: Features
    weights: Vector

    def only(self, kept: Mask) -> "Fit":
        return Fit(self.features.only(kept), self.weights[kept.repeat(self.features.sizes)])

    def active(self) -> "Fit":
        return self.only(self.features.free | (self.features.norms(self.weights) > 0))

    def plus(self, entering: Features) -> "Fit":
        weights = np.concatenate([self.weights, np.zeros(len(entering.columns))])
        return Fit(self.features + entering, weights)
