"""Sampling a table from a known model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sepset.api.result import GraphLike, Result, load
from sepset.base.cells import shield, to_csv
from sepset.base.errors import InputError, require_at_least, require_choice, require_known
from sepset.base.memory import require_memory
from sepset.base.names import Names, split_names
from sepset.graph.graph import Graph
from sepset.graph.paths import topological_order
from sepset.graph.patterns import extension
from sepset.models.bayesian import CategoricalNetwork, GaussianNetwork, random_dag

if TYPE_CHECKING:
    import pandas as pd


@dataclass
class Sample:
    """Simulated rows, and the graph that they came from."""

    data: "pd.DataFrame"
    truth: Result

    def to_csv(self) -> str:
        frame = self.data.copy(deep=False)
        for name in frame.select_dtypes("category"):
            frame[name] = frame[name].cat.rename_categories(_shield_level)
        rows = frame.to_csv(index=False, header=False, lineterminator="\n")
        return to_csv([map(shield, frame.columns)]) + rows


def _shield_level(level: str) -> str:
    return level if level.lstrip("+-").replace(".", "").isdigit() else shield(level)


def simulate(
    model: "GraphLike | None" = None,
    *,
    rows: int = 1000,
    nodes: int | None = None,
    degree: float | None = None,
    kind: str | None = None,
    levels: int | None = None,
    hide: Names = (),
    seed: int = 0,
) -> Sample:
    """Draw rows from a saved model, or with random parameters from a graph or a random DAG.

    The columns in `hide` are left out of the rows, and stay in the truth.
    """
    require_at_least("rows", rows, 1)
    require_at_least("nodes", nodes, 1)
    require_at_least("degree", degree, 0)
    require_at_least("levels", levels, 2)
    require_at_least("seed", seed, 0)
    require_choice("kind", kind or "categorical", ("categorical", "gaussian"))
    if (model is None) == (nodes is None) or (model is not None and degree is not None):
        raise InputError("Give either a MODEL file, or --nodes N [--degree D] for a random DAG.")
    rng = np.random.default_rng(seed)
    truth = None if model is None else load(model)
    width = len(truth.graph.nodes) if truth else nodes or 0
    require_memory(40 * rows * width, "The sample", "Ask for fewer --rows.")
    truth = truth or Result(random_dag(width, 3 if degree is None else degree, rng))
    if truth.model is None:
        dag = _as_dag(truth.graph)
        if kind == "gaussian":
            truth = Result(dag, model=GaussianNetwork.random(dag, rng))
        else:
            truth = Result(dag, model=CategoricalNetwork.random(dag, levels or 3, rng))
    elif kind or levels:
        raise InputError("This model has its own parameters. Leave out --kind and --levels.")
    assert truth.model is not None
    require_known(hidden := split_names(hide, truth.graph.nodes), truth.graph.nodes, "--hide")
    if len(set(hidden)) == width:
        raise InputError("--hide leaves no column. Hide fewer.")
    return Sample(truth.model.sample(rows, rng).drop(columns=hidden), truth)


def _as_dag(graph: Graph) -> Graph:
    if graph.kind in ("undirected", "pag") and graph.pairs():
        raise InputError(f"A graph of kind {graph.kind} has no parameters to draw. Give a DAG.")
    topological_order(graph)
    return extension(graph)
