"""A Bayesian network's probability tables, estimated from rows."""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.errors import InputError, listed
from sepset.data.table import Table
from sepset.graph.graph import Graph
from sepset.graph.patterns import extension
from sepset.models.bayesian import CategoricalNetwork, require_table_fits


def require_categorical(given: object) -> None:
    """Refuse any input but a table whose columns are all categorical."""
    if not isinstance(given, Table):
        raise InputError("BIF's probability tables need rows. Give DATA, or save as .json.")
    continuous = [column.name for column in given.columns if not column.levels]
    if continuous:
        raise InputError(
            f"BIF is for categorical columns, but these are continuous: {listed(continuous)}. "
            "Save the graph as .json, or --exclude them."
        )


def fitted(pattern: Graph, table: Table) -> CategoricalNetwork:
    """One DAG of the pattern. Each table uses the rows that are complete for its variables.

    P(level | parents) is proportional to its count + 1 / (cells of the table). That is the BDeu
    prior of one imaginary row: no probability is 0, and all DAGs of the pattern give the same
    distribution.
    """
    require_categorical(table)
    dag = extension(pattern)
    levels = {column.name: column.levels or () for column in table.columns}
    parents = {node: tuple(sorted(dag.parents(node))) for node in levels}
    tables = {}
    for node, given in parents.items():
        family = [*given, node]
        shape = [len(levels[name]) for name in family]
        require_table_fits(node, shape)
        counts = _count_cells(table, family, shape) + 1 / prod(shape)
        tables[node] = counts / counts.sum(axis=-1, keepdims=True)
    return CategoricalNetwork(levels, parents, tables)


def _count_cells(table: Table, names: list[str], shape: list[int]) -> NDArray[Any]:
    """The contingency table of these columns, over the rows with no gap in any of them."""
    codes = np.stack([table.column(name).values for name in names])
    is_complete = codes.min(axis=0) >= 0  # a gap has a negative code
    cells = np.ravel_multi_index(tuple(codes[:, is_complete]), shape)
    weights = None if table.weights is None else table.weights[is_complete]
    return np.bincount(cells, weights, minlength=prod(shape)).reshape(shape)
