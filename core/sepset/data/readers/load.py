"""From what the user gave to a `Table`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sepset.base.errors import InputError, listed, require_known
from sepset.base.files import is_readable
from sepset.base.memory import require_memory
from sepset.base.names import split_names
from sepset.data.readers.cells import Cells, Words, cells_of
from sepset.data.readers.kinds import KindInference
from sepset.data.readers.layout import MOST_COLUMNS, too_many_columns
from sepset.data.readers.read import Sheet, no_rows, read_sheet, require_rows
from sepset.data.readers.spelling import NaValues, tidy
from sepset.data.readers.unusable import why_unusable
from sepset.data.settings import Data, ReadSettings
from sepset.data.table import Table
from sepset.data.twins import twins_warnings


@dataclass
class Reading:
    """A table, and how it was read."""

    table: Table
    dialect: dict[str, Any]  # empty for a DataFrame
    left_out: dict[str, str]  # each column with the reason


def read(data: Data, settings: ReadSettings) -> Reading:
    if isinstance(data, np.ndarray):
        data = _frame_of(data)
    na_values = NaValues.of(settings.na)
    if isinstance(data, pd.DataFrame):
        sheet = _sheet_of(data)
        names = zip(sheet.names, data.dtypes, strict=True)
        declared = {name for name, dtype in names if isinstance(dtype, pd.CategoricalDtype)}
    elif is_readable(data):
        sheet, declared = read_sheet(data, settings), set()
        _name_columns(sheet, na_values, settings.no_header)
    else:
        raise TypeError(
            "A table must be a path, an open file, a pandas DataFrame or a 2-D NumPy array, "
            f"not {type(data).__name__}."
        )
    if len(sheet.names) > MOST_COLUMNS:
        raise too_many_columns(len(sheet.names))
    kept, kinds, named = _choices(sheet.names, settings)
    inference = KindInference(na_values, sheet.dialect.get("decimal", "."), settings.fold_case)
    table, left_out = Table([], sheet.warnings), {}
    for name in sheet.names:
        cells = sheet.columns.pop(0)  # so that only one column is ever held twice
        if name not in kept:
            continue
        reason = None if name in named else why_unusable(name, cells, na_values)
        if reason:
            left_out[name] = reason
            continue
        kind = kinds.get(name, "categorical" if name in declared else None)
        table.columns.append(inference.typed_column(name, cells, kind))
    table.left_out = sorted(set(sheet.names) - set(table.names))
    table.warnings += _warnings(table, left_out, inference.na_lookalikes)
    if not table.columns:
        raise InputError(" ".join(["No column is left to learn from.", *table.warnings]))
    return Reading(table, sheet.dialect, left_out)


def _frame_of(array: NDArray[Any]) -> pd.DataFrame:
    if array.ndim != 2:
        raise InputError(
            f"The array has the shape {array.shape}, and a table has two dimensions. "
            "Give a row for each case and a column for each variable."
        )
    return pd.DataFrame(array, columns=[f"X{i}" for i in range(array.shape[1])])


def _sheet_of(frame: pd.DataFrame) -> Sheet:
    if frame.empty:
        raise no_rows()
    require_rows(len(frame))
    require_memory(8 * frame.size, "The table", "Use a part of its rows or columns.")
    columns = (
        column.cat.remove_unused_categories() if column.dtype == "category" else column
        for _, column in frame.items()
    )
    return Sheet([str(name) for name in frame.columns], list(map(cells_of, columns)))


def _name_columns(sheet: Sheet, na_values: NaValues, no_header: bool) -> None:
    """Drop empty columns without a name and row names, and number the others that have none."""
    found = [
        (name, cells)
        for name, cells in zip(sheet.names, sheet.columns, strict=True)
        if name or why_unusable(name, cells, na_values) != "empty"
    ]
    row_names = not no_header and len(found) > 1 and found[0][0] in ("", "Unnamed: 0")
    if row_names and _repeats(found.pop(0)[1]):
        sheet.warnings.append("The first column has no name, and is left out. Name it to keep it.")
    sheet.dialect["row_names"] = row_names
    sheet.names = [name or f"X{i}" for i, (name, _) in enumerate(found)]
    sheet.columns = [cells for _, cells in found]
    unnamed = [f"X{i}" for i, (name, _) in enumerate(found) if not name]
    if unnamed and not no_header:
        sheet.warnings.append(f"Columns without a name are called {listed(unnamed)}.")


def _repeats(cells: Cells) -> bool:
    return len(pd.unique(cells.codes if isinstance(cells, Words) else cells)) < len(cells)


def _choices(names: list[str], settings: ReadSettings) -> tuple[set[str], dict[str, str], set[str]]:
    """The columns to keep, the kinds that were given, and the columns that an option asks for."""
    known, chosen = set(names), {}
    for option in "columns", "exclude", "categorical", "continuous":
        given = split_names(getattr(settings, option), known)
        chosen[option] = [name if name in known else tidy(name) for name in given]
        require_known(chosen[option], names, f"--{option}")
    both = sorted(set(chosen["categorical"]) & set(chosen["continuous"]))
    if both:
        raise InputError(f"--categorical and --continuous both name {listed(both)}. Pick one.")
    kept = set(chosen["columns"] or names) - set(chosen["exclude"])
    if not kept and chosen["exclude"]:
        raise InputError("--exclude leaves no column. Exclude fewer.")
    repeated = [name for name, count in Counter(names).items() if count > 1 and name in kept]
    if repeated:
        raise InputError(
            f"The table has duplicate names {listed(repeated)}. Rename or --exclude them, or if "
            "the first row is data, pass --no-header."
        )
    kinds = {name: kind for kind in ("categorical", "continuous") for name in chosen[kind]}
    return kept, kinds, {*chosen["columns"], *kinds}


def _warnings(table: Table, left_out: dict[str, str], na_lookalikes: dict[str, str]) -> list[str]:
    warnings = []
    for reason in dict.fromkeys(left_out.values()):
        names = listed(name for name, why in left_out.items() if why == reason)
        keep = " To keep one, name it in --categorical, or if it is numbers in --continuous."
        warnings.append(f"Left out as {reason}: {names}.{'' if reason == 'empty' else keep}")
    if na_lookalikes:
        levels = sorted(set(na_lookalikes.values()))
        warnings.append(
            f"{listed(levels)} is taken as a level of {listed(na_lookalikes)}. "
            "If it means missing, list it in --na, with the other marks."
        )
    constant = [column.name for column in table.columns if column.is_constant]
    if constant:
        warnings.append(f"Constant columns stay as isolated nodes: {listed(constant)}.")
    return warnings + twins_warnings(table.columns)
