"""Opening what a command was given: a table, statements or an oracle."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from typing import BinaryIO

from sepset.api.options.assumptions import SeriesOptions
from sepset.api.options.shared import SourceOptions, TableOptions
from sepset.api.result import load, reading_warnings
from sepset.base.atomic import atomic_writer
from sepset.base.errors import InputError
from sepset.base.files import label, read_text
from sepset.base.names import expand_globs
from sepset.data.prepare import prepared
from sepset.data.series import lagged, time_order_warnings
from sepset.data.settings import Data, ReadSettings
from sepset.data.table import Table
from sepset.formats import statements
from sepset.independence.exact import Oracle, Statements
from sepset.independence.function import FunctionSource
from sepset.independence.source import Source
from sepset.independence.table import ROWS_PER_DF, TableSource
from sepset.learn.constraint.asking import SourceMaker


def read_settings(options: TableOptions) -> ReadSettings:
    names = [field.name for field in fields(ReadSettings) if hasattr(options, field.name)]
    return ReadSettings(**{name: getattr(options, name) for name in names}, known_levels={})


def read_table(data: Data, options: TableOptions) -> Table:
    return _read(data, read_settings(options), options)


def read_held_out(data: Data | None, training: Table, options: TableOptions) -> Table | None:
    """Rows to score a model on, with the columns and kinds of its training rows."""
    if data is None:
        return None
    training.require_real_rows("Scoring on held-out data")
    settings = replace(
        read_settings(options),
        columns=training.names,
        exclude=(),
        known_levels={column.name: column.levels or () for column in training.columns},
        categorical=[column.name for column in training.columns if column.levels is not None],
        ordinal=(),
        continuous=[column.name for column in training.columns if column.kind == "continuous"],
    )
    try:
        return _read(data, settings, options)
    except InputError as error:
        reason = str(error).replace("--columns: ", "")
        raise InputError(f"The held-out rows must match the training rows: {reason}") from None


def _read(data: Data, settings: ReadSettings, options: TableOptions) -> Table:
    from sepset.data.readers.load import read  # imports pyarrow, which only tables need

    table = read(data, settings).table
    if isinstance(options, SeriesOptions) and options.lags:
        table = lagged(table, options.lags)
    else:
        table.warnings += time_order_warnings(table)
    return prepared(table, missing=options.missing, rank=options.rank)


def require_no_table_options(reading: TableOptions) -> None:
    for option in fields(TableOptions):
        if getattr(reading, option.name) != option.default:
            raise InputError(f"--{option.name.replace('_', '-')} is for tables. Leave it out.")


def read_input(source: SourceOptions, reading: TableOptions) -> Table | Source:
    if source.data is not None:
        return read_table(source.data, reading)
    require_no_table_options(reading)
    if source.statements is not None:
        text = read_text(source.statements)
        return Statements(*statements.parse(text, label(source.statements)))
    assert source.oracle is not None
    saved = load(source.oracle)
    oracle = Oracle(saved.graph, expand_globs(source.hide, saved.graph.nodes, "--hide"))
    oracle.warnings += reading_warnings(saved)
    return oracle


def source_maker(options: SourceOptions, rows_per_df: float = ROWS_PER_DF) -> SourceMaker:
    """How a table, or a resample of it, comes to answer independence questions."""
    test, alpha = options.test, options.alpha
    if callable(test):
        return lambda table, threads: FunctionSource(table, test, alpha)
    return partial(TableSource, test=test, alpha=alpha, df=options.df, rows_per_df=rows_per_df)


@contextmanager
def trace_stream(options: SourceOptions) -> Iterator[BinaryIO | None]:
    if options.trace is None:
        yield None
        return
    with atomic_writer(options.trace) as stream:
        yield stream
