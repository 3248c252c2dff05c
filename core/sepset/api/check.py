"""Checking a graph against a source."""

from functools import partial
from typing import Any

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn_from_source
from sepset.api.result import Verdict, load
from sepset.graph.graph import Graph
from sepset.graph.paths import topological_order
from sepset.independence.source import Source
from sepset.learn.constraint.check import check_graph
from sepset.learn.context import Context
from sepset.options import CheckOptions


def check_faithful(data: "Data | None" = None, **options: Any) -> Verdict:
    """Check whether `graph`, or else PC's pattern, implies just what holds in the source.

    With `embedded=True` the graph may have hidden nodes, and it is FCI that finds one.
    """
    settings = CheckOptions(**options)
    graph = None if settings.graph is None else load(settings.graph).graph
    if graph:
        topological_order(graph)
    return learn_from_source("check-faithful", data, settings, partial(_check, graph))


def _check(graph: Graph | None, job: Job[CheckOptions], source: Source) -> Verdict:
    options = job.options
    context = Context(job.knowledge, job.clock, options.threads, options.seed, job.notes)
    return check_graph(
        source,
        context,
        graph=graph,
        embedded=options.embedded,
        method=options.method,
        max_depth=options.max_depth,
        colliders=options.colliders,
        dag=options.dag,
    )
