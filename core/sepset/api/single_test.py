"""The function that runs one independence test."""

from __future__ import annotations

from dataclasses import replace

from sepset.api.assumptions import shaped
from sepset.api.inputs import read_input, source_maker, trace_stream
from sepset.api.options.declare import option, option_group, takes
from sepset.api.options.shared import RunOptions, SourceOptions, TableOptions
from sepset.base.cores import threads_for
from sepset.base.errors import InputError, require_known
from sepset.base.names import Names, expand_globs
from sepset.data.settings import Data
from sepset.data.table import Table
from sepset.independence.ledger import Ledger
from sepset.learn.constraint.single_test import learners_would_skip, single_test
from sepset.results.answers import TestAnswer


@option_group()
class SingleTestOptions(SourceOptions, TableOptions, RunOptions):
    data: Data | None = option("The table; None if statements or an oracle answer.", kw_only=False)
    x: str = option("One variable.", kw_only=False)
    y: str = option("The other.", kw_only=False)
    given: Names = option("The variables to condition on.", default=(), kw_only=False)


@takes(SingleTestOptions)
def test(options: SingleTestOptions) -> TestAnswer:
    """Test whether x is independent of y given others: the `statistic`, `df`, `p` and more.

    Only the named columns decide which test `auto` picks. It is run however sparse their table is.

    Examples
    --------
    >>> import sepset
    >>> chain = sepset.Graph("ABC", [("A", "B", "-->"), ("B", "C", "-->")])
    >>> rows = sepset.simulate(chain, rows=2000).data
    >>> [sepset.test(rows, "A", "C", given)["independent"] for given in ([], ["B"])]
    [False, True]

    References
    ----------
    Spirtes, Glymour and Scheines (2000). Causation, Prediction, and Search, 2nd edition.
    """
    opened = read_input(options, options)
    known = opened.names if isinstance(opened, Table) else opened.nodes
    x, y = options.x, options.y
    given = sorted(expand_globs(options.given, known, "--given", besides=[x, y]))
    names = [x, y, *given]
    require_known(names, known, "test")
    if len(set(names)) < len(names):
        raise InputError("X, Y and --given name a variable twice. Name each once.")
    if isinstance(opened, Table):
        table = replace(opened, columns=[opened.column(name) for name in names])
        table = shaped(table, options)
        make_source = source_maker(options, rows_per_df=0)
        source = make_source(table, threads=threads_for(options.jobs))
        if learners_would_skip(table, x, y, given):
            source.warnings.append("The table is too sparse to trust. The learners skip this test.")
    else:
        source = opened
    with trace_stream(options) as trace:
        source.ledger = Ledger(trace)
        return single_test(source, x, y, given)


vars(test)["__test__"] = False  # or pytest would collect it on import
