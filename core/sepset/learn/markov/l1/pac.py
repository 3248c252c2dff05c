"""The lecture's Theorem 20.4: how much data L1 learning needs to come near the best model."""

from math import ceil, log, sqrt
from typing import NamedTuple

from sepset.base.errors import InputError
from sepset.learn.markov.model.design import Design
from sepset.results.reports import PacBound


class PacTarget(NamedTuple):
    """With probability 1 - δ, come within ε of the best model whose weights are bounded by B."""

    epsilon: float
    """ε: the excess divergence that is tolerated, in nats a row."""
    delta: float
    """δ: the chance of failure that is tolerated."""
    bound: float
    """B: the largest L1 norm of the weights, among the models to compete with."""


def pac_bound(design: Design, order: int, target: PacTarget) -> PacBound:
    """The penalty that the theorem prescribes, and the rows that it needs.

    For M rows of n variables with at most d levels, and features over at most c = `order` of them,

        lambda = √(c log(2nd/δ) / 2M),  and the target is met if  M ≥ 2c log(2nd/δ) B² / ε².
    """
    if not all(variable.levels for variable in design.variables):
        raise InputError("--pac holds for categorical columns only. Leave it out, or --exclude.")
    n = len(design.variables)
    d = max(len(variable.levels) for variable in design.variables)
    log_term = order * (log(2 * n * d) - log(target.delta))
    rows_needed = ceil(2 * log_term * target.bound**2 / target.epsilon**2)
    return {
        "epsilon": target.epsilon,
        "delta": target.delta,
        "bound": target.bound,
        "lambda": sqrt(log_term / (2 * design.rows)),
        "rows_needed": rows_needed,
        "enough_rows": design.rows >= rows_needed,
        "holds_for": "the exact likelihood with an L1 penalty on the weights of all indicators",
    }
