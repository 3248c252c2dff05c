"""Learning a Markov network by local search on a score."""

from math import inf, log, prod, sqrt
from typing import Any

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn
from sepset.api.log_linear import Problem
from sepset.base.errors import InputError, listed
from sepset.base.rounding import rounded
from sepset.learn.markov.greedy.hypotheses import SPACES
from sepset.learn.markov.greedy.operators import Model, Step
from sepset.learn.markov.greedy.scores import Bic, Laplace, Likelihood, Map
from sepset.learn.markov.greedy.search import GreedySearch, Limits
from sepset.learn.markov.greedy.width import Cover
from sepset.learn.markov.model.features import Group
from sepset.learn.markov.model.space import Space
from sepset.learn.markov.objectives.objective import Objective
from sepset.learn.markov.objectives.penalty import Penalty
from sepset.learn.markov.options import GreedyOptions
from sepset.models.inference.junction import MOST_CELLS
from sepset.results.result import Result

MOST_STATES_IN_FULL = 2**16
MOST_CELLS_IN_A_FACTOR = 2**12


def mn_greedy(data: Data, **options: Any) -> Result:
    """Learn a Markov network by adding and removing features while a score rises.

    The options are the command's; `--lambda` is `lambda_`, since Python reserves the word.
    """
    return learn("mn-greedy", data, GreedyOptions.of(options), _learn)


def _learn(job: Job[GreedyOptions]) -> Result:
    options = job.options
    if real := [column.name for column in job.table.varying() if not column.levels]:
        raise InputError(
            f"mn-greedy needs categorical columns, but these are continuous: {listed(real)}. "
            "Use mn-l1 or mn-indep, or --exclude them."
        )
    problem = Problem(job, indicators=options.space == "feature")
    levels = [len(variable.levels) for variable in problem.design.variables]
    pairs = problem.space(2)
    edges = sorted({*problem.initial_scopes(pairs), *pairs.required})
    edges = [(a, b) for a, b in edges if pairs.allowed[a, b]]
    likelihood, cover = _inference(options, levels, edges)
    space = problem.space(_order(options, levels, edges))
    hypotheses = SPACES[options.space](space)
    score = _score(options, problem.objective(likelihood), space)
    steps = inf if options.steps is None else options.steps
    search = GreedySearch(hypotheses, score, Limits(steps, options.min_gain, options.tabu))
    job.clock.stage = "searching"
    start = hypotheses.closure(space.groups_over(edges))
    best = search.run(Step(start, cover), options.restarts, options.seed)

    problem.elimination = best.cover.later if best.cover else None
    result = problem.result(best.scored.fit, space, likelihood, _report(options, search, best))
    for ends, notes in job.notes.items():
        width = "" if cover is None else " within the bound on the treewidth"
        notes.append(
            problem.why(result.graph, ends, f"No step that adds it raised the score{width}.")
        )
    return result


def _inference(
    options: GreedyOptions, levels: list[int], edges: list[Group]
) -> tuple[str, Cover | None]:
    """Which likelihood to use, and what keeps the graph narrow."""
    bound = options.max_treewidth
    if bound is not None and prod(sorted(levels)[: bound + 1]) > MOST_CELLS:
        raise InputError(
            f"At --max-treewidth {bound}, one clique has over {MOST_CELLS:,} cells. Lower it, or "
            "leave it out to use the pseudo-likelihood."
        )
    if bound is None and options.likelihood == "pseudo":
        return "pseudo", None
    cover = Cover.empty(levels, MOST_CELLS.bit_length() if bound is None else bound).plus(edges)
    if bound is None and options.likelihood is None:
        is_small = prod(levels) <= MOST_STATES_IN_FULL or options.steps == 0
        return ("exact", cover) if cover and is_small else ("pseudo", None)
    if cover is None:
        raise InputError(
            "The graph of --init and the required edges is too wide for exact inference. Raise "
            "--max-treewidth, or use --likelihood pseudo without it."
        )
    return options.likelihood or "exact", cover


def _order(options: GreedyOptions, levels: list[int], edges: list[Group]) -> int:
    """The most variables in a factor."""
    order = min(
        options.order or 3, (inf if options.max_treewidth is None else options.max_treewidth) + 1
    )
    if options.space != "graph":
        return int(order)
    import networkx as nx

    order = options.order or 6
    graph: nx.Graph[int] = nx.Graph([(a, b) for a, b in edges])
    for clique in nx.find_cliques(graph):
        if len(clique) > 2 and prod(levels[v] for v in clique) > MOST_CELLS_IN_A_FACTOR:
            raise InputError(
                f"The first graph has a clique of {len(clique)} variables, whose factor has over "
                f"{MOST_CELLS_IN_A_FACTOR:,} cells. Use --space factor, which starts from pairs."
            )
        order = max(order, len(clique))
    return order


def _score(options: GreedyOptions, objective: Objective, space: Space) -> Likelihood:
    rows, given = objective.design.rows, options.lambda_
    if options.score in ("likelihood", "bic"):
        return (Bic if options.score == "bic" else Likelihood)(objective, space)
    ridge = Penalty(ridge=given or 1 / rows)
    if options.score == "laplace":
        return Laplace(objective, space, ridge)
    # About the steepest gradient that chance gives a pair of variables.
    noise = objective.uses(2) * sqrt(4 * log(len(space.allowed) + 1) / rows)
    lasso = Penalty(lasso=given or rounded(noise * (1 if space.by_factor else 0.25), 3))
    prior = options.penalty or ("block" if space.by_factor else "l1")
    return Map(objective, space, ridge if prior == "l2" else lasso, by_scope=prior == "block")


def _report(options: GreedyOptions, search: GreedySearch, best: Model) -> dict[str, Any]:
    score, features = search.score, best.scored.fit.features
    report = {
        "space": options.space,
        "order": search.space.order,
        "score": {"name": options.score, "value": rounded(best.score, 10)},
        "log_likelihood": rounded(best.scored.log_likelihood, 10),
        "dimension": sum(search.space.dimensions(features).values()),
        "active_features": len(features.columns),
        "steps": search.steps,
        "candidates_scored": search.operators.candidates,
        "refits": score.refits,
    }
    if options.score in ("laplace", "map"):
        report["lambda"] = sum(score.penalty)
    if best.cover:
        report["treewidth"] = best.cover.width
    return report
