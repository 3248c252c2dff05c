"""A column's cells before they have a kind: plain numbers, or words.

Arrow's own conversions to NumPy import pandas, which takes longer than most tables take to read.
So the buffers are read directly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.float64]

LARGEST_EXACT_INTEGER = 2**53  # a float rounds those above
_TICKS_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


@dataclass
class Words:
    """Cells as -1 or an index into `labels`, which all occur. So each text is judged once."""

    codes: NDArray[Any]
    labels: list[str]

    def counts(self, weights: Numbers | None = None) -> NDArray[Any]:
        return np.bincount(self.codes + 1, weights, minlength=len(self.labels) + 1)[1:]

    def recoded(self, values: Sequence[float], gap: float, dtype: type) -> NDArray[Any]:
        """Each cell's entry in `values`, which has one for each label."""
        return np.array([*values, gap], dtype).take(self.codes)

    def without_unused_labels(self) -> "Words":
        occurs = self.counts() > 0
        codes = self.recoded((occurs.cumsum() - 1).tolist(), -1, np.int32)
        return Words(codes, list(compress(self.labels, occurs)))


Cells: TypeAlias = Numbers | Words


def cells_of(column: pa.ChunkedArray) -> Cells:
    if pa.types.is_duration(column.type):
        ticks = _as_numbers(column.cast(pa.int64()))
        return ticks / _TICKS_PER_SECOND[column.type.unit]
    if pa.types.is_floating(column.type) or pa.types.is_decimal(column.type):
        return _as_numbers(column)
    if pa.types.is_integer(column.type):
        numbers = _as_numbers(column)
        if not (np.abs(numbers) >= LARGEST_EXACT_INTEGER).any():
            return numbers
    return _as_words(column)


def words_of(numbers: Numbers) -> Words:
    distinct = np.unique(numbers[~np.isnan(numbers)])
    codes = np.where(np.isnan(numbers), -1, distinct.searchsorted(numbers))
    return Words(codes, [_label(value) for value in distinct.tolist()])


def compact(chunks: list[pa.Array]) -> list[pa.Array]:
    """A parsed column's chunks, joined. Text, which has no nulls, takes a byte a cell if it can."""
    if not chunks or not pa.types.is_dictionary(chunks[0].type):
        return chunks
    joined = _joined(chunks)
    fits_a_byte = len(joined.dictionary) < np.iinfo(np.int8).max
    return [_with_codes_as(np.int8 if fits_a_byte else np.int32, joined)]


def column_of(chunks: list[pa.Array]) -> pa.ChunkedArray:
    """From compact chunks, whose codes may differ in width."""
    is_uniform = len({chunk.type for chunk in chunks}) == 1
    return pa.chunked_array(chunks if is_uniform else [_joined(chunks)])


def _joined(chunks: list[pa.DictionaryArray]) -> pa.DictionaryArray:
    if len(chunks) == 1:
        return chunks[0]
    return pa.concat_arrays([_with_codes_as(np.int32, chunk) for chunk in chunks])


def _with_codes_as(dtype: type, array: pa.DictionaryArray) -> pa.DictionaryArray:
    index_type = pa.from_numpy_dtype(dtype)
    if array.type.index_type == index_type:
        return array
    codes = pa.py_buffer(_codes(array).astype(dtype))
    indices = pa.Array.from_buffers(index_type, len(array), [None, codes])
    return pa.DictionaryArray.from_arrays(indices, array.dictionary, safe=False)


def _as_numbers(column: pa.ChunkedArray) -> Numbers:
    if column.type != pa.float64():
        column = column.cast(pa.float64(), safe=False)
    return np.concatenate([_to_numpy(chunk, np.float64, np.nan) for chunk in column.chunks])


def _as_words(column: pa.ChunkedArray) -> Words:
    if pa.types.is_null(column.type):
        return Words(np.full(len(column), -1), [])
    if pa.types.is_nested(column.type):  # lists and the like, which Arrow cannot compare
        texts = [None if cell is None else str(cell) for cell in column.to_pylist()]
        column = pa.chunked_array([texts], pa.string())
    if not pa.types.is_dictionary(column.type):
        column = column.dictionary_encode()
    encoded = _joined(column.chunks)
    labels = [_label(value) for value in encoded.dictionary.to_pylist()]
    return Words(_codes(encoded), labels)


def _codes(array: pa.DictionaryArray) -> NDArray[Any]:
    return _to_numpy(array.indices, np.dtype(str(array.type.index_type)).type, -1)


def _label(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _to_numpy(array: pa.Array, dtype: type, gap: float) -> NDArray[Any]:
    if not len(array):
        return np.empty(0, dtype)
    validity, data = array.buffers()
    end = array.offset + len(array)
    values: NDArray[Any] = np.frombuffer(data, dtype, end)[array.offset :]
    if not array.null_count:
        return values
    is_present = np.unpackbits(np.frombuffer(validity, np.uint8), count=end, bitorder="little")
    return np.where(is_present[array.offset :], values, gap)
