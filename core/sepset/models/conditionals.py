"""The distribution of a node given its parents, in the form that the scores assume.

Nodes are indices. `levels` has each node's number of levels, and 0 for a standardised number.
"""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Indices, Vector

Cells: TypeAlias = Mapping[int, NDArray[Any]]
"""Values of some nodes. The arrays broadcast, so one node can try many values in each row."""

RIDGE = 1e-6
"""Keeps a regression defined when its features are collinear."""
LEAST_VARIANCE = 1e-8
"""A number that its parents determine still needs a density."""
IMAGINARY_ROWS = 1.0
"""Each setting of the parents has so many more rows, shared as the node's own frequencies are."""


class Regression:
    """Least squares for some numbers at once. Each predictor adds an effect of its own."""

    def __init__(
        self, targets: list[int], predictors: list[int], levels: Sequence[int], cells: Cells
    ) -> None:
        responses = np.column_stack([cells[v] for v in targets])
        blocks = [np.ones((1, len(responses)))]
        for v in predictors:
            each_level = np.arange(levels[v])[:, None]
            blocks.append(cells[v] == each_level if levels[v] else cells[v][None])
        design = np.concatenate(blocks)
        gram = design @ design.T + RIDGE * np.eye(len(design))
        coefficients = np.linalg.solve(gram, design @ responses)
        residuals = responses - design.T @ coefficients
        spread = residuals.T @ residuals / len(residuals)

        self.covariance = spread + LEAST_VARIANCE * np.eye(len(targets))
        self._intercept, *effects = np.split(coefficients, np.cumsum([len(b) for b in blocks[:-1]]))
        self.effects = dict(zip(predictors, effects, strict=True))
        self._levels = levels

    def mean(self, given: list[int], cells: Cells) -> Vector:
        """The intercept plus the effects of these predictors. The last axis is the targets'."""
        total = self._intercept[0]
        for v in given:
            effect = self.effects[v]
            total = total + (effect[cells[v]] if self._levels[v] else cells[v][..., None] * effect)
        return np.asarray(total)


class NumberGivenParents:
    """Normal, with a mean that is additive in the parents."""

    def __init__(self, node: int, parents: list[int], levels: Sequence[int], cells: Cells) -> None:
        self.node = node
        self.parents = parents
        self._regression = Regression([node], parents, levels, cells)

    def log_density(self, cells: Cells) -> Vector:
        """Up to a constant."""
        residual = cells[self.node] - self._regression.mean(self.parents, cells)[..., 0]
        return np.asarray(-(residual**2) / (2 * self._regression.covariance[0, 0]))


class LevelGivenParents:
    """P(c | d, x) is proportional to P(c | d) N(x; b(d) + m(c), S).

    Here d are the categorical parents, P(c | d) is a table, and x are the other parents. The
    normal density is that of a regression of x on d and c (linear discriminant analysis).
    """

    def __init__(self, node: int, parents: list[int], levels: Sequence[int], cells: Cells) -> None:
        self.node = node
        self.parents = parents
        self._levels = levels
        self._categorical = [v for v in parents if levels[v]]
        self._numbers = [v for v in parents if not levels[v]]

        width = levels[node]
        size = width * prod(levels[v] for v in self._categorical)
        counts = np.bincount(self._setting(cells) * width + cells[node], minlength=size)
        table = counts.reshape(-1, width)
        frequencies = table.sum(axis=0) + 1
        smoothed = table + IMAGINARY_ROWS * frequencies / frequencies.sum()
        self._log_table = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
        if self._numbers:
            self._regression = Regression(self._numbers, [*self._categorical, node], levels, cells)
            shifts = self._regression.effects[node]
            self._slopes = np.linalg.solve(self._regression.covariance, shifts.T)
            self._offsets = -(shifts * self._slopes.T).sum(axis=1) / 2

    def _setting(self, cells: Cells) -> Indices:
        """The row of the table that the categorical parents pick."""
        setting = np.zeros(1, np.intp)
        for v in self._categorical:
            setting = setting * self._levels[v] + cells[v]
        return setting

    def log_density(self, cells: Cells) -> Vector:
        setting = self._setting(cells)
        if not self._numbers:
            return np.asarray(self._log_table[setting, cells[self.node]])
        level, *numbers = np.broadcast_arrays(*(cells[v] for v in [self.node, *self._numbers]))
        centred = np.stack(numbers, axis=-1) - self._regression.mean(self._categorical, cells)
        log_odds = self._log_table[setting] + centred @ self._slopes + self._offsets
        log_odds -= log_odds.max(axis=-1, keepdims=True)
        level = np.broadcast_to(level, log_odds.shape[:-1])
        own = np.take_along_axis(log_odds, level[..., None], axis=-1)[..., 0]
        return np.asarray(own - np.log(np.exp(log_odds).sum(axis=-1)))


Conditional: TypeAlias = NumberGivenParents | LevelGivenParents


def fit_conditional(
    node: int, parents: list[int], levels: Sequence[int], cells: Cells
) -> Conditional:
    kind = LevelGivenParents if levels[node] else NumberGivenParents
    return kind(node, parents, levels, cells)
