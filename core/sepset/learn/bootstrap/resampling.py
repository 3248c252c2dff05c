"""Running a learner on resamples of its table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from sepset.api.job import Job
from sepset.base.clock import Clock
from sepset.base.errors import InputError
from sepset.graph.graph import Graph
from sepset.graph.patterns import extension
from sepset.learn.bootstrap.consensus import Tally
from sepset.learn.bootstrap.workers import run_all
from sepset.results.result import ResultData

Learner = Callable[[Job[Any]], ResultData]


def bootstrap(learner: Learner, job: Job[Any], result: ResultData) -> None:
    """Replace the result's graph by the consensus of the resamples."""
    options, table = job.options, job.table
    job.clock.stage = "resampling"
    shared = Job(table.take(table.row_order()), options.for_resample(), job.knowledge, Clock())
    outcomes = run_all(partial(_learn_resample, learner, shared), options, job.clock)
    graphs = [outcome for outcome in outcomes if isinstance(outcome, Graph)]
    if failures := [outcome for outcome in outcomes if isinstance(outcome, str)]:
        result.report["warnings"].append(f"{len(failures)} resample(s) failed: {failures[0]}")
    tally = Tally(graphs)
    result.report["bootstrap"] = {
        "resamples": len(graphs),
        "subsample": options.subsample,
        "threshold": options.threshold,
        "seed": options.seed,
        "edges": tally.records(),
    }
    if not graphs:
        return
    whole, graph = result.graph, tally.consensus(options.threshold, job.knowledge)
    for ends in filter(lambda ends: whole.adjacent(*ends), graph.pairs()):
        graph.attributes(*ends).update(whole.attributes(*ends))
    result.graph, result.model = extension(graph) if whole.kind == "dag" else graph, None
    tally.annotate(result.graph)
    result.separators = {k: z for k, z in result.separators.items() if not graph.adjacent(*k)}
    for (a, b), notes in job.notes.items():
        notes[:] = [tally.sentence(a, b), *(f"On all rows: {note}" for note in notes)]


def _learn_resample(learner: Learner, job: Job[Any], number: int, clock: Clock) -> Graph | str:
    """Each resample has a generator of its own, so it does not matter which worker draws it."""
    rng, rows = np.random.default_rng([job.options.seed, number]), job.table.rows
    if job.options.subsample is None:
        drawn = rng.integers(rows, size=rows)
    else:
        drawn = rng.permutation(rows)[: max(2, round(job.options.subsample * rows))]
    try:
        with job.options.blas_threads():
            return learner(replace(job, given=job.table.take(np.sort(drawn)), clock=clock)).graph
    except InputError as error:
        return str(error)
