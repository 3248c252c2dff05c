"""The check before a run: how a table is read, and what in it needs care."""

from __future__ import annotations

from typing import cast

import numpy as np

from sepset.api.inputs import read_settings
from sepset.api.options.declare import option, option_group, takes
from sepset.api.options.shared import DataOption, TableOptions
from sepset.base.errors import InputError
from sepset.data.derived import find_derivations
from sepset.data.gaps import dependent_gaps, pairs_never_together
from sepset.data.prepare import prepared
from sepset.data.table import Column, Table
from sepset.graph.knowledge import Knowledge
from sepset.independence.registry import TESTS, choose_test
from sepset.learn.derived.plan import plan_for
from sepset.learn.derived.reporting import derived_columns
from sepset.results.answers import ColumnSummary, Dialect, Inspection

FEWEST_ROWS_OF_A_LEVEL = 10  # with fewer it is rare


@option_group()
class InspectOptions(DataOption, TableOptions):
    test: str = option(
        "Check that this test suits the table.", default="auto", choices=["auto", *TESTS]
    )


@takes(InspectOptions)
def inspect(options: InspectOptions) -> Inspection:
    """Check a table before a run.

    The answer has its `dialect`, its `columns` with their kinds, gaps and rare levels, those
    `left_out`, those `derived` from others, the `test` to use, and the learners' `handling` of it.

    Examples
    --------
    >>> import io, sepset
    >>> answer = sepset.inspect(io.StringIO("dose,cured\\n0.5,no\\n1.5,yes\\n"))
    >>> [column["kind"] for column in answer["columns"]], answer["test"]
    (['continuous', 'categorical'], 'mixed')
    """
    # These import pyarrow, which only tables need.
    from sepset.api import handling
    from sepset.data.readers.load import read
    from sepset.data.readers.reasons import why_inferred

    reading = read(options.data, read_settings(options))
    table = reading.table
    test = choose_test(table.varying(), options.test)
    complete_rows = table.count(table.complete_rows())
    depend_on = dependent_gaps(table)
    columns = [
        _summary(c, table, reading.declared.get(c.name) or why_inferred(c), depend_on.get(c.name))
        for c in table.columns
    ]
    actions = list(handling.of_kinds(columns, test))
    if options.rank:
        table.require_real_rows("--rank")
    try:
        as_learned = prepared(table, missing=options.missing, rank=options.rank)
    except InputError as refusal:  # the rest of the answer shows why
        as_learned = table
        actions += handling.of_refusal(str(refusal))
    else:
        if complete_rows < table.sample_size:
            some_remain = not as_learned.complete_rows().all()
            actions += handling.of_gaps(options.missing, complete_rows, some_remain)
    if depend_on:
        actions += handling.of_dependent_gaps()
    if any(column["rare_levels"] for column in columns):
        actions += handling.of_rare_levels()
    derived = derived_columns(plan_for(as_learned, find_derivations(as_learned), Knowledge(), []))
    if derived:
        actions += handling.of_derived()
    return {
        "dialect": cast(Dialect, reading.dialect) or None,
        "rows": table.sample_size,
        "complete_rows": complete_rows,
        "columns": columns,
        "left_out": [{"name": name, "reason": why} for name, why in reading.left_out.items()],
        "never_together": [list(ends) for ends in pairs_never_together(table)],
        "derived": derived,
        "handling": actions,
        "test": test,
        "warnings": table.warnings,
    }


def _summary(column: Column, table: Table, why: str, gaps_depend_on: str | None) -> ColumnSummary:
    has_range = column.levels is None and not column.missing.all()
    return {
        "name": column.name,
        "kind": column.kind,
        "why": why,
        "levels": None if column.levels is None else list(column.levels),
        "range": [float(end) for end in column.extremes] if has_range else None,
        "missing": table.count(column.missing),
        "gaps_depend_on": gaps_depend_on,
        "rare_levels": _rare_levels(column, table),
    }


def _rare_levels(column: Column, table: Table) -> dict[str, int]:
    if not column.levels:
        return {}
    counts = np.bincount(column.values + 1, table.weights)[1:]  # the gaps come first
    return {
        level: round(count)
        for level, count in zip(column.levels, counts.tolist(), strict=True)
        if count < FEWEST_ROWS_OF_A_LEVEL
    }
