"""Sets of features. A feature is a product of design columns, and features come in groups."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Indices, Mask, Vector

Group = tuple[int, ...]
"""The features that enter and leave a model together, named by their units in rising order.

A unit is a variable or a single column: see `FeatureSpace`.
"""


@dataclass(frozen=True)
class Features:
    """Some groups, and their features in the same order."""

    groups: list[Group]
    sizes: Indices  # the number of features in each group
    free: Mask  # the groups that are always there, and never penalised
    columns: NDArray[np.int32]  # a row a feature, padded with the design's column of ones

    @cached_property
    def starts(self) -> Indices:
        """The place of each group's first feature."""
        return np.cumsum(self.sizes) - self.sizes

    def spans(self) -> dict[Group, slice]:
        """The places of each group's features."""
        parts = zip(self.groups, self.starts.tolist(), self.sizes.tolist(), strict=True)
        return {group: slice(start, start + size) for group, start, size in parts}

    @cached_property
    def _one_per_group(self) -> bool:
        return len(self.groups) == len(self.columns)

    def group_sums(self, by_feature: Vector) -> Vector:
        """The sum in each group, along the last axis."""
        if self._one_per_group:
            return by_feature
        return np.add.reduceat(by_feature, self.starts, axis=-1)

    def group_norms(self, by_feature: Vector) -> Vector:
        """The Euclidean norm in each group."""
        if self._one_per_group:
            return np.abs(by_feature)
        return np.sqrt(self.group_sums(by_feature * by_feature))

    def per_feature(self, by_group: NDArray[Any]) -> NDArray[Any]:
        """Each group's value, repeated for each of its features."""
        if self._one_per_group:
            return by_group
        return by_group.repeat(self.sizes, axis=-1)

    def only(self, kept_groups: Mask) -> "Features":
        return Features(
            list(compress(self.groups, kept_groups)),
            self.sizes[kept_groups],
            self.free[kept_groups],
            self.columns[self.per_feature(kept_groups)],
        )

    def __add__(self, other: "Features") -> "Features":
        return Features(
            self.groups + other.groups,
            np.concatenate([self.sizes, other.sizes]),
            np.concatenate([self.free, other.free]),
            np.concatenate([self.columns, other.columns]),
        )


class Fit(NamedTuple):
    """A log-linear model: features, and a weight for each."""

    features: Features
    weights: Vector

    def active(self) -> "Fit":
        """Without the groups whose weights are all zero, unless they are free."""
        features = self.features
        is_active = features.free | (features.group_norms(self.weights) > 0)
        return Fit(features.only(is_active), self.weights[features.per_feature(is_active)])

    def weights_for(self, other: "Fit") -> Vector:
        """Its own weights, in the other's places. For a group that it lacks, the other's."""
        places = {group: place for place, group in enumerate(self.features.groups)}
        features = other.features
        found = np.array([places.get(group, -1) for group in features.groups])
        shifts = features.per_feature(self.features.starts[found] - features.starts)
        is_shared = features.per_feature(found >= 0)
        weights = other.weights.copy()
        weights[is_shared] = self.weights[(np.arange(len(weights)) + shifts)[is_shared]]
        return weights

    def plus(self, entering: Features) -> "Fit":
        """The same distribution with more features, whose weights are zero."""
        weights = np.concatenate([self.weights, np.zeros(len(entering.columns))])
        return Fit(self.features + entering, weights)
