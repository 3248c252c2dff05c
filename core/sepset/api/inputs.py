"""Opening what a command was given: a table, statements or an oracle."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields

from sepset.api.result import load
from sepset.base.clock import Clock
from sepset.base.errors import InputError
from sepset.base.files import atomic_writer, label, read_text
from sepset.base.names import split_names
from sepset.data.prepare import prepared
from sepset.data.settings import Data as Data
from sepset.data.settings import ReadSettings
from sepset.data.table import Table
from sepset.formats import statements
from sepset.independence.exact import Oracle, Statements
from sepset.independence.ledger import Ledger
from sepset.independence.source import Source
from sepset.independence.table import TableSource
from sepset.options import SourceOptions, TableOptions


def read_settings(options: TableOptions) -> ReadSettings:
    return ReadSettings(**{f.name: getattr(options, f.name) for f in fields(ReadSettings)})


def read_table(data: Data, options: TableOptions) -> Table:
    from sepset.data.readers.load import read  # imports pandas, which only tables need

    table = read(data, read_settings(options)).table
    return prepared(table, missing=options.missing, rank=options.rank)


def read_input(data: "Data | None", options: TableOptions) -> Table | Source:
    if not isinstance(options, SourceOptions):
        assert data is not None
        return read_table(data, options)
    if sum(given is not None for given in (data, options.statements, options.oracle)) != 1:
        raise InputError("Give exactly one of DATA, --statements FILE and --oracle GRAPH.")
    if data is not None:
        return read_table(data, options)
    for option in fields(TableOptions):
        if getattr(options, option.name) != option.default:
            raise InputError(f"--{option.name.replace('_', '-')} is for tables. Leave it out.")
    if options.statements is not None:
        text = read_text(options.statements)
        return Statements(*statements.parse(text, label(options.statements)))
    assert options.oracle is not None
    graph = load(options.oracle).graph
    return Oracle(graph, split_names(options.hide, graph.nodes))


@contextmanager
def asking(given: Table | Source, options: SourceOptions, clock: Clock) -> Iterator[Source]:
    """The source to question, with its trace file open."""
    source = (
        TableSource(
            given, test=options.test, alpha=options.alpha, df=options.df, threads=options.threads
        )
        if isinstance(given, Table)
        else given
    )
    source.clock = clock
    if options.trace is None:
        yield source
        return
    with atomic_writer(options.trace) as stream:
        source.ledger = Ledger(stream)
        yield source
