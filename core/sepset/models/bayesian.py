"""Bayesian networks with parameters: categorical and linear Gaussian."""

from __future__ import annotations

from dataclasses import dataclass
from math import comb, prod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.errors import InputError
from sepset.graph.graph import Graph
from sepset.graph.paths import topological_order
from sepset.models.inference.sampling import draw_levels

if TYPE_CHECKING:
    import pandas as pd

MOST_TABLE_CELLS = 10**7


def require_table_fits(node: str, shape: list[int]) -> None:
    if prod(shape) > MOST_TABLE_CELLS:
        raise InputError(
            f"With its {len(shape) - 1} parents, {node!r} needs a table of over "
            f"{MOST_TABLE_CELLS:,} cells. Use a sparser graph."
        )


@dataclass
class CategoricalNetwork:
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
            log_odds = rng.normal(0, 0.3, levels)
            for _ in given:
                effect = rng.uniform(1, 2) * np.eye(levels)[rng.permutation(levels)]
                log_odds = log_odds[..., np.newaxis, :] + effect
            tables[node] = np.exp(log_odds) / np.exp(log_odds).sum(axis=-1, keepdims=True)
        names = tuple(f"s{level}" for level in range(levels))
        return cls(dict.fromkeys(dag.nodes, names), parents, tables)

    def sample(self, rows: int, rng: np.random.Generator) -> pd.DataFrame:
        import pandas as pd

        arcs = [(a, b, "-->") for b, given in self.parents.items() for a in given]
        codes: dict[str, NDArray[Any]] = {}
        for node in topological_order(Graph(self.levels, arcs)):
            chances = self.tables[node][tuple(codes[parent] for parent in self.parents[node])]
            codes[node] = draw_levels(np.broadcast_to(chances, (rows, chances.shape[-1])), rng)
        return pd.DataFrame(
            {n: pd.Categorical.from_codes(codes[n], pd.Index(s)) for n, s in self.levels.items()}
        )


@dataclass
class GaussianNetwork:
    """Each node is a weighted sum of its standardised parents, plus standard normal noise."""

    dag: Graph
    weights: dict[str, dict[str, float]]  # by node, parents first

    @classmethod
    def random(cls, dag: Graph, rng: np.random.Generator) -> GaussianNetwork:
        def weight() -> float:
            return float(rng.choice([-1, 1]) * rng.uniform(0.3, 0.9))

        order = topological_order(dag)
        return cls(dag, {node: {a: weight() for a in sorted(dag.parents(node))} for node in order})

    def sample(self, rows: int, rng: np.random.Generator) -> pd.DataFrame:
        import pandas as pd

        values: dict[str, NDArray[np.float64]] = {}
        for node, weights in self.weights.items():
            values[node] = rng.normal(size=rows)
            for parent, weight in weights.items():
                values[node] += weight * values[parent] / (values[parent].std() or 1)
        return pd.DataFrame({node: values[node].round(6) for node in self.dag.nodes})


def random_dag(nodes: int, degree: float, rng: np.random.Generator) -> Graph:
    """Uniformly chosen edges, as many as give that mean degree, along a random order."""
    names = [f"X{i}" for i in range(nodes)]
    dag, order = Graph(names, kind="dag"), rng.permutation(nodes)
    wanted = min(round(nodes * degree / 2), comb(nodes, 2))
    while wanted:
        early, late = (names[order[i]] for i in sorted(rng.integers(nodes, size=2)))
        if early != late and not dag.adjacent(early, late):
            dag.orient(early, late)
            wanted -= 1
    return dag
