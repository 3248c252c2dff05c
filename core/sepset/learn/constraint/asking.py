"""Putting a learner's questions to a source, and counting them in its report."""

from typing import BinaryIO, Protocol

from sepset.base.memory import collector_paused
from sepset.data.table import Table
from sepset.independence.ledger import Ledger
from sepset.independence.source import Source
from sepset.learn.context import Context, Learner, Output


class SourceMaker(Protocol):
    def __call__(self, table: Table, *, threads: int) -> Source: ...


def ask(
    learner: Learner[Source, Output],
    make_source: SourceMaker,
    given: Table | Source,
    context: Context,
    trace: BinaryIO | None = None,
) -> Output:
    source = make_source(given, threads=context.threads) if isinstance(given, Table) else given
    source.clock = context.clock
    source.knowledge = context.knowledge
    source.ledger = Ledger(trace)
    with collector_paused():
        result = learner(source, context)
    result.report = {
        **source.describe(),
        "tests": source.ledger.summary(len(source.nodes)),
        "warnings": source.warnings,
        **result.report,
    }
    return result
