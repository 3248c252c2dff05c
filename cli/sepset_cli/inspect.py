"""The command that shows how a table is read."""

from collections.abc import Iterator
from typing import Any

import sepset
from sepset_cli import options as opt
from sepset_cli.running import run_query

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes", " ": "spaces"}
_LEVELS_SHOWN = 6


@opt.command(*opt.output_options(["text", "json"]))
def inspect(**options: Any) -> None:
    """Show how a table is read, and which test it would get.

    \b
    Example:
      sepset inspect sample_data/garden.csv
    """
    run_query(sepset.inspect, _text, options)


def _text(answer: sepset.Inspection) -> Iterator[str]:
    yield f"File: {', '.join(_dialect(answer))}"
    yield f"Rows: {answer['rows']:,} ({answer['complete_rows']:,} complete)"
    yield f"Test: {answer['test']}"
    yield ""
    rows = [("Column", "Kind", "Missing", "Values")]
    for column in answer["columns"]:
        values = _range(column["range"]) if column["range"] else _levels(column["levels"])
        rows.append((column["name"], column["kind"], f"{column['missing']:,}", values))
    rows += [(column["name"], "left out", "", column["reason"]) for column in answer["left_out"]]
    width = max(len(_shown(row[0])) for row in rows)
    for name, kind, missing, values in rows:
        yield f"{_shown(name):<{width}}  {kind:<11}  {missing:>7}  {values}"


def _dialect(answer: sepset.Inspection) -> Iterator[str]:
    dialect = answer["dialect"]
    assert dialect is not None  # only a frame has none
    if "container" not in dialect:
        yield dialect["encoding"]
        yield f"separated by {_SEPARATORS.get(dialect['separator'], repr(dialect['separator']))}"
    elif "sheet" in dialect:
        yield f"{dialect['container']}, sheet {dialect['sheet']!r}"
    else:
        yield dialect["container"]
        return
    if dialect["decimal"] == ",":
        yield "decimal comma"
    yield f"header on line {dialect['header_line']}" if dialect["header_line"] else "no header"
    if dialect["row_names"]:
        yield "row names"


def _range(ends: list[float]) -> str:
    return "{:g} to {:g}".format(*ends)


def _levels(levels: list[str] | None) -> str:
    if not levels:
        return "none"
    shown = [_shown(level) for level in levels[:_LEVELS_SHOWN]]
    if len(levels) > _LEVELS_SHOWN:
        shown.append("...")
    noun = "levels" if len(levels) > 1 else "level"
    return f"{len(levels)} {noun}: {', '.join(shown)}"


def _shown(text: str) -> str:
    """Line breaks and terminal codes in a cell must not reach the terminal as such."""
    return text if text.isprintable() and "," not in text else repr(text)
