"""From weights on a design's columns to a model in the table's own terms."""

from itertools import compress, product

import numpy as np

from sepset.base.arrays import Vector
from sepset.data.table import Table
from sepset.learn.markov.model.design import Variable
from sepset.learn.markov.model.features import Fit
from sepset.learn.markov.model.space import Space
from sepset.models.markov import Continuous, MarkovNetwork, NamedScope


def network_of(fit: Fit, space: Space, table: Table) -> MarkovNetwork:
    design, factors = space.design, dict[NamedScope, Vector]()
    coding = {v.name: _coding(v, table) for v in design.variables}
    for scope, places in sorted(space.by_scope(fit.features).items()):
        variables = [design.variables[v] for v in scope]
        weights = np.zeros([variable.coding.shape[1] for variable in variables])
        local = fit.features.columns[places, : len(scope)] - design.starts[list(scope)]
        weights[tuple(local.T)] = fit.weights[places]
        # A product of centred columns is a sum of plain products, one for each subset of them.
        for kept in product(*((True, False) if v.levels else (True,) for v in variables)):
            part = weights
            for v, keep in zip(variables, kept, strict=True):
                part = np.tensordot(part, coding[v.name].T if keep else -v.centre, (0, 0))
            if names := tuple(v.name for v in compress(variables, kept)):
                factors[names] = factors.get(names, 0) + part
    scales = {v.name: Continuous(v.mean, v.scale) for v in design.variables if not v.levels}
    domains = {
        c.name: c.levels or scales.get(c.name) or Continuous(float(c.values[0]), 0.0)
        for c in table.columns
    }
    return MarkovNetwork(domains, factors)


def _coding(variable: Variable, table: Table) -> Vector:
    """With the levels back in the table's order."""
    levels = table.column(variable.name).levels
    if levels is None:
        return np.ones((1, 1))
    place = {level: k for k, level in enumerate(variable.levels)}
    return variable.coding[[place[level] for level in levels]]
