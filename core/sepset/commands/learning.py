"""What every learner does around its algorithm."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from sepset.clock import Clock
from sepset.commands.inputs import Data, asking, read_input
from sepset.constraint.sgs import worst_case
from sepset.independence.source import Source
from sepset.options import RunOptions, SourceOptions
from sepset.result import Result
from sepset.table.table import Table

R = TypeVar("R", bound=Result)
Input = TypeVar("Input")
Options = TypeVar("Options", bound=RunOptions)


def learn(
    command: str,
    read: Callable[[Options], Input],
    options: Options,
    learner: Callable[[Input, Options, Clock], R],
) -> R:
    clock = Clock(options.time_limit, options.progress)
    given = read(options)
    reading = clock.lap()
    with options.blas_threads():
        result = learner(given, options, clock)
    result.report = {"command": command, **result.report, "partial": clock.expired}
    result.report["seconds"] = {"read": reading, "learn": clock.lap()}
    return result


def learn_from_source(
    command: str, data: "Data | None", options: SourceOptions, learner: Callable[[Source], R]
) -> R:
    return learn(command, partial(read_input, data), options, partial(_question, learner))


def _question(
    learner: Callable[[Source], R], given: Table | Source, options: SourceOptions, clock: Clock
) -> R:
    with asking(given, options, clock) as source:
        result = learner(source)
    result.report = source_report(source) | result.report
    return result


def source_report(source: Source) -> dict[str, Any]:
    tests, worst = source.ledger.report(), worst_case(len(source.nodes))
    tests["sgs_worst_case"] = worst if worst < 2**53 else None  # what JSON readers hold exactly
    return {**source.describe(), "tests": tests, "warnings": source.warnings}
