"""The learners that find a Bayesian network's pattern from independence tests."""

from functools import partial
from typing import Any

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn_from_source
from sepset.api.result import Result
from sepset.independence.source import Source
from sepset.learn.constraint.bottomup import separators_bottomup
from sepset.learn.constraint.learners import Search, learn_pattern
from sepset.learn.constraint.pc import separators_interlaced
from sepset.learn.constraint.sgs import separators_basic
from sepset.learn.context import Context
from sepset.options import PatternOptions


def sgs(data: "Data | None" = None, *, exhaustive: bool = False, **options: Any) -> Result:
    """Learn a pattern by looking for each pair's separator among all subsets.

    `data` is a DataFrame or a path. The options are the command's, as in `alpha=0.05`.
    """
    return _learn("sgs", data, options, partial(separators_basic, exhaustive=exhaustive))


def pc(data: "Data | None" = None, *, textbook: bool = False, **options: Any) -> Result:
    """Learn a pattern by thinning out the complete graph.

    `data` is a DataFrame or a path. The options are the command's, as in `alpha=0.05`.
    """
    return _learn("pc", data, options, partial(separators_interlaced, textbook=textbook))


def bottomup(data: "Data | None" = None, *, textbook: bool = False, **options: Any) -> Result:
    """Learn a pattern by adding the strongest edges first, and then thinning them out.

    `data` is a DataFrame or a path. The options are the command's, as in `alpha=0.05`.
    """
    return _learn("bottomup", data, options, partial(separators_bottomup, textbook=textbook))


def _learn(command: str, data: "Data | None", given: dict[str, Any], search: Search) -> Result:
    options = PatternOptions(**given)
    return learn_from_source(command, data, options, partial(_pattern, search))


def _pattern(search: Search, job: Job[PatternOptions], source: Source) -> Result:
    options = job.options
    context = Context(job.knowledge, job.clock, options.threads, options.seed, job.notes)
    return learn_pattern(
        source,
        context,
        search=search,
        max_depth=options.max_depth,
        colliders=options.colliders,
        dag=options.dag,
    )
