"""The pseudo-likelihood of rows with ordered answers: the chance of each, given the rest."""

from math import erf, pi, sqrt

import numpy as np

from sepset.base.arrays import Vector
from sepset.data.table import Table
from sepset.learn.markov.model.scales import Scales
from sepset.learn.markov.model.variable import CodedVariable
from sepset.models.markov import MarkovNetwork, Ordinal
from sepset.models.markov.sampling import gaussian_part

SMALLEST_CHANCE = 1e-15
"""Below this, the difference of two normal tails is rounding."""


def answers_over_scores(
    network: MarkovNetwork, scales: Scales, table: Table, variables: list[CodedVariable]
) -> Vector:
    """For each row: the log conditionals of its answers and numbers, less those of its scores.

    A normal score, divided by its reliability r, is its hidden number plus an error of variance
    1/r - 1. So the hidden number, given the other columns, is about normal.
    """
    gaussian = gaussian_part(network)
    scored = scales.scored(table)
    coded = {variable.name: variable for variable in variables}
    scores = np.column_stack([coded[name].encode(scored.column(name)) for name in gaussian.names])
    codes = {name: table.column(name).places_in(network.levels(name)) for name in gaussian.shifts}
    means = gaussian.means(codes)
    of_scores = _log_density(scores, *_given_others(scores, means, gaussian.covariance))

    reliabilities = np.ones(len(gaussian.names))
    if scales.are_hidden:
        reliabilities[:] = [scales.reliabilities.get(name, 1) for name in gaussian.names]
    errors = 1 / reliabilities - 1
    measured = scores / np.sqrt(reliabilities)
    centres, variances = _given_others(measured, means, gaussian.covariance + np.diag(errors))
    of_answers = _log_density(measured, centres, variances)
    for place, name in enumerate(gaussian.names):
        domain = network.domains[name]
        if isinstance(domain, Ordinal):
            ends = np.array([-np.inf, *domain.cuts, np.inf])
            answers = table.column(name).places_in(domain.answers)
            deviation = sqrt(variances[place] - errors[place])
            below = _normal_cdf((ends[answers] - centres[:, place]) / deviation)
            up_to = _normal_cdf((ends[answers + 1] - centres[:, place]) / deviation)
            of_answers[:, place] = np.log(np.maximum(up_to - below, SMALLEST_CHANCE))
    return np.asarray((of_answers - of_scores).sum(axis=1))


def _given_others(values: Vector, means: Vector, covariance: Vector) -> tuple[Vector, Vector]:
    """The mean of each normal variable in each row given the others, and its variance."""
    precision = np.linalg.inv(covariance)
    variances = 1 / precision.diagonal()
    return values - (values - means) @ precision * variances, variances


def _log_density(values: Vector, means: Vector, variances: Vector) -> Vector:
    return np.asarray(-((values - means) ** 2 / variances + np.log(2 * pi * variances)) / 2)


def _normal_cdf(values: Vector) -> Vector:
    return np.asarray((1 + np.vectorize(erf)(values / sqrt(2))) / 2)
