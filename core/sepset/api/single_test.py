"""One independence test."""

import math
from dataclasses import replace
from typing import Any

from sepset.api.inputs import Data, asking, read_input
from sepset.base.clock import Clock
from sepset.base.errors import InputError, require_known
from sepset.base.names import Names, split_names
from sepset.data.table import Table
from sepset.graph.statements import Statement
from sepset.independence.query import Query
from sepset.independence.source import Source
from sepset.independence.table import ROWS_PER_DF, TableSource
from sepset.options import SourceOptions


def test(data: "Data | None", x: str, y: str, given: Names = (), **options: Any) -> dict[str, Any]:
    """Test whether x is independent of y given others: the `statistic`, `df`, `p` and more."""
    settings = SourceOptions(**options)
    opened = read_input(data, settings)
    known = opened.names if isinstance(opened, Table) else opened.nodes
    names = [x, y, *sorted(split_names(given, known))]
    require_known(names, known, "test")
    if len(set(names)) < len(names):
        raise InputError("X, Y and --given name a variable twice. Name each once.")
    if isinstance(opened, Table):
        opened = _table_source(opened, names, settings)
    with asking(opened, settings, Clock()) as source:
        varying = [name for name in names[2:] if name in source.variables]
        testable = x in source.variables and y in source.variables
        found = source.search([Query.single(x, y, varying)] if testable else [])
    if not found or found[0].given is None:
        raise InputError(
            f"This test cannot be run: {x!r} or {y!r} does not vary given the others, or there "
            "are too few rows. Condition on fewer variables."
        )
    return {
        "statement": str(Statement((x,), (y,), tuple(names[2:]))),
        "x": x,
        "y": y,
        "given": names[2:],
        **source.describe(),
        "statistic": found[0].statistic,
        "df": found[0].df,
        "p": math.exp(found[0].log_p),
        "log_p": found[0].log_p if math.isfinite(found[0].log_p) else None,
        "independent": source.separates(found[0]),
        "warnings": source.warnings,
    }


test.__test__ = False  # type: ignore[attr-defined]  # or pytest would collect it on import


def _table_source(table: Table, names: list[str], options: SourceOptions) -> Source:
    """Only the named columns, so that their kinds alone pick the test. It runs however sparse."""
    by_name = {column.name: column for column in table.columns}
    columns = [by_name[name] for name in names]
    source = TableSource(
        replace(table, columns=columns),
        test=options.test,
        alpha=options.alpha,
        df=options.df,
        threads=options.threads,
        rows_per_df=0,
    )
    x_levels, y_levels, *given = (len(column.levels or ()) for column in columns)
    classic_df = (x_levels - 1) * (y_levels - 1) * math.prod(given)
    if len(given) >= 3 and table.rows < ROWS_PER_DF * classic_df:
        source.warnings.append("The table is too sparse to trust. The learners skip this test.")
    return source
