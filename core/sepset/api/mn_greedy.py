"""Learning a Markov network by local search on a score."""

from math import inf
from typing import Any

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn
from sepset.api.log_linear import context_of, initial_graph, read_held_out
from sepset.api.result import Result
from sepset.learn.markov.greedy.learner import learn_greedy
from sepset.learn.markov.greedy.search import Limits
from sepset.learn.markov.options import GreedyOptions


def mn_greedy(data: Data, **options: Any) -> Result:
    """Learn a Markov network by adding and removing features while a score rises.

    The options are the command's; `--lambda` is `lambda_`, since Python reserves the word.
    """
    return learn("mn-greedy", data, GreedyOptions.of(options), _learn)


def _learn(job: Job[GreedyOptions]) -> Result:
    options = job.options
    steps = inf if options.steps is None else options.steps
    return learn_greedy(
        job.table,
        context_of(job),
        score=options.score,
        penalty=options.penalty,
        strength=options.lambda_,
        space=options.space,
        order=options.order,
        max_treewidth=options.max_treewidth,
        likelihood=options.likelihood,
        limits=Limits(steps, options.min_gain, options.tabu),
        restarts=options.restarts,
        evaluation=read_held_out(options.evaluate, job),
        init=initial_graph(job),
    )
