"""The function that shows how a table is read."""

from __future__ import annotations

from typing import cast

from sepset.api.inputs import read_settings
from sepset.api.options.declare import option, option_group, takes
from sepset.api.options.shared import DataOption, TableOptions
from sepset.data.table import Column, Table
from sepset.independence.registry import TESTS, choose_test
from sepset.results.answers import ColumnSummary, Dialect, Inspection


@option_group()
class InspectOptions(DataOption, TableOptions):
    test: str = option(
        "Check that this test suits the table.", default="auto", choices=["auto", *TESTS]
    )


@takes(InspectOptions)
def inspect(options: InspectOptions) -> Inspection:
    """Describe a table: its `dialect`, its `columns`, those `left_out`, and the `test` to use.

    Examples
    --------
    >>> import io, sepset
    >>> answer = sepset.inspect(io.StringIO("dose,cured\\n0.5,no\\n1.5,yes\\n"))
    >>> [column["kind"] for column in answer["columns"]], answer["test"]
    (['continuous', 'categorical'], 'mixed')
    """
    from sepset.data.readers.load import read  # imports pyarrow, which only tables need

    reading = read(options.data, read_settings(options))
    table = reading.table
    return {
        "dialect": cast(Dialect, reading.dialect) or None,
        "rows": table.sample_size,
        "complete_rows": table.count(table.complete_rows()),
        "columns": [_summary(column, table) for column in table.columns],
        "left_out": [{"name": name, "reason": why} for name, why in reading.left_out.items()],
        "test": choose_test(table.varying(), options.test),
        "warnings": table.warnings,
    }


def _summary(column: Column, table: Table) -> ColumnSummary:
    missing = table.count(column.missing)
    has_range = column.levels is None and not column.missing.all()
    return {
        "name": column.name,
        "kind": column.kind,
        "levels": None if column.levels is None else list(column.levels),
        "range": [float(end) for end in column.extremes] if has_range else None,
        "missing": missing,
    }
