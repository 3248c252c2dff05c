"""Choosing the penalty: walk down a path of them, and score each solution."""

from collections.abc import Callable, Iterable, Sequence
from math import log
from typing import NamedTuple

from sepset.base.rounding import rounded
from sepset.learn.markov.l1.solver import Solver
from sepset.learn.markov.model.features import Fit, Group
from sepset.learn.markov.model.space import Space
from sepset.learn.markov.objectives.objective import Objective
from sepset.learn.markov.objectives.penalty import Penalty
from sepset.models.inference.junction import TooWideError

STEP = 0.01 ** (1 / 29)  # 30 penalties reach a hundredth of the first
MOST_STEPS = 60
PATIENCE = 4
PATH_TOLERANCE, REFIT_TOLERANCE = 1e-4, 1e-3


class Score(NamedTuple):
    """Lower is better."""

    value: float
    refitted: bool


class Point(NamedTuple):
    penalty: Penalty
    fit: Fit
    score: Score


Scorer = Callable[[Penalty, Fit], Score]


class InformationCriterion:
    """The extended BIC (Chen and Chen 2008) of a support, on refitted weights. γ = 0 gives BIC."""

    def __init__(self, solver: Solver, gamma: float) -> None:
        self._solver, self._gamma = solver, gamma
        self._known: dict[frozenset[Group], Score] = {}

    def __call__(self, _: Penalty, fit: Fit) -> Score:
        support, objective = frozenset(fit.features.groups), self._solver.objective
        if support not in self._known:
            deviance = 2 * objective.design.rows * self._solver.refit(fit, REFIT_TOLERANCE).loss
            cost = complexity(objective, self._solver.space, fit, self._gamma)
            self._known[support] = Score(deviance + cost, refitted=True)
        return self._known[support]


def complexity(objective: Objective, space: Space, fit: Fit, gamma: float = 0.0) -> float:
    """log M for each dimension, and for each factor 2γ log of the number that it was picked from.

    A pseudo-likelihood counts a factor's gain once for each variable, so its cost is too.
    """
    rows, variables = objective.design.rows, len(objective.design.variables)
    return sum(
        objective.uses(k := len(set(scope)))
        * (dimension * log(rows) + 2 * gamma * k * log(variables) * (k > 1))
        for scope, dimension in space.dimensions(fit.features).items()
    )


class Fold(NamedTuple):
    solver: Solver
    held_out: Objective


class HeldOutLoss:
    """The mean loss on rows that the fit did not see, with or without a refit: the lower."""

    def __init__(self, main: Solver, folds: Sequence[Fold]) -> None:
        self._main, self._folds = main, folds

    def __call__(self, penalty: Penalty, fit: Fit) -> Score:
        losses = {False: 0.0, True: 0.0} if penalty.lasso else {False: 0.0}
        for solver, held_out in self._folds:
            shrunken = fit if solver is self._main else solver.solve(penalty, PATH_TOLERANCE).fit
            for refitted in losses:
                weights = solver.refit(shrunken, REFIT_TOLERANCE).fit if refitted else shrunken
                losses[refitted] += held_out.value(weights) / len(self._folds)
        return min(Score(loss, refitted) for refitted, loss in losses.items())


def walk(
    solver: Solver, first: Penalty, score: Scorer, hints: Iterable[Group], warnings: list[str]
) -> list[Point]:
    """Ever weaker penalties, until several new models in a row score no better than the best."""
    clock, path, setbacks = solver.objective.clock, list[Point](), 0
    for step in range(MOST_STEPS):
        penalty = Penalty(*(rounded(strength * STEP**step, 4) for strength in first))
        try:
            fit = solver.solve(penalty, PATH_TOLERANCE, () if step else hints).fit
            path.append(Point(penalty, fit, score(penalty, fit)))
        except TooWideError:
            if not path:
                raise
            if not setbacks:
                warnings.append(
                    "The path ended while its score was still improving, since denser graphs are "
                    "too wide for exact inference. Use --likelihood pseudo to go further."
                )
            break
        if best(path) is path[-1]:
            setbacks = 0
        elif path[-1].score != path[-2].score:
            setbacks += 1
        if setbacks == PATIENCE or not clock.tick(step, MOST_STEPS):
            break
    return path


def best(path: Sequence[Point]) -> Point:
    return min(path, key=lambda point: point.score.value)
