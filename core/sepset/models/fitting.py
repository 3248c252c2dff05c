"""A Bayesian network's probability tables, estimated from rows."""

from math import prod

import numpy as np

from sepset.base.errors import InputError, listed
from sepset.data.table import Table
from sepset.graph.graph import Graph
from sepset.graph.patterns import extension
from sepset.models.bayesian import CategoricalNetwork, require_table_fits


def require_categorical(given: object) -> None:
    if not isinstance(given, Table):
        raise InputError("BIF's probability tables need rows. Give DATA, or save as .json.")
    if continuous := [column.name for column in given.columns if not column.levels]:
        raise InputError(
            f"BIF is for categorical columns, but these are continuous: {listed(continuous)}. "
            "Save the graph as .json, or --exclude them."
        )


def fitted(pattern: Graph, table: Table) -> CategoricalNetwork:
    """One DAG of the pattern. Each table uses the rows that are complete for its variables.

    One imaginary row is spread over each table, so that no chance is 0, and so that all DAGs of
    the pattern give the same distribution.
    """
    require_categorical(table)
    dag = extension(pattern)
    levels = {column.name: column.levels or () for column in table.columns}
    parents = {node: tuple(sorted(dag.parents(node))) for node in levels}
    tables = {}
    for node, given in parents.items():
        shape = [len(levels[name]) for name in (*given, node)]
        require_table_fits(node, shape)
        codes = np.stack([table.column(name).values for name in (*given, node)])
        cells = np.ravel_multi_index(tuple(codes[:, codes.min(axis=0) >= 0]), shape)
        counts = np.bincount(cells, minlength=prod(shape)).reshape(shape) + 1 / prod(shape)
        tables[node] = counts / counts.sum(axis=-1, keepdims=True)
    return CategoricalNetwork(levels, parents, tables)
