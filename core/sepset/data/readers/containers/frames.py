"""Tables in memory: pandas and polars frames, Arrow tables and NumPy arrays."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sepset.base.errors import InputError
from sepset.data.readers.containers.arrow import plain_column, require_room, sheet_of_arrow
from sepset.data.readers.sheet import Sheet

if TYPE_CHECKING:
    import pandas as pd

# What pandas' `infer_dtype` calls the Python objects that Arrow converts faithfully.
_UNIFORM_OBJECTS = {"string", "integer", "floating", "boolean", "date", "datetime", "timedelta"}


def sheet_of(data: object) -> Sheet:
    if isinstance(data, np.ndarray):
        data = _frame_of(data)
    pandas = sys.modules.get("pandas")  # whoever holds a DataFrame has imported it
    if pandas and isinstance(data, pandas.DataFrame):
        require_room(*data.shape)
        columns = [plain_column(pa.chunked_array(_chunks(column))) for _, column in data.items()]
        return Sheet([str(name) for name in data.columns], columns)
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "schema"):  # a lone column has none
        return sheet_of_arrow(pa.table(data))
    raise TypeError(
        "A table must be a path, an open file, a pandas or polars DataFrame, an Arrow table or a "
        f"2-D NumPy array, not {type(data).__name__}."
    )


def _frame_of(array: NDArray[Any]) -> pd.DataFrame:
    import pandas as pd

    if array.ndim != 2:
        raise InputError(
            f"The array has the shape {array.shape}, and a table has two dimensions. "
            "Give a row for each case and a column for each variable."
        )
    return pd.DataFrame(array, columns=[f"X{i}" for i in range(array.shape[1])])


def _chunks(column: pd.Series[Any]) -> list[pa.Array]:
    array = array_of(column)
    return list(array.chunks) if isinstance(array, pa.ChunkedArray) else [array]


def array_of(column: pd.Series[Any]) -> pa.Array:
    """A pandas column in Arrow's terms. Cells of mixed or unusual types become their text."""
    import pandas as pd

    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf" and dtype.isnative:
        return pa.array(column.to_numpy(), from_pandas=True)
    if isinstance(dtype, pd.CategoricalDtype):
        codes = column.cat.codes.to_numpy()
        levels = pa.concat_arrays(_chunks(pd.Series(dtype.categories)))
        ordered = bool(dtype.ordered)
        return pa.DictionaryArray.from_arrays(codes, levels, mask=codes < 0, ordered=ordered)
    if isinstance(dtype, pd.PeriodDtype):
        return pa.array(column.dt.to_timestamp())
    if isinstance(dtype, pd.SparseDtype):
        return array_of(pd.Series(column.to_numpy()))
    if _has_one_type(column):
        with suppress(pa.ArrowException, OverflowError):  # complex, or beyond 64 bits
            return pa.array(column, from_pandas=True)
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return pa.array([None if is_missing else str(cell) for cell, is_missing in cells], pa.string())


def _has_one_type(column: pd.Series[Any]) -> bool:
    import pandas as pd

    if column.dtype == object:
        return pd.api.types.infer_dtype(column) in _UNIFORM_OBJECTS
    return not isinstance(column.dtype, pd.IntervalDtype)
