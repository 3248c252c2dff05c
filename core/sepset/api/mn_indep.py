"""Learning a Markov network from independence tests."""

from typing import Any

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn_from_source
from sepset.api.result import Result
from sepset.independence.source import Source
from sepset.learn.constraint.markov_learner import learn_markov_graph
from sepset.learn.context import Context
from sepset.learn.markov.options import IndepOptions


def mn_indep(data: "Data | None" = None, **options: Any) -> Result:
    """Learn the graph of a Markov network from independence tests.

    `data` is a DataFrame or a path. The options are the command's, as in `method="pairwise"`.
    """
    return learn_from_source("mn-indep", data, IndepOptions(**options), _learn)


def _learn(job: Job[IndepOptions], source: Source) -> Result:
    options = job.options
    context = Context(job.knowledge, job.clock, options.threads, options.seed, job.notes)
    return learn_markov_graph(
        source,
        context,
        method=options.method,
        max_depth=options.max_depth,
        max_degree=options.max_degree,
    )
