"""The likelihood of a categorical Markov network, through a junction tree."""

from functools import cached_property

import numpy as np

from sepset.base.arrays import Indices, Vector
from sepset.learn.markov.model.design import Design
from sepset.learn.markov.model.features import Features
from sepset.learn.markov.objectives.objective import Objective
from sepset.models.inference.junction import Clique, JunctionTree


class ExactLikelihood(Objective):
    name = "exact"

    @cached_property
    def _known_means(self) -> dict[bytes, float]:
        return {}

    def means(self, features: Indices) -> Vector:
        """In the data. Most features stay from one model to the next, so they are remembered."""
        keys, known = [columns.tobytes() for columns in features], self._known_means
        if new := [i for i, key in enumerate(keys) if key not in known]:
            known.update(zip((keys[i] for i in new), self.design.means(features[new]), strict=True))
        return np.array([known[key] for key in keys])

    def over(self, features: Features) -> "ExactLoss":
        return ExactLoss(self, features)


def factors_of(design: Design, v: int, features: Indices) -> Vector:
    """What each level of a variable contributes to each feature: 1 if it is not involved."""
    basis, local = design.variables[v].basis, features - design.starts[v]
    involved, position = np.nonzero((local >= 0) & (local < basis.shape[1]))
    factors = np.ones((len(basis), len(features)))
    factors[:, involved] = basis[:, local[involved, position]]
    return factors


class CliqueFeatures:
    """Some features on the cells of a clique that holds them.

    Each is an outer product of a vector over one half of the clique and one over the other, so
    that no matrix of cells by features is needed.
    """

    def __init__(self, design: Design, clique: Clique, features: Indices) -> None:
        halves = [np.ones((1, len(features))), np.ones((1, len(features)))]
        for axis, v in enumerate(clique.scope):
            side = int(2 * axis >= len(clique.scope))
            grown = halves[side][:, None, :] * factors_of(design, v, features)
            halves[side] = grown.reshape(grown.shape[0] * grown.shape[1], len(features))
        self._left, self._right = halves
        self._levels = clique.shape[0]

    def potential(self, weights: Vector) -> Vector:
        return (self._left * weights @ self._right.T).reshape(self._levels, -1)

    def expectations(self, marginal: Vector, power: int = 1) -> Vector:
        left, right = (half**power if power > 1 else half for half in (self._left, self._right))
        return np.asarray(np.einsum("lf,lf->f", marginal.reshape(len(left), -1) @ right, left))


class ExactLoss:
    def __init__(self, objective: ExactLikelihood, features: Features) -> None:
        self._objective, self._design = objective, (design := objective.design)
        owners = np.append(design.owner, -1)[features.columns].tolist()
        scopes = [tuple(v for v in row if v >= 0) for row in owners]
        levels = [len(variable.levels) for variable in design.variables]
        self.tree = JunctionTree(levels, set(scopes), objective.elimination)
        homes = np.array([self.tree.home(scope) for scope in scopes])
        self._places = [np.flatnonzero(homes == i) for i in range(len(levels))]
        self._on_cliques = [
            CliqueFeatures(design, clique, features.columns[places])
            for clique, places in zip(self.tree.cliques, self._places, strict=True)
        ]
        self._observed = objective.means(features.columns)

    def conditionals(self, weights: Vector) -> tuple[float, list[Vector]]:
        parts = zip(self._on_cliques, self._places, strict=True)
        return self.tree.conditionals(part.potential(weights[places]) for part, places in parts)

    def _expectations(self, marginals: list[Vector], power: int = 1) -> Vector:
        expected = np.empty(len(self._observed))
        for part, places, marginal in zip(self._on_cliques, self._places, marginals, strict=True):
            expected[places] = part.expectations(marginal, power)
        return expected

    def evaluate(self, weights: Vector) -> tuple[float, Vector]:
        log_z, conditionals = self.conditionals(weights)
        expected = self._expectations(self.tree.marginals(conditionals))
        return log_z - float(weights @ self._observed), expected - self._observed

    def curvature(self, weights: Vector) -> Vector:
        marginals = self.tree.marginals(self.conditionals(weights)[1])
        return self._expectations(marginals, power=2) - self._expectations(marginals) ** 2

    def beside(self, weights: Vector, contexts: Indices) -> Vector:
        return self.expected_beside(weights, contexts) - self._design.means_beside(contexts)

    def expected_beside(self, weights: Vector, contexts: Indices) -> Vector:
        design, conditionals = self._design, self.conditionals(weights)[1]
        expected = np.zeros((len(contexts), design.ones))
        step = max(1, 2**23 // self.tree.cells)
        for start in range(0, len(contexts), step):
            self._objective.clock.tick(start, len(contexts))
            batch = slice(start, start + step)
            factors = [factors_of(design, v, contexts[batch]) for v in range(len(design.variables))]
            for v, table in self.tree.weighted_marginals(conditionals, factors).items():
                columns = slice(design.starts[v], design.starts[v + 1])
                expected[batch, columns] = table.T @ design.variables[v].basis
        return expected
