"""All the features that a model may have, and the gradients of those that it has not."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, combinations, product
from math import comb, prod
from typing import NamedTuple

import numpy as np

from sepset.base.arrays import Indices, Vector
from sepset.base.memory import require_memory
from sepset.graph.graph import Pair
from sepset.learn.markov.model.design import Design
from sepset.learn.markov.model.features import Features, Fit, Group
from sepset.learn.markov.objectives.objective import Loss

MOST_CONTEXTS_IN_FULL = 500
WAY_OUT = "Use a larger --lambda, a lower --order or fewer --columns, or merge rare levels."


class Frontier(NamedTuple):
    """A figure for each group that is one of the `contexts` and one unit more."""

    contexts: list[Group]
    figures: Vector  # contexts × units


class Space:
    """Groups of up to `order` units, each of another variable.

    A unit is a whole variable if the space goes `by_factor`, and else one column of the design.
    """

    def __init__(
        self,
        design: Design,
        order: int,
        by_factor: bool,
        forbidden: Iterable[Pair] = (),
        required: Iterable[Pair] = (),
    ) -> None:
        self.design, self.order = design, max(2, min(order, len(design.variables)))
        self.by_factor = by_factor
        self._starts = design.starts if by_factor else np.arange(design.ones + 1)
        self._widths = np.diff(self._starts)
        self._owner: list[int] = design.owner[self._starts[:-1]].tolist()
        self._index = {variable.name: v for v, variable in enumerate(design.variables)}
        self.allowed = ~np.eye(len(design.variables), dtype=bool)
        for a, b in self.scopes_of(forbidden):
            self.allowed[a, b] = self.allowed[b, a] = False
        self.required = self.scopes_of(required)
        self.units = units = len(self._owner)
        self.is_small = comb(units, min(self.order - 1, units // 2)) <= MOST_CONTEXTS_IN_FULL

    def scope(self, group: Group) -> Group:
        """A group's variables."""
        return tuple(self._owner[unit] for unit in group)

    def columns_of(self, unit: int) -> slice:
        return slice(self._starts[unit], self._starts[unit + 1])

    def size(self, group: Group) -> int:
        return prod(int(self._widths[unit]) for unit in group)

    @contextmanager
    def forbidding(self, edges: Iterable[Group]) -> Iterator[None]:
        allowed, self.allowed = self.allowed, self.allowed.copy()
        for a, b in edges:
            self.allowed[a, b] = self.allowed[b, a] = False
        yield
        self.allowed = allowed

    def scopes_of(self, pairs: Iterable[Pair]) -> list[Group]:
        """Without the pairs that involve a constant column."""
        known = (sorted(self._index.get(name, -1) for name in names) for names in pairs)
        return sorted({(a, b) for a, b in known if a >= 0})

    def groups_over(self, scopes: Iterable[Group]) -> list[Group]:
        first = np.searchsorted(self._owner, range(len(self.allowed) + 1)).tolist()
        units = ([range(first[v], first[v + 1]) for v in scope] for scope in scopes)
        return [group for ranges in units for group in product(*ranges)]

    def features(self, groups: Sequence[Group]) -> Features:
        padding = (len(self._owner),) * self.order  # a last unit: the column of ones
        units = np.array([(g + padding)[: self.order] for g in groups], int).reshape(-1, self.order)
        widths = np.append(self._widths, 1)[units]
        require_memory(1500 * widths.prod(axis=1, dtype=float).sum(), "This model", WAY_OUT)
        sizes = widths.prod(axis=1)
        place = np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
        columns = self._starts[units].repeat(sizes, axis=0)
        for axis in reversed(range(self.order)):
            place, offset = np.divmod(place, widths[:, axis].repeat(sizes))
            columns[:, axis] += offset
        return Features(list(groups), sizes, np.zeros(len(groups), bool), columns.astype(np.int32))

    def independent(self) -> Fit:
        """The best model in which no variable depends on another, with the required edges at 0."""
        variables = self.design.variables
        weights = [
            np.linalg.lstsq(v.basis - v.basis.mean(axis=0), np.log(v.frequencies))[0]
            if v.levels
            else np.zeros(1)
            for v in variables
        ]
        squares = [(v, v) for v, variable in enumerate(variables) if not variable.levels]
        scopes = [*((v,) for v in range(len(variables))), *squares]
        singles = self.features(self.groups_over(scopes))
        fit = Fit(singles, np.concatenate([*weights, np.full(len(squares), -0.5)]))
        features, padded = fit.plus(self.features(self.groups_over(self.required)))
        return Fit(replace(features, free=np.ones(len(features.groups), bool)), padded)

    def contexts(self, active: Collection[Group]) -> Iterator[list[Group]]:
        """The groups to grow from, by size: the active ones, or in a small space all of them."""
        units = range(len(self._owner))
        yield [(unit,) for unit in units]
        for size in range(2, self.order):
            groups = combinations(units, size) if self.is_small else active
            if fitting := sorted(g for g in groups if len(g) == size and self.admits(g)):
                yield fitting

    def admits(self, group: Group) -> bool:
        return all(self.allowed[a, b] for a, b in combinations(self.scope(group), 2))

    def gradients(self, loss: Loss, weights: Vector, contexts: list[Group]) -> Vector:
        """Of each of the contexts' features times each column."""
        columns = self.features(contexts).columns
        require_memory(24 * len(columns) * self.design.ones, "This model", WAY_OUT)
        return loss.beside(weights, columns[:, : len(contexts[0])])

    def steepness(self, gradients: Vector, contexts: list[Group]) -> Frontier:
        """The root mean square of each grown group's gradient."""
        squares = np.square(gradients)
        if len(self._owner) < self.design.ones:
            features = self.features(contexts)
            squares = np.add.reduceat(squares, features.starts, axis=0) / features.sizes[:, None]
            squares = np.add.reduceat(squares, self._starts[:-1], axis=1) / self._widths
        return Frontier(contexts, np.sqrt(squares) * self.open_to(contexts))

    def open_to(self, contexts: list[Group]) -> Indices:
        """Whether each unit may join each context."""
        scopes = np.array(self._owner)[np.array(contexts)]
        return np.asarray(self.allowed[scopes].all(axis=1)[:, self._owner])

    def dimension(self, scope: Group, columns: Indices) -> int:
        """The rank of some features over one scope, of which indicators can be redundant."""
        variables = [self.design.variables[v] for v in scope]
        if len(columns) < 3 or all(v.basis.shape[1] != len(v.levels) for v in variables):
            return len(columns)
        local = (columns[:, : len(scope)] - self.design.starts[list(scope)]).T
        grams = (v.basis.T @ v.basis if v.levels else np.ones((1, 1)) for v in variables)
        gram = prod(g[np.ix_(c, c)] for g, c in zip(grams, local, strict=True))
        return int(np.linalg.matrix_rank(gram, tol=1e-9, hermitian=True))

    def dimensions(self, features: Features) -> dict[Group, int]:
        """The model's dimension, by scope. Centred features of two scopes are never redundant."""
        if all(v.basis.shape[1] != len(v.levels) for v in self.design.variables):
            return {scope: len(places) for scope, places in self.by_scope(features).items()}
        by_scope = self.by_scope(features).items()
        return {scope: self.dimension(scope, features.columns[rows]) for scope, rows in by_scope}

    def by_scope(self, features: Features) -> dict[Group, list[int]]:
        """The places of the features over each set of variables."""
        places: dict[Group, list[int]] = {}
        spans = zip(features.groups, features.starts.tolist(), features.sizes.tolist(), strict=True)
        for group, start, size in spans:
            places.setdefault(self.scope(group), []).extend(range(start, start + size))
        return places


def ranked(
    frontiers: Iterable[Frontier], above: float, known: Collection[Group]
) -> Iterator[tuple[float, Group]]:
    """The groups whose figure is above a bar, highest first, but for those `known`."""
    frontiers = list(frontiers)
    places = [np.nonzero(frontier.figures > above) for frontier in frontiers]
    figures = np.concatenate([f.figures[at] for f, at in zip(frontiers, places, strict=True)])
    offsets = np.cumsum([0, *(len(frontier.contexts) for frontier in frontiers)])
    rows = np.concatenate([at[0] + offset for at, offset in zip(places, offsets, strict=False)])
    units = np.concatenate([at[1] for at in places])
    contexts, seen = list(chain.from_iterable(f.contexts for f in frontiers)), set(known)
    order = np.argsort(-figures, kind="stable")
    for start in range(0, len(order), 4096):  # callers mostly want only the first few
        part = order[start : start + 4096]
        for figure, row, unit in zip(
            *(a[part].tolist() for a in (figures, rows, units)), strict=True
        ):
            if (group := tuple(sorted((*contexts[row], unit)))) not in seen:
                seen.add(group)
                yield figure, group
