"""Reading what the learners of log-linear models take beside their table."""

from dataclasses import replace
from typing import Any

from sepset.api.inputs import Data, read_table
from sepset.api.job import Job
from sepset.api.result import load
from sepset.base.errors import InputError
from sepset.data.table import Table
from sepset.graph.graph import Graph
from sepset.learn.context import Context


def context_of(job: Job[Any]) -> Context:
    return Context(job.knowledge, job.clock, job.options.threads, job.options.seed, job.notes)


def initial_graph(job: Job[Any]) -> Graph | None:
    return None if job.options.init is None else load(job.options.init).graph


def read_held_out(data: "Data | None", job: Job[Any]) -> Table | None:
    """With the training table's columns and kinds."""
    if data is None:
        return None
    known = job.table.columns
    kinds = {k: [c.name for c in known if c.kind == k] for k in ("categorical", "continuous")}
    options = replace(job.options, columns=job.table.names, exclude=(), **kinds)
    try:
        return read_table(data, options)
    except InputError as error:
        reason = str(error).replace("--columns: ", "")
        raise InputError(f"The held-out rows must match the training rows: {reason}") from None
