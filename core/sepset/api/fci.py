"""Learning a partial ancestral graph, which allows for hidden common causes."""

from typing import Any

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn_from_source
from sepset.api.result import Result
from sepset.independence.source import Source
from sepset.learn.constraint.learners import learn_pag
from sepset.learn.context import Context
from sepset.options import FciOptions


def fci(data: "Data | None" = None, **options: Any) -> Result:
    """Learn a partial ancestral graph (PAG), whose marks hold even if causes are hidden.

    `data` is a DataFrame or a path. The options are the command's, as in `alpha=0.05`.
    """
    return learn_from_source("fci", data, FciOptions(**options), _pag)


def _pag(job: Job[FciOptions], source: Source) -> Result:
    options = job.options
    context = Context(job.knowledge, job.clock, options.threads, options.seed, job.notes)
    return learn_pag(
        source,
        context,
        max_depth=options.max_depth,
        colliders=options.colliders,
        exhaustive=options.exhaustive,
        selection_bias=options.selection_bias,
        max_path_length=options.max_path_length,
    )
