"""The command that shows how a table is read."""

from collections.abc import Iterator
from typing import Any

import click

import sepset
from sepset_cli import options as opt
from sepset_cli.output import run_query

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", " ": "spaces"}
_LEVELS_SHOWN = 6


@opt.command()
@opt.data
@click.option("--test", metavar="TEST", help="Check that this test suits the table.")
@opt.bundle(opt.table, opt.output(["text", "json"]))
def inspect(**options: Any) -> None:
    """Show how a table is read, and which test it would get.

    \b
    Example:
      sepset inspect sample_data/garden.csv
    """
    run_query(sepset.inspect, _text, options)


def _text(answer: dict[str, Any]) -> Iterator[str]:
    yield f"File: {', '.join(_dialect(answer['dialect']))}"
    yield f"Rows: {answer['rows']:,} ({answer['complete_rows']:,} complete)"
    yield f"Test: {answer['test']}"
    yield ""
    rows = [("Column", "Kind", "Missing", "Values")]
    rows += [(c["name"], c["kind"], f"{c['missing']:,}", _values(c)) for c in answer["columns"]]
    rows += [(c["name"], "left out", "", c["reason"]) for c in answer["left_out"]]
    width = max(len(_shown(row[0])) for row in rows)
    for name, kind, missing, values in rows:
        yield f"{_shown(name):<{width}}  {kind:<11}  {missing:>7}  {values}"


def _dialect(dialect: dict[str, Any]) -> Iterator[str]:
    yield dialect["encoding"]
    yield f"separated by {_SEPARATORS.get(dialect['separator'], repr(dialect['separator']))}"
    if dialect["decimal"] == ",":
        yield "decimal comma"
    yield f"header on line {dialect['header_line']}" if dialect["header_line"] else "no header"
    if dialect["row_names"]:
        yield "row names"


def _values(column: dict[str, Any]) -> str:
    if column["range"]:
        return "{:g} to {:g}".format(*column["range"])
    if not (levels := column["levels"]):
        return "none"
    shown = [*map(_shown, levels[:_LEVELS_SHOWN]), *["..."] * (len(levels) > _LEVELS_SHOWN)]
    return f"{len(levels)} level{'s' * (len(levels) > 1)}: {', '.join(shown)}"


def _shown(text: str) -> str:
    """Line breaks and terminal codes in a cell must not reach the terminal as such."""
    return text if text.isprintable() and "," not in text else repr(text)
