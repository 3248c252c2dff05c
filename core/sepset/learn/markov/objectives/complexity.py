"""What the information criteria charge for a model's size, in units of deviance.

A pseudo-likelihood counts a factor's gain once for each of its variables, so its price is too.
"""

from math import log, sqrt

from sepset.learn.markov.model.dimension import dimensions_by_scope
from sepset.learn.markov.model.features import Features
from sepset.learn.markov.model.space import FeatureSpace
from sepset.learn.markov.objectives.objective import Objective

INFLATION = 1.3
"""Where cells hold only a few rows each, the deviance exceeds χ² by up to about so much."""


def complexity(
    objective: Objective, space: FeatureSpace, features: Features, gamma: float = 0.0
) -> float:
    """The extended BIC's charge (Chen and Chen 2008). γ = 0 gives BIC's."""
    return sum(
        factor_price(objective, len(set(scope)), dimension, gamma)
        for scope, dimension in dimensions_by_scope(space, features).items()
    )


def factor_price(objective: Objective, k: int, dimension: int, gamma: float) -> float:
    """With M rows of n variables, a factor of dimension d over k > 1 variables costs

        d log M + 2γ k log n,

    where k log n is about the log of the number of factors that it was picked from.

    That asks far more evidence of a large block than of one weight, which costs c. By chance a
    block gains χ²_d, whose root lies within about 1 of √d. So for γ > 0 it costs no more than
    (√(INFLATION d) + √c)².
    """
    per_dimension = log(objective.design.rows)
    for_choice = 2 * gamma * k * log(len(objective.design.variables)) if k > 1 else 0.0
    price = dimension * per_dimension + for_choice
    if gamma and k > 1:
        price = min(price, (sqrt(INFLATION * dimension) + sqrt(per_dimension + for_choice)) ** 2)
    return objective.multiplicity(k) * price
