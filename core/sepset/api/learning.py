"""What every learner does around its algorithm."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

from sepset.api.inputs import Data, asking, read_input
from sepset.api.job import Job, Options
from sepset.api.result import load
from sepset.base.clock import Clock
from sepset.base.memory import collector_paused
from sepset.data.table import Table
from sepset.graph.graph import Graph
from sepset.independence.source import Source
from sepset.learn.bootstrap.resampling import bootstrap
from sepset.models.fitting import fitted, require_categorical
from sepset.options import NetworkOptions, QuestionOptions
from sepset.results.result import ResultData

R = TypeVar("R", bound=ResultData)
Questions = TypeVar("Questions", bound=QuestionOptions)


def learn(
    command: str, data: "Data | None", options: Options, learner: Callable[[Job[Options]], R]
) -> R:
    clock = Clock(options.time_limit, options.progress)
    job = Job.of(read_input(data, options), options, clock)
    fit = isinstance(options, NetworkOptions) and options.fit
    if fit:
        require_categorical(job.given)
    reading = clock.lap()
    with options.blas_threads():
        result = learner(job)
    if options.bootstrap:
        bootstrap(learner, job, result)
    if isinstance(options, NetworkOptions) and isinstance(job.given, Table):
        result._table = job.given
    if fit:
        result.model = fitted(result.graph, job.table)
    result.report = {"command": command, **result.report, "partial": clock.expired}
    if job.notes:
        result.report["explanations"] = list(_explanations(job, result.graph))
    result.report["seconds"] = {"read": reading, "learn": clock.lap()}
    return load(result)


def learn_from_source(
    command: str,
    data: "Data | None",
    options: Questions,
    learner: Callable[[Job[Questions], Source], R],
) -> R:
    return learn(command, data, options, partial(_question, learner))


def _question(learner: Callable[[Job[Questions], Source], R], job: Job[Questions]) -> R:
    with asking(job.given, job.options, job.clock) as source, collector_paused():
        source.knowledge = job.knowledge
        result = learner(job, source)
    result.report = source_report(source) | result.report
    return result


def source_report(source: Source) -> dict[str, Any]:
    tests = source.ledger.summary(len(source.nodes))
    return {**source.describe(), "tests": tests, "warnings": source.warnings}


def _explanations(job: Job[Any], graph: Graph) -> Iterator[dict[str, Any]]:
    for (a, b), notes in job.notes.items():
        if (a, b) in job.knowledge.required_edges:
            notes.insert(0, "The knowledge requires this edge.")
        edge = graph.edge(a, b) if graph.adjacent(a, b) else None
        heading = f"{edge.source} {edge.type} {edge.target}" if edge else f"No edge {a} - {b}"
        yield {"pair": [a, b], "adjacent": bool(edge), "heading": heading, "reasons": notes}
