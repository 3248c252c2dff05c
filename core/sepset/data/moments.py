"""A covariance matrix as a table, for the learners that need only means and covariances."""

import numpy as np

from sepset.base.arrays import Vector
from sepset.base.errors import InputError
from sepset.data.table import Column, Table

ROUNDING_REPAIR = 1e-6  # a smaller change of a correlation is not worth a word
LARGEST_REPAIR = 0.1  # a matrix that needs more has a wrong entry


def table_of_covariances(names: list[str], covariances: Vector, sample_size: int) -> Table:
    """p + 1 weighted rows with means 0 and these covariances, which have the divisor n - 1."""
    deviations = np.sqrt(covariances.diagonal())
    correlations = covariances / deviations / deviations[:, None]
    standardised = rows_with_correlations(correlations)
    repair = float(np.abs(standardised.T @ standardised / len(standardised) - correlations).max())
    if repair > LARGEST_REPAIR:
        raise InputError(
            "No table has these covariances: the matrix is far from positive definite. "
            "Check its entries and their signs."
        )
    rows = standardised * deviations * np.sqrt(1 - 1 / sample_size)
    columns = [Column(name, values.copy()) for name, values in zip(names, rows.T, strict=True)]
    weights = np.full(len(rows), sample_size / len(rows))
    table = Table(columns, weights=weights, has_real_rows=False)
    if repair > ROUNDING_REPAIR:
        table.warnings.append(
            "The matrix is not positive definite, as happens after rounding or pairwise deletion. "
            f"Its correlations were moved by up to {repair:.2g} to make it so."
        )
    return table


def rows_with_correlations(correlations: Vector) -> Vector:
    """p + 1 rows of p columns, each with mean 0 and mean square 1."""
    return _helmert_contrasts(len(correlations)) @ correlation_root(correlations)


def correlation_root(correlations: Vector) -> Vector:
    """R such that R'R is this matrix, with any negative eigenvalue raised to 0."""
    eigenvalues, eigenvectors = np.linalg.eigh(correlations)
    root = np.sqrt(np.maximum(eigenvalues, 0))[:, None] * eigenvectors.T
    return np.asarray(root / np.linalg.norm(root, axis=0))


def _helmert_contrasts(count: int) -> Vector:
    """So many uncorrelated columns of count + 1 rows, each with mean 0 and mean square 1."""
    k = np.arange(1, count + 1)
    contrasts = np.triu(np.ones((count + 1, count)))
    contrasts[k, k - 1] = -k
    return np.asarray(contrasts * np.sqrt((count + 1) / (k * (k + 1))))
