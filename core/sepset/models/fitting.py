"""A Bayesian network's parameters, estimated from rows."""

from dataclasses import replace
from math import prod, sqrt

import numpy as np

from sepset.base.arrays import Vector
from sepset.base.errors import InputError
from sepset.data.curves.residuals import Residuals
from sepset.data.curves.splines import BENDS
from sepset.data.table import Column, Table
from sepset.graph.graph import Graph
from sepset.graph.patterns import extension
from sepset.models.bayesian import CategoricalNetwork, require_table_fits
from sepset.models.mixed import MixedNetwork, Node, RegressionNode, TableNode, network_of_nodes
from sepset.models.regression import Term, design_of, least_squares, logistic


def fitted(pattern: Graph, table: Table) -> CategoricalNetwork | MixedNetwork:
    """One DAG of the pattern. Each node uses the rows that are complete for its family, and in
    which it was not forced."""
    dag = extension(pattern)
    nodes = {name: _node(name, sorted(dag.parents(name)), table) for name in table.names}
    return network_of_nodes(nodes)


def _node(name: str, parents: list[str], table: Table) -> Node:
    family = replace(table, columns=[table.column(each) for each in [*parents, name]])
    usable = family.complete_rows() & ~table.forced(name)
    *given, own = (replace(column, values=column.values[usable]) for column in family.columns)
    weights = table.row_weights()[usable]
    if all(column.levels for column in family.columns):
        return _table_node(own, given, weights)
    if not usable.any():
        raise InputError(f"No row has {name!r} and all its parents, to fit it to. --exclude it.")

    curved = [] if own.levels else _worth_bending(family.take(usable))
    terms = [Term.of(column, weights, column.name in curved) for column in given]
    design = design_of(terms, {column.name: column.values for column in given}, len(weights))
    if own.levels:
        return RegressionNode(
            own.levels, terms, logistic(design, own.values, len(own.levels), weights)
        )
    coefficients = least_squares(design, own.values, weights)
    squares = weights @ (own.values - design @ coefficients) ** 2
    deviation = sqrt(squares / max(weights.sum() - len(coefficients), 1))
    return RegressionNode((), terms, coefficients[:, None], deviation)


def _worth_bending(family: Table) -> list[str]:
    """The parents whose curve scores better than their line. The last column is the child.

    A column of few values is drawn between them too, where its curve would swing freely.
    """
    *given, own = family.columns
    fits, parents = Residuals(family), [column.name for column in given]
    candidates = [
        column.name
        for column in given
        if column.name in family.curved and len(np.unique(column.values)) > 2 * BENDS
    ]
    straight = fits.score(own.name, parents) if candidates else 0
    return [name for name in candidates if fits.score(own.name, parents, [name]) > straight]


def _table_node(own: Column, given: list[Column], weights: Vector) -> TableNode:
    """P(level | parents) is proportional to its count + 1 / (cells of the table).

    That is the BDeu prior of one imaginary row: no probability is 0, and all DAGs of the pattern
    give the same distribution.
    """
    family = [*given, own]
    shape = [len(column.levels or ()) for column in family]
    require_table_fits(own.name, shape)
    cells = np.ravel_multi_index([column.values for column in family], shape)
    counts = np.bincount(cells, weights, minlength=prod(shape)).reshape(shape) + 1 / prod(shape)
    parents = tuple(column.name for column in given)
    return TableNode(own.levels or (), parents, counts / counts.sum(axis=-1, keepdims=True))
