"""Excel and OpenDocument workbooks.

A sheet is laid out by hand, with titles and footnotes, just as a text file is. So its cells go to
the text reader, and one set of rules finds the table in both.
"""

from __future__ import annotations

import csv
import io
from dataclasses import replace
from typing import TYPE_CHECKING

from sepset.base.errors import InputError, listed
from sepset.base.memory import require_memory
from sepset.data.readers.sheet import Sheet
from sepset.data.settings import ReadSettings

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_BYTES_PER_CELL = 100  # as a Python object, and as text


def read_workbook(content: bytes, file: str, settings: ReadSettings) -> Sheet:
    from python_calamine import CalamineWorkbook

    from sepset.data.readers.text import read_text_sheet

    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    worksheet = _chosen_sheet(workbook, file, settings.sheet)
    decimal = settings.decimal or "."
    sheet = read_text_sheet(
        _as_text(worksheet, file, decimal),
        f"{file}, sheet {worksheet.name!r}",
        replace(settings, sep="\t", decimal=decimal, encoding="utf-8", sheet=None),
    )
    for of_text_only in "encoding", "separator":
        sheet.dialect.pop(of_text_only, None)
    sheet.dialect["sheet"] = worksheet.name
    others = [name for name in workbook.sheet_names if name != worksheet.name]
    if others and settings.sheet is None:
        sheet.warnings.append(
            f"Read the sheet {worksheet.name!r}. To read another, pass --sheet: {listed(others)}."
        )
    return sheet


def _chosen_sheet(workbook: CalamineWorkbook, file: str, name: str | None) -> CalamineSheet:
    """The sheet of that name, or else the first that has cells, with hidden sheets last."""
    from python_calamine import SheetVisibleEnum

    if name is None:
        tabs = sorted(workbook.sheets_metadata, key=lambda t: t.visible != SheetVisibleEnum.Visible)
        candidates = [tab.name for tab in tabs]
    elif name in workbook.sheet_names:
        candidates = [name]
    else:
        known = listed(workbook.sheet_names, most=20)
        raise InputError(f"--sheet: {file} has no sheet {name!r}. Use one of {known}.")
    for candidate in candidates:
        worksheet = workbook.get_sheet_by_name(candidate)
        if worksheet.height:
            return worksheet
    raise InputError(f"{file} has no cells in {listed(candidates)}. Check the step that wrote it.")


def _as_text(worksheet: CalamineSheet, file: str, decimal: str) -> bytes:
    """The cells between tabs. Empty rows stay, so that a line's number is that of its row."""
    needed = _BYTES_PER_CELL * worksheet.height * worksheet.width
    require_memory(needed, f"Reading {file}", "Use a part of its rows or columns.")
    first_row, _ = worksheet.start or (0, 0)
    text = io.StringIO()
    text.write("\n" * first_row)
    rows = ([_cell_text(cell, decimal) for cell in row] for row in worksheet.to_python())
    csv.writer(text, delimiter="\t").writerows(rows)
    return text.getvalue().encode()


def _cell_text(cell: object, decimal: str) -> str:
    """A workbook stores every number as a float, and shows 3.0 as 3."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return str(cell)
