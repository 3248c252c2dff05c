"""A Bayesian network over numbers and categories, with a distribution for each node."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Vector
from sepset.base.rounding import rounded
from sepset.models.bayesian import (
    FORCED_SHIFT,
    NOTHING_FORCED,
    CategoricalNetwork,
    Forced,
    in_causal_order,
)
from sepset.models.inference.sampling import draw_levels
from sepset.models.regression import Term, Values, chances_of, design_of

if TYPE_CHECKING:
    import pandas as pd

SAMPLE_DIGITS = 7


@dataclass
class TableNode:
    """A category whose parents are all categories."""

    levels: tuple[str, ...]
    parents: tuple[str, ...]
    table: Vector  # an axis for each parent, then one for the node

    def draw(self, values: Values, rows: int, rng: np.random.Generator) -> NDArray[Any]:
        chances = self.table[tuple(values[parent] for parent in self.parents)]
        return draw_levels(np.broadcast_to(chances, (rows, len(self.levels))), rng)


@dataclass
class RegressionNode:
    """A number with normal noise of this `deviation`, or a category with logistic chances."""

    levels: tuple[str, ...]  # none for a number
    terms: list[Term]
    coefficients: Vector  # features × 1, or features × all levels but the first
    deviation: float = 0.0

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    def draw(self, values: Values, rows: int, rng: np.random.Generator) -> NDArray[Any]:
        seen = {term.name: term.within_range(values[term.name]) for term in self.terms}
        design = design_of(self.terms, seen, rows)
        if self.levels:
            return draw_levels(chances_of(design, self.coefficients), rng)
        return np.asarray(design @ self.coefficients[:, 0] + self.deviation * rng.normal(size=rows))


Node = TableNode | RegressionNode


@dataclass
class MixedNetwork:
    nodes: dict[str, Node]

    def sample(
        self, rows: int, rng: np.random.Generator, forced: Forced = NOTHING_FORCED
    ) -> pd.DataFrame:
        """Forward sampling."""
        import pandas as pd

        values: dict[str, NDArray[Any]] = {}
        for name in in_causal_order({name: node.parents for name, node in self.nodes.items()}):
            node = self.nodes[name]
            drawn = values[name] = node.draw(values, rows, rng)
            if name in forced:
                count = int(forced[name].sum())
                if node.levels:
                    drawn[forced[name]] = rng.integers(len(node.levels), size=count)
                else:
                    drawn[forced[name]] = drawn.mean() + drawn.std() * rng.normal(
                        FORCED_SHIFT, 1, count
                    )
        return pd.DataFrame(
            {
                name: pd.Categorical.from_codes(values[name], pd.Index(node.levels))
                if node.levels
                else [rounded(value, SAMPLE_DIGITS) for value in values[name].tolist()]
                for name, node in self.nodes.items()
            }
        )


def network_of_nodes(nodes: dict[str, Node]) -> CategoricalNetwork | MixedNetwork:
    """Categorical if it can be, since that is what BIF holds."""
    tables = {name: node.table for name, node in nodes.items() if isinstance(node, TableNode)}
    if len(tables) < len(nodes):
        return MixedNetwork(nodes)
    levels = {name: node.levels for name, node in nodes.items()}
    return CategoricalNetwork(levels, {name: node.parents for name, node in nodes.items()}, tables)
