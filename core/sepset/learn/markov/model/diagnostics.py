"""Warnings about data that leave some weights to the penalty alone."""

import numpy as np

from sepset.base.errors import listed
from sepset.learn.markov.model.design import Design

SINGULAR_EIGENVALUE = 1e-6
"""Below this variance, a combination of standardised columns counts as constant."""


def design_warnings(design: Design) -> list[str]:
    warnings = _collinearity_warnings(design)
    if len(design.variables) >= design.rows:
        warnings.append("There are no more rows than columns, so only strong edges can show.")
    with_single_row = [
        variable.name
        for variable in design.variables
        if variable.levels and round(variable.frequencies.min() * design.rows) <= 1
    ]
    if with_single_row:
        names = listed(with_single_row)
        warnings.append(f"A level is seen only once in {names}. Its weights are unsure.")
    return warnings


def _collinearity_warnings(design: Design) -> list[str]:
    """For derived columns that were not set aside, as with --no-derived."""
    continuous = [v for v, variable in enumerate(design.variables) if not variable.levels]
    # With too few rows the matrix is always singular, and that has a warning of its own.
    if not 0 < len(continuous) < design.rows:
        return []
    columns = design.starts[continuous]
    if np.linalg.eigvalsh(design.moments[np.ix_(columns, columns)])[0] < SINGULAR_EIGENVALUE:
        return ["The covariance is nearly singular: a column follows from others."]
    return []
