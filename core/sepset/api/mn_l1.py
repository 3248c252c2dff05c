"""Learning a Markov network by penalising its weights."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn
from sepset.api.log_linear import Problem
from sepset.base.files import write_files
from sepset.base.rounding import rounded
from sepset.formats.drawing.path_plot import plot_path, require_plottable
from sepset.learn.markov.l1 import selection
from sepset.learn.markov.l1.pac import pac_bound
from sepset.learn.markov.l1.selection import Fold, HeldOutLoss, InformationCriterion, Point, Scorer
from sepset.learn.markov.l1.solver import TOLERANCE, Solver
from sepset.learn.markov.model.design import Design
from sepset.learn.markov.model.features import Fit, Group
from sepset.learn.markov.model.space import Space
from sepset.learn.markov.objectives.penalty import Penalty
from sepset.learn.markov.options import L1Options
from sepset.results.result import Result

FOLDS = 5
EBIC_GAMMA = 0.5
FIRST_RIDGE = 10.0


def mn_l1(data: Data, **options: Any) -> Result:
    """Learn a Markov network whose penalty sets most weights to zero.

    The options are the command's; `--lambda` is `lambda_`, since Python reserves the word.
    """
    settings = L1Options.of(options)
    if settings.plot is not None:
        require_plottable(settings.plot)
    result = learn("mn-l1", data, settings, _learn)
    if settings.plot is not None:
        write_files({settings.plot: plot_path(result.report, settings.plot)})
    return result


def _learn(job: Job[L1Options]) -> Result:
    options, clock = job.options, job.clock
    problem = Problem(job, indicators=options.penalty == "l1")
    likelihood = options.likelihood or ("exact" if problem.kinds == {"continuous"} else "pseudo")
    space = problem.space(options.order)
    solver = Solver(problem.objective(likelihood), space)
    report: dict[str, Any] = {"penalty": options.penalty, "order": options.order}
    if options.pac:
        bounds = options.epsilon, options.delta, options.bound
        report["pac"] = pac_bound(problem.design, space.order, *bounds)
    hints = space.groups_over(problem.initial_scopes(space))
    if likelihood == "exact" and "categorical" in problem.kinds:
        _refuse_if_too_wide(problem, options, solver)

    penalty, refitted = _penalty(options, options.lambda_ or 0.0), False
    if options.lambda_ is None:
        path = _path(problem, options, solver, hints)
        penalty, solver.fit, (_, refitted) = selection.best(path)
        report |= {"select": options.criterion, "path": [_record(p, space) for p in path]}
    clock.stage = "fitting"
    fit, violation = solver.solve(penalty, hints=hints if options.lambda_ is not None else ())
    if violation > TOLERANCE and not clock.expired:
        problem.warnings.append(
            f"The fit did not converge: the optimality condition is off by {violation:.2g}. "
            "Use a larger --lambda."
        )
    refitted = refitted and not clock.expired
    report = {
        "lambda": penalty.lasso + penalty.ridge,
        "kkt_violation": rounded(violation, 2),
        "converged": violation <= TOLERANCE,
        "features_checked": "all" if space.order == 2 or space.is_small else "grown",
        "refitted": refitted,
        "active_features": len(fit.weights),
        **solver.counts,
        **report,
    }
    final = solver.refit(fit, 10 * TOLERANCE).fit if refitted else fit
    result = problem.result(final, space, likelihood, report)
    for ends, notes in job.notes.items():
        gradient = solver.gradient_of(space.groups_over(space.scopes_of([ends])))
        shrunk = f"Its gradient, {gradient:.3g}, does not exceed lambda, {report['lambda']:.3g}."
        notes.append(problem.why(result.graph, ends, shrunk))
    return result


def _penalty(options: L1Options, strength: float) -> Penalty:
    return Penalty(ridge=strength) if options.penalty == "l2" else Penalty(lasso=strength)


def _path(
    problem: Problem, options: L1Options, solver: Solver, hints: Sequence[Group] = ()
) -> list[Point]:
    problem.clock.stage = "path"
    steepest = solver.steepest() * 1.001 or 1.0
    first = _penalty(options, FIRST_RIDGE if options.penalty == "l2" else steepest)
    return selection.walk(solver, first, _scorer(problem, options, solver), hints, problem.warnings)


def _scorer(problem: Problem, options: L1Options, solver: Solver) -> Scorer:
    objective = partial(problem.objective, solver.objective.name)
    if options.validation is not None:
        held_out, _ = problem.held_out(options.validation)
        return HeldOutLoss(solver, [Fold(solver, objective(held_out))])
    if options.criterion != "cv":
        return InformationCriterion(solver, EBIC_GAMMA if options.criterion == "ebic" else 0.0)
    table, folds = problem.table, []
    shuffled = np.random.default_rng(options.seed).permutation(table.row_order())
    for left_out in np.array_split(shuffled, min(FOLDS, table.rows)):
        parts = np.setdiff1d(shuffled, left_out), left_out
        seen, unseen = (Design(problem.design.variables, table.take(rows)) for rows in parts)
        trainer = Solver(objective(seen), problem.space(options.order, seen))
        folds.append(Fold(trainer, objective(unseen)))
    return HeldOutLoss(solver, folds)


def _refuse_if_too_wide(problem: Problem, options: L1Options, exact: Solver) -> None:
    """The pseudo-likelihood soon shows about what graph the exact one would have to handle."""
    solver = Solver(problem.objective("pseudo"), exact.space)
    if options.lambda_ is not None:  # its gradients are about twice as steep
        fit = solver.solve(_penalty(options, 2 * options.lambda_), selection.REFIT_TOLERANCE).fit
    elif options.penalty == "l2":
        fit = solver.solve(Penalty(ridge=FIRST_RIDGE), selection.REFIT_TOLERANCE).fit
    else:
        fit = selection.best(
            _path(problem, replace(options, validation=None, select=None), solver)
        ).fit
    exact.objective.over(fit.features)


def _record(point: Point, space: Space) -> dict[str, Any]:
    return {
        "lambda": point.penalty.lasso + point.penalty.ridge,
        "edges": _edges(point.fit, space),
        "score": rounded(point.score.value),
    }


def _edges(fit: Fit, space: Space) -> int:
    scopes = {space.scope(group) for group in fit.features.groups}
    return len({(a, b) for scope in scopes for a, b in combinations(scope, 2) if a != b})
