"""The lecture's Theorem 20.4: how much data L1 learning needs to come near the best model."""

from math import ceil, log, sqrt
from typing import Any

from sepset.base.errors import InputError
from sepset.learn.markov.model.design import Design


def pac_bound(design: Design, c: int, epsilon: float, delta: float, bound: float) -> dict[str, Any]:
    """For features over at most c variables, and weights whose L1 norm is at most `bound`."""
    if not all(variable.levels for variable in design.variables):
        raise InputError("--pac holds for categorical columns only. Leave it out, or --exclude.")
    n, d = len(design.variables), max(len(variable.levels) for variable in design.variables)
    spread = c * log(2 * n * d / delta)
    rows_needed = ceil(2 * spread * bound**2 / epsilon**2)
    return {
        "epsilon": epsilon,
        "delta": delta,
        "bound": bound,
        "lambda": sqrt(spread / (2 * design.rows)),
        "rows_needed": rows_needed,
        "enough_rows": design.rows >= rows_needed,
        "holds_for": "the exact likelihood with an L1 penalty on the weights of all indicators",
    }
