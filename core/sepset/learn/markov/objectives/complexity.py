"""What the information criteria charge for a model's size."""

from math import log

from sepset.learn.markov.model.dimension import dimensions_by_scope
from sepset.learn.markov.model.features import Features
from sepset.learn.markov.model.space import FeatureSpace
from sepset.learn.markov.objectives.objective import Objective


def complexity(
    objective: Objective, space: FeatureSpace, features: Features, gamma: float = 0.0
) -> float:
    """The extended BIC's charge (Chen and Chen 2008), in units of deviance. γ = 0 gives BIC's.

    With M rows of n variables, a factor of dimension d over k > 1 variables costs

        d log M + 2γ k log n,

    where k log n is about the log of the number of factors that it was picked from. A
    pseudo-likelihood counts a factor's gain once for each of its variables, so its cost is too.
    """
    rows = objective.design.rows
    variables = len(objective.design.variables)
    costs = []
    for scope, dimension in dimensions_by_scope(space, features).items():
        k = len(set(scope))
        for_choice = 2 * gamma * k * log(variables) if k > 1 else 0.0
        costs.append(objective.multiplicity(k) * (dimension * log(rows) + for_choice))
    return sum(costs)
