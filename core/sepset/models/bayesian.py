"""Bayesian networks with parameters: categorical and linear Gaussian."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import comb, prod
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Mask
from sepset.base.errors import InputError
from sepset.graph.graph import Graph
from sepset.graph.paths import topological_order
from sepset.models.inference.sampling import draw_levels

if TYPE_CHECKING:
    import pandas as pd

MOST_TABLE_CELLS = 10**7
"""In one node's probability table, which is then 80 MB."""

# The parameters of random networks: each edge is strong enough to be found, and none decides all.
BASE_LOG_ODDS_DEVIATION = 0.3
PARENT_LOG_ODDS_RANGE = (1, 2)
WEIGHT_RANGE = (0.3, 0.9)

SAMPLE_DECIMALS = 6

Forced: TypeAlias = Mapping[str, Mask]
"""For some variables, the rows in which an experiment sets them: a category to any level alike."""
NOTHING_FORCED: Forced = {}
FORCED_SHIFT = 2
"""A forced number is normal, so many deviations above its usual mean."""


def in_causal_order(parents: Mapping[str, Sequence[str]]) -> list[str]:
    edges = [(a, b, "-->") for b, given in parents.items() for a in given]
    return topological_order(Graph(parents, edges))


def require_table_fits(node: str, shape: list[int]) -> None:
    """Refuse a table of this shape, the parents' axes and then the node's, if it is too big."""
    if prod(shape) > MOST_TABLE_CELLS:
        raise InputError(
            f"With its {len(shape) - 1} parents, {node!r} needs a table of over "
            f"{MOST_TABLE_CELLS:,} cells. Use a sparser graph."
        )


@dataclass
class CategoricalNetwork:
    """P(x) is the product over the nodes of tables[node][its parents' levels, its own level]."""

    levels: dict[str, tuple[str, ...]]
    parents: dict[str, tuple[str, ...]]
    tables: dict[str, NDArray[np.float64]]  # an axis for each parent, then one for the node

    @classmethod
    def random(cls, dag: Graph, levels: int, rng: np.random.Generator) -> CategoricalNetwork:
        """Each parent's level adds log-odds to a level of its own, so that every edge matters."""
        parents = {node: tuple(sorted(dag.parents(node))) for node in topological_order(dag)}
        tables = {}
        for node, given in parents.items():
            require_table_fits(node, [levels] * (len(given) + 1))
            log_odds = rng.normal(0, BASE_LOG_ODDS_DEVIATION, levels)
            for _ in given:
                strength = rng.uniform(*PARENT_LOG_ODDS_RANGE)
                favoured = np.eye(levels)[rng.permutation(levels)]  # parent's level × node's
                log_odds = log_odds[..., np.newaxis, :] + strength * favoured
            odds = np.exp(log_odds)
            tables[node] = odds / odds.sum(axis=-1, keepdims=True)
        names = tuple(f"s{level}" for level in range(levels))
        return cls(dict.fromkeys(dag.nodes, names), parents, tables)

    def sample(
        self, rows: int, rng: np.random.Generator, forced: Forced = NOTHING_FORCED
    ) -> pd.DataFrame:
        """Forward sampling: each node after its parents, from its table's row for them."""
        import pandas as pd

        codes: dict[str, NDArray[Any]] = {}
        for node in in_causal_order(self.parents):
            parent_codes = tuple(codes[parent] for parent in self.parents[node])
            probabilities = self.tables[node][parent_codes]
            shape = (rows, probabilities.shape[-1])  # a root has one distribution for all rows
            codes[node] = draw_levels(np.broadcast_to(probabilities, shape), rng)
            if node in forced:
                codes[node][forced[node]] = rng.integers(shape[1], size=forced[node].sum())
        columns = {
            node: pd.Categorical.from_codes(codes[node], pd.Index(levels))
            for node, levels in self.levels.items()
        }
        return pd.DataFrame(columns)


@dataclass
class GaussianNetwork:
    """Each node is a weighted sum of its standardised parents, plus standard normal noise."""

    dag: Graph
    weights: dict[str, dict[str, float]]  # by node and then parent; the nodes in topological order

    @classmethod
    def random(cls, dag: Graph, rng: np.random.Generator) -> GaussianNetwork:
        """Each weight has a random sign, and a size in `WEIGHT_RANGE`."""

        def draw_weight() -> float:
            return float(rng.choice([-1, 1]) * rng.uniform(*WEIGHT_RANGE))

        weights = {
            node: {parent: draw_weight() for parent in sorted(dag.parents(node))}
            for node in topological_order(dag)
        }
        return cls(dag, weights)

    def sample(
        self, rows: int, rng: np.random.Generator, forced: Forced = NOTHING_FORCED
    ) -> pd.DataFrame:
        """Forward sampling. A parent is standardised by its deviation in this very sample."""
        import pandas as pd

        values: dict[str, NDArray[np.float64]] = {}
        for node, weights in self.weights.items():
            values[node] = rng.normal(size=rows)
            for parent, weight in weights.items():
                deviation = values[parent].std() or 1  # it is 0 in a sample of one row
                values[node] += weight * values[parent] / deviation
            if node in forced:
                values[node][forced[node]] = rng.normal(FORCED_SHIFT, 1, forced[node].sum())
        return pd.DataFrame({node: values[node].round(SAMPLE_DECIMALS) for node in self.dag.nodes})


def random_dag(nodes: int, degree: float, rng: np.random.Generator) -> Graph:
    """Uniformly chosen edges, as many as give that mean degree, along a random order."""
    names = [f"X{i}" for i in range(nodes)]
    dag = Graph(names, kind="dag")
    order = [names[i] for i in rng.permutation(nodes)]
    edges_left = min(round(nodes * degree / 2), comb(nodes, 2))
    while edges_left:
        first, second = sorted(rng.integers(nodes, size=2))
        early, late = order[first], order[second]
        if early != late and not dag.adjacent(early, late):
            dag.orient(early, late)
            edges_left -= 1
    return dag
