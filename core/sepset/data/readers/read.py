"""Parsing a delimited file into columns of cells."""

import io
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from sepset.base.cells import unshield
from sepset.base.errors import InputError
from sepset.base.files import Readable, label, read_utf8
from sepset.base.memory import require_memory
from sepset.data.readers.cells import Cells, Words, cells_of, joined
from sepset.data.readers.layout import Layout, find_layout
from sepset.data.readers.rows import check_last_row, data_rows
from sepset.data.readers.spelling import NaValues, number
from sepset.data.settings import ReadSettings

MOST_ROWS = 50_000_000
_CELLS_AT_ONCE = 2**24


@dataclass
class Sheet:
    """Columns as they were found. A name may be empty."""

    names: list[str]
    columns: list[Cells]
    dialect: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


def read_sheet(path: Readable, settings: ReadSettings) -> Sheet:
    file = label(path)
    content, encoding = read_utf8(path, settings.encoding, ", or name its --encoding")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    layout = find_layout(content, file, settings)
    na_values = NaValues.of(settings.na)
    text = _text_columns(layout, na_values)
    lines = _count_lines(content) - layout.lines_above
    require_rows(lines)
    needed = 2 * len(content) + lines * (12 * len(layout.names) - 8 * len(text))
    require_memory(needed, f"Reading {file}", "Use a part of its rows or columns.")
    notes = []
    if layout.title_lines:
        notes.append(f"Skipped {layout.title_lines} title line(s) above the table.")
    rows = data_rows(content, layout, file, notes)
    # A category spares making a string of each cell, but has a fixed cost for each column.
    dtypes = dict.fromkeys(text, "category" if lines > 5000 else "object")
    try:
        columns = _parse(rows, layout, dtypes, na_values, padded=b" " in content)
    except pd.errors.EmptyDataError:
        raise no_rows() from None
    except pd.errors.ParserError as error:
        raise InputError(f"{file}: {str(error).strip()}. Check its quotes, or --sep.") from None
    check_last_row(columns, file, content.endswith(b"\n"))
    dialect = {
        "encoding": encoding,
        "separator": layout.separator,
        "decimal": layout.decimal,
        "header_line": None if settings.no_header else layout.lines_above,
    }
    return Sheet(layout.names, columns, dialect, notes)


def require_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"The table has {rows:,} rows; the limit is {MOST_ROWS:,}. Use a sample.")


def no_rows() -> InputError:
    return InputError("The table has a header but no rows. Check the step that wrote it.")


def _count_lines(content: bytes) -> int:
    """Several times faster than `bytes.count`."""
    view = np.frombuffer(content, np.uint8)
    blocks = (view[start : start + 2**18] for start in range(0, len(view), 2**18))
    return sum(int(np.count_nonzero(block == 10)) for block in blocks) + (content[-1:] != b"\n")


def _text_columns(layout: Layout, na_values: NaValues) -> list[int]:
    """The columns that start with a word. It only decides the speed; pandas is quick at truth."""
    skipped = na_values.among_numbers
    columns = zip(*layout.sample, strict=True)
    firsts = (next((cell for cell in column if cell not in skipped), "0") for column in columns)
    return [
        i
        for i, cell in enumerate(firsts)
        if number(cell) is None and cell.lower() not in ("true", "false")
    ]


def _parse(
    rows: io.BytesIO, layout: Layout, dtypes: dict[Any, Any], na_values: NaValues, padded: bool
) -> list[Cells]:
    """In pieces, since the parser needs many times the memory of its result."""
    width = len(layout.names)
    pieces: list[list[Cells]] = [[] for _ in range(width)]
    chunks = pd.read_csv(
        rows,
        sep=layout.separator,
        decimal=layout.decimal,
        header=None,
        dtype=dtypes or None,
        skipinitialspace=padded and layout.separator != " ",  # it slows the parser
        keep_default_na=False,
        na_values=[word for word in na_values.words if number(word) is None],
        low_memory=width <= 1024,  # its small batches are faster, unless they have few rows
        chunksize=_CELLS_AT_ONCE // width,
    )
    with chunks, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # words among numbers: judged later
        for chunk in chunks:
            if chunk.shape[1] != width:
                raise pd.errors.ParserError(f"a row has {chunk.shape[1]} cells, not {width}")
            for parts, (_, series) in zip(pieces, chunk.items(), strict=True):
                parts.append(cells_of(series))
    pieces.reverse()  # so that each column's pieces are freed as it is joined
    return [_unshielded(joined(pieces.pop())) for _ in range(width)]


def _unshielded(cells: Cells) -> Cells:
    if isinstance(cells, Words):
        cells.labels = [unshield(v) if isinstance(v, str) else v for v in cells.labels]
    return cells
