"""The inner loop: the best weights for a fixed set of features.

This is L-BFGS on the groups that are clear of the penalty's kink, with plain scaled steps for the
others, so that weights reach zero exactly. It extends OWL-QN (Andrew and Gao 2007) to groups.
"""

from typing import NamedTuple

import numpy as np

from sepset.base.arrays import Vector
from sepset.base.clock import Clock
from sepset.learn.markov.model.features import Fit
from sepset.learn.markov.objectives.objective import Loss
from sepset.learn.markov.objectives.penalty import LocalPenalty, Penalty

MOST_ITERATIONS = 3000
MEMORY = 20
RESCALE_EVERY = 25


class Optimum(NamedTuple):
    fit: Fit
    loss: float
    violation: float
    iterations: int


def optimise(loss: Loss, penalty: Penalty, start: Fit, tolerance: float, clock: Clock) -> Optimum:
    here = penalty.at(*start)
    value, gradient = loss.evaluate(here.weights)
    steps = changes = np.empty((0, len(gradient)))
    iteration = 0
    while (violation := here.violation(slope := here.slope(gradient))) > tolerance:
        if iteration == MOST_ITERATIONS or not clock.tick():
            break
        if iteration % RESCALE_EVERY == 0:
            curvature = np.maximum(loss.curvature(here.weights), 1e-8)
        iteration += 1
        direction = _direction(here, slope, curvature, steps, changes)
        found = _line_search(loss, penalty, here, value, slope, direction)
        if found is None:
            if not len(steps):
                break
            steps = changes = steps[:0]  # the memory misleads, so start afresh
            continue
        there, value, new_gradient = found
        steps = np.vstack([steps[1 - MEMORY :], there.weights - here.weights])
        changes = np.vstack([changes[1 - MEMORY :], new_gradient - gradient])
        here, gradient = there, new_gradient
    return Optimum(Fit(start.features, here.weights), value, violation, iteration)


def _direction(
    here: LocalPenalty, slope: Vector, curvature: Vector, steps: Vector, changes: Vector
) -> Vector:
    """`steps` are the last few moves, and `changes` what they did to the loss's gradient."""
    features = here.features
    if not len(steps):
        return -here.solve(2 * curvature, slope)
    if (bent := steps[-1] @ changes[-1]) > 0:
        curvature = curvature * (changes[-1] ** 2 / curvature).sum() / bent
    plain = -here.solve(curvature, slope)
    at_kink = (features.total((here.weights + plain) * here.outward) <= 0) & (here.strengths > 0)
    clear = features.spread(~at_kink)
    steps = steps * clear
    changes = (changes + here.hessian_times(steps)) * clear
    sound = np.einsum("ij,ij->i", steps, changes) > 1e-12 * np.einsum("ij,ij->i", changes, changes)
    steps, changes = steps[sound], changes[sound]
    # The two loops of L-BFGS, each as one triangular system.
    products = np.triu(steps @ changes.T)
    first = np.linalg.solve(products, steps @ slope)
    scaled = here.solve(curvature, slope - first @ changes)
    second = np.linalg.solve(products.T, products.diagonal() * first - changes @ scaled)
    return np.asarray(-scaled - second @ steps)


def _line_search(
    loss: Loss, penalty: Penalty, here: LocalPenalty, value: float, slope: Vector, direction: Vector
) -> tuple[LocalPenalty, float, Vector] | None:
    """Shorten the step until it gains a fair part of what the slope promises (Armijo)."""
    total = value + here.value
    rounding = 4e-15 * (abs(total) + np.abs(here.weights).max())
    for halvings in range(40):
        moved = here.stop_at_kinks(here.weights + direction / 2**halvings)
        if (promised := slope @ (moved - here.weights)) >= 0:
            continue
        there, (new_value, gradient) = penalty.at(here.features, moved), loss.evaluate(moved)
        if new_value + there.value <= total + 1e-4 * promised + rounding:
            return there, new_value, gradient
    return None
