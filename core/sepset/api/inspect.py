"""How a table is read."""

from typing import Any

import numpy as np

from sepset.api.inputs import Data, read_settings
from sepset.base.errors import require_choice
from sepset.data.table import Column
from sepset.independence.registry import choose_test
from sepset.options import TESTS, TableOptions


def inspect(data: Data, **options: Any) -> dict[str, Any]:
    """Describe a table: its `dialect`, its `columns`, those `left_out`, and the `test` to use."""
    from sepset.data.readers.load import read  # imports pandas, which only tables need

    require_choice("test", test := options.pop("test", "auto"), TESTS)
    reading = read(data, read_settings(TableOptions(**options)))
    table = reading.table
    return {
        "dialect": reading.dialect or None,
        "rows": table.rows,
        "complete_rows": int(table.complete_rows().sum()),
        "columns": [_describe(column) for column in table.columns],
        "left_out": [{"name": name, "reason": why} for name, why in reading.left_out.items()],
        "test": choose_test(table.varying(), test),
        "warnings": table.warnings,
    }


def _describe(column: Column) -> dict[str, Any]:
    missing = int(column.missing.sum())
    measured = column.levels is None and missing < len(column.values)
    ends = (float(end(column.values)) for end in (np.nanmin, np.nanmax))
    return {
        "name": column.name,
        "kind": column.kind,
        "levels": None if column.levels is None else list(column.levels),
        "range": list(ends) if measured else None,
        "missing": missing,
    }
