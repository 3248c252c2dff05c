"""What every learner does around its algorithm."""

from collections.abc import Callable
from typing import Any, TypeVar

from sepset.clock import Clock
from sepset.commands.inputs import Data, asking, read_input
from sepset.constraint.sgs import worst_case
from sepset.independence.source import Source
from sepset.options import SourceOptions
from sepset.result import Result

R = TypeVar("R", bound=Result)


def learn_from_source(
    command: str, data: "Data | None", options: SourceOptions, learner: Callable[[Source], R]
) -> R:
    clock = Clock(options.time_limit, options.progress)
    given = read_input(data, options)
    reading = clock.lap()
    with asking(given, options, clock) as source:
        result = learner(source)
    result.report = {"command": command, **source_report(source), **result.report}
    result.report["partial"] = clock.expired
    result.report["seconds"] = {"read": reading, "learn": clock.lap()}
    return result


def source_report(source: Source) -> dict[str, Any]:
    tests, worst = source.ledger.report(), worst_case(len(source.nodes))
    tests["sgs_worst_case"] = worst if worst < 2**53 else None  # what JSON readers hold exactly
    return {**source.describe(), "tests": tests, "warnings": source.warnings}
