"""Drawing a table's missing cells from a Bayesian network, by Gibbs sampling."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Indices, Vector
from sepset.data.table import Column, Table
from sepset.models.conditionals import Conditional, NumberGivenParents, fit_conditional


class Imputation:
    """A value for each gap. Nodes are the table's varying columns, and its rows have no weights.

    At first a gap holds the value of a random other row. An ordered column is a hidden normal
    number, of which an answer tells only the interval, so all of its rows are drawn.
    """

    def __init__(self, table: Table, rng: np.random.Generator) -> None:
        self._table = table
        self._rng = rng
        self._columns = table.varying()
        self._gaps = [np.flatnonzero(column.missing) for column in self._columns]
        self._levels = [0 if c.ordered else len(c.levels or ()) for c in self._columns]
        self._cuts: dict[int, Vector] = {}
        self._cells = {node: self._first_values(node) for node in range(len(self._columns))}

    def _first_values(self, node: int) -> NDArray[Any]:
        column, gaps = self._columns[node], self._gaps[node]
        values = column.values.copy()
        values[gaps] = self._rng.choice(values[~column.missing], len(gaps))
        if not column.levels:
            centre, unit = _centre_and_unit(column)
            return np.asarray((values - centre) / unit)
        if not column.ordered:
            return values.astype(np.intp)
        hidden = np.sort(self._rng.standard_normal(len(values)))
        self._cuts[node] = hidden[np.bincount(values).cumsum()[:-1] - 1]
        lowest_first = np.lexsort([self._rng.random(len(values)), values])
        return hidden[np.argsort(lowest_first)]

    def table(self) -> Table:
        """The table with the present values in its gaps."""
        filled = {c.name: self._filled(node) for node, c in enumerate(self._columns) if c.has_gaps}
        return replace(self._table, columns=[filled.get(c.name, c) for c in self._table.columns])

    def _filled(self, node: int) -> Column:
        column, gaps = self._columns[node], self._gaps[node]
        drawn = self._cells[node][gaps]
        if not column.levels:
            centre, unit = _centre_and_unit(column)
            drawn = centre + unit * drawn
        elif column.ordered:
            drawn = np.searchsorted(self._cuts[node], drawn)
        values = column.values.copy()
        values[gaps] = drawn
        return replace(column, values=values)

    def predict(self, node: int, predictors: list[int]) -> None:
        """Draw a node's gaps from its regression on these, fitted where the node is present."""
        present = ~self._columns[node].missing
        cells = {v: self._cells[v][present] for v in [node, *predictors]}
        self._draw(node, self._gaps[node], [fit_conditional(node, predictors, self._levels, cells)])

    def sweep(self, parents: list[list[int]]) -> None:
        """Fit the network to the present values, and draw each gap given the rest of its row."""
        factors: list[list[Conditional]] = [[] for _ in parents]
        for node, own in enumerate(parents):
            family = [node, *own]
            if any(len(self._rows_to_draw(v)) for v in family):
                conditional = fit_conditional(node, own, self._levels, self._cells)
                for v in family:
                    factors[v].append(conditional)
        for node, own_factors in enumerate(factors):
            rows = self._rows_to_draw(node)
            if len(rows):
                self._draw(node, rows, own_factors)

    def _rows_to_draw(self, node: int) -> Indices:
        return np.arange(self._table.rows) if node in self._cuts else self._gaps[node]

    def _draw(self, node: int, rows: Indices, factors: list[Conditional]) -> None:
        """Draw the node in these rows, in proportion to the product of the factors."""
        blanket = {v for factor in factors for v in [factor.node, *factor.parents]}
        cells = {v: self._cells[v][rows] for v in blanket}

        def log_density(of: list[Conditional], values: NDArray[Any]) -> Vector:
            """Values × rows."""
            total = np.zeros((len(values), len(rows)))
            for factor in of:
                total += factor.log_density({**cells, node: values})
            return total

        if self._levels[node]:
            each_level = np.arange(self._levels[node])[:, None]
            self._cells[node][rows] = self._draw_level(log_density(factors, each_level))
            return
        # Metropolis-Hastings: the normal factors propose, and the others accept or refuse.
        normal: list[Conditional] = [f for f in factors if isinstance(f, NumberGivenParents)]
        others = [factor for factor in factors if factor not in normal]
        proposal = self._draw_normal(*log_density(normal, np.array([[-1.0], [0.0], [1.0]])))
        old, new = log_density(others, np.stack([cells[node], proposal]))
        accepted = new - old >= -self._rng.standard_exponential(len(rows))
        if node in self._cuts:
            answers = self._columns[node].values[rows]
            accepted &= (answers < 0) | (answers == np.searchsorted(self._cuts[node], proposal))
        self._cells[node][rows[accepted]] = proposal[accepted]

    def _draw_level(self, log_density: Vector) -> Indices:
        cumulative = np.exp(log_density - log_density.max(axis=0)).cumsum(axis=0)
        point = self._rng.random(cumulative.shape[1]) * cumulative[-1]
        return np.asarray((cumulative[:-1] < point).sum(axis=0))

    def _draw_normal(self, at_minus_one: Vector, at_zero: Vector, at_one: Vector) -> Vector:
        """A normal's log density is a parabola, which these three points fix."""
        precision = 2 * at_zero - at_minus_one - at_one
        mean = (at_one - at_minus_one) / (2 * precision)
        return np.asarray(mean + self._rng.standard_normal(len(mean)) / np.sqrt(precision))


def _centre_and_unit(column: Column) -> tuple[float, float]:
    """The mean and the standard deviation of the values that are present."""
    magnitude = max(map(abs, column.extremes))  # divided out, so that no square overflows
    present = column.values[~column.missing] / magnitude
    return magnitude * present.mean(), magnitude * present.std()
