"""The learners that find a Bayesian network by searching on a score."""

from typing import Any

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn
from sepset.api.result import Result
from sepset.base.names import split_names
from sepset.learn.context import Context
from sepset.learn.score.learner import learn_hybrid, learn_k2
from sepset.learn.score.local import Scoring
from sepset.learn.score.options import HybridOptions, K2Options


def hybrid(data: Data, **options: Any) -> Result:
    """Learn a pattern by the sparse candidate method, with a search over orders.

    `data` is a DataFrame or a path. The options are the command's, as in `score="bic"`.
    """
    return learn("hybrid", data, HybridOptions(**options), _hybrid)


def k2(data: Data, **options: Any) -> Result:
    """Learn a pattern by Cooper and Herskovits's search, given the `order` of the variables.

    `data` is a DataFrame or a path. The options are the command's, as in `max_parents=3`.
    """
    return learn("k2", data, K2Options(**options), _k2)


def _hybrid(job: Job[HybridOptions]) -> Result:
    options = job.options
    return learn_hybrid(
        job.table,
        _context(job),
        scoring=Scoring(options.score, options.ess, options.edge_penalty),
        max_parents=options.max_parents,
        candidates=options.candidates,
        restarts=options.restarts,
        dag=options.dag,
    )


def _k2(job: Job[K2Options]) -> Result:
    options = job.options
    return learn_k2(
        job.table,
        _context(job),
        scoring=Scoring(options.score, options.ess, options.edge_penalty),
        max_parents=options.max_parents,
        order=split_names(options.order, job.table.names),
        dag=options.dag,
    )


def _context(job: Job[Any]) -> Context:
    return Context(job.knowledge, job.clock, job.options.threads, job.options.seed, job.notes)
