"""Linear relations that hold in every row, up to rounding."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sepset.base.arrays import Vector
from sepset.data.derived.blocks import Block, suspect_blocks
from sepset.data.derived.derivation import FEWEST_WITNESSES, witnesses
from sepset.data.derived.numbers import centred, correlations_of, precision_of
from sepset.data.table import Table

# Shares of a column's variance that a relation may leave unexplained.
ROUNDED_SHARE = 1e-3  # if the columns' last decimal places account for it
PLAIN_SUM_SHARE = 1e-5  # if each coefficient is 1 or -1, as in numbers that were stored short
EXACT_SHARE = 1e-9


@dataclass(frozen=True)
class Relation:
    """coefficients @ values = constant, where values holds the columns' complete rows."""

    columns: Block
    coefficients: Vector
    constant: float
    values: Vector
    weights: Vector


def find_relations(columns: Block, table: Table) -> list[Relation]:
    """Relations from which no column can be spared, the shortest first."""
    if table.has_real_rows:
        blocks = {_names(block): block for block in suspect_blocks(columns)}
    else:
        blocks = {_names(columns): columns} if table.sample_size > len(columns) else {}
    found: dict[tuple[str, ...], Relation | None] = {}
    for block in blocks.values():
        for members in _dependent_sets(block, table):
            if _names(members) not in found:
                found[_names(members)] = _verified(members, table)
    shortest_first = sorted(found, key=lambda names: (len(names), names))
    return [relation for relation in map(found.get, shortest_first) if relation]


def _names(block: Block) -> tuple[str, ...]:
    return tuple(column.name for column in block)


def _complete_rows(block: Block, table: Table) -> tuple[Vector, Vector]:
    values = np.array([column.at(slice(None)) for column in block])
    weights = np.ones(table.rows) if table.weights is None else table.weights
    complete = ~np.isnan(values).any(axis=0)
    return (values, weights) if complete.all() else (values[:, complete], weights[complete])


def _covariances(values: Vector, weights: Vector) -> Vector:
    scaled = centred(values, weights) * np.sqrt(weights / weights.sum())
    return np.asarray(scaled @ scaled.T)


def _dependent_sets(block: Block, table: Table) -> Iterator[Block]:
    """Take out the best explained column, with those that explain it, until none is explained."""
    correlations = correlations_of(_covariances(*_complete_rows(block, table)))
    left = np.arange(len(block))
    while len(left) > 1:
        precision = precision_of(correlations[np.ix_(left, left)])
        target = _first_largest(precision.diagonal())
        unexplained = 1 / precision[target, target]
        if unexplained > ROUNDED_SHARE:
            return
        coefficients = precision[target] * unexplained
        involved = left[coefficients**2 > max(unexplained, EXACT_SHARE) / 10]
        members = _without_spare_columns(correlations, int(left[target]), involved.tolist())
        if len(members) > 1:
            yield [block[i] for i in members]
        left = np.delete(left, target)


def _first_largest(values: Vector) -> int:
    """Near ties go to the first, so that the order in which rows were summed settles nothing."""
    return int(np.argmax(values >= 0.99 * values.max()))


def _without_spare_columns(correlations: Vector, target: int, members: list[int]) -> list[int]:
    """Backward elimination, while a column's loss would not double what is unexplained."""
    while len(members) > 2:
        others = [i for i in members if i != target]
        precision = precision_of(correlations[np.ix_(others, others)])
        coefficients = np.linalg.solve(
            correlations[np.ix_(others, others)] + 1e-11 * np.eye(len(others)),
            correlations[others, target],
        )
        bearable = max(1 - coefficients @ correlations[others, target], EXACT_SHARE)
        losses = coefficients**2 / precision.diagonal()
        if losses.min() > bearable:
            break
        members.remove(others[_first_largest(1 / np.maximum(losses, EXACT_SHARE))])
    return members


def _verified(members: Block, table: Table) -> Relation | None:
    """The relation among these columns, if it holds in all the rows that have them."""
    values, weights = _complete_rows(members, table)
    covariances = _covariances(values, weights)
    deviations = np.sqrt(covariances.diagonal())
    standardised = np.linalg.eigh(correlations_of(covariances)).eigenvectors[:, 0]
    largest = _first_largest(np.abs(standardised))
    # Scaled so that the largest term has variance 1, and variances are shares of it.
    coefficients = standardised / standardised[largest] / deviations
    unexplained = coefficients @ covariances @ coefficients
    is_plain = np.allclose(np.abs(coefficients), abs(coefficients[largest]), rtol=0.01, atol=0)
    if is_plain:
        coefficients = np.sign(coefficients) * abs(coefficients[largest])
    if unexplained > (PLAIN_SUM_SHARE if is_plain else EXACT_SHARE):
        if unexplained > ROUNDED_SHARE or not table.has_real_rows:
            return None
        rounding = coefficients**2 @ [column.rounding_variance for column in members]
        if unexplained > 1.5 * rounding:
            return None
    if table.has_real_rows and not _is_evident(values, weights):
        return None
    constant = float(np.average(coefficients @ values, weights=weights))
    return Relation(members, coefficients, constant, values, weights)


def _is_evident(values: Vector, weights: Vector) -> bool:
    """Each coefficient can be chosen to suit one row, and so takes one witness."""
    counts = (np.bincount(np.unique(row, return_inverse=True)[1], weights) for row in values)
    return any(witnesses(each) >= FEWEST_WITNESSES + len(values) for each in counts)
