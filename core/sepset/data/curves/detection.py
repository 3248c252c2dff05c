"""A cheap look at whether effects bend: a few rows suggest pairs, and more rows decide."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Indices
from sepset.data.curves.residuals import Residuals
from sepset.data.table import Column, Table

SUGGESTING_ROWS = 400
DECIDING_ROWS = 4000
FEWEST_ROWS = 50
MOST_SUGGESTIONS = 40
LEAST_CHI_SQUARE = 30
"""On 3 degrees of freedom. By chance, about one pair in a million reaches it."""
LEAST_GAIN_PER_ROW = 0.03
"""In nats: about 6% of what the line leaves. A slighter bend does little harm to a linear test."""
LEAST_GAIN = 8
COMMON_SHARE = 0.25
"""If so many of the numbers are in curved pairs, the others are taken to bend too."""
WAVE = 1.25
LARGEST_DEVIATE = 3


def with_effects(table: Table, effects: str, ignored: Collection[str] = ()) -> Table:
    """The table with its `curved` columns, for the effects "linear", "smooth" or "auto"."""
    numbers = [column for column in table.varying() if column.levels is None]
    if effects == "smooth":
        table.require_real_rows("--effects smooth")
        return replace(table, curved=frozenset(column.name for column in numbers))
    numbers = [column for column in numbers if column.name not in ignored]
    if effects == "linear" or not table.has_real_rows:
        return table
    if len(numbers) < 2 or table.sample_size < FEWEST_ROWS:
        return table
    spread = np.lexsort([numbers[1].values, numbers[0].values])  # the same in any order of rows
    suggested = _suggested_pairs(numbers, _thinned(spread, table, SUGGESTING_ROWS))
    deciding = _thinned(spread, table, DECIDING_ROWS)
    pairs = [ends for ends in suggested if _bends(Table(ends), deciding)]
    curved = {column.name for ends in pairs for column in ends}
    if len(curved) >= COMMON_SHARE * len(numbers) or 2 * len(pairs) > MOST_SUGGESTIONS:
        curved = {column.name for column in numbers}
    return replace(table, curved=frozenset(curved)) if curved else table


def _thinned(rows: Indices, table: Table, most: int) -> Indices:
    """Evenly spaced cases. A row that stands for many may come several times."""
    cases = np.linspace(0, table.sample_size - 1, min(most, table.sample_size)).round()
    places = np.searchsorted(table.row_weights()[rows].cumsum(), cases, side="right")
    return rows.take(places, mode="clip")


def _suggested_pairs(numbers: list[Column], rows: Indices) -> Iterator[list[Column]]:
    """Those where waves of one column explain most of what its line leaves of the other."""
    values = np.array([column.values[rows] / max(map(abs, column.extremes)) for column in numbers])
    deviates = _unit_length(values) * np.sqrt(len(rows))
    lines = _unit_length(deviates.clip(-LARGEST_DEVIATE, LARGEST_DEVIATE).astype(np.float32))
    angles = lines * np.float32(WAVE * np.sqrt(len(rows)))
    basis = [lines]
    explained = np.zeros((len(numbers), len(numbers)), np.float32)
    for wave in np.cos(angles), np.sin(1.5 * angles), np.cos(2 * angles):
        for earlier in basis:
            wave -= earlier * np.einsum("cr,cr->c", earlier, wave)[:, None]
        basis.append(_unit_length(wave))
        explained += (basis[-1] @ lines.T) ** 2
    chi_squares = len(rows) * explained / np.maximum(1 - (lines @ lines.T) ** 2, 1e-3)
    first, second = np.nonzero(
        np.triu(np.maximum(chi_squares, chi_squares.T) > LEAST_CHI_SQUARE, 1)
    )
    strengths = np.maximum(chi_squares[first, second], chi_squares[second, first])
    for place in np.argsort(-strengths, kind="stable")[:MOST_SUGGESTIONS]:
        yield [numbers[first[place]], numbers[second[place]]]


def _unit_length(rows: NDArray[Any]) -> NDArray[Any]:
    """Each row centred, with its gaps at the mean."""
    present = ~np.isnan(rows)
    rows = np.where(present, rows, 0)
    means = rows.sum(axis=1) / np.maximum(present.sum(axis=1, dtype=rows.dtype), 1)
    centred = (rows - means[:, None]) * present
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12))


def _bends(pair: Table, rows: Indices) -> bool:
    """Whether a curve fits better, in its better direction, than a line in its better one.

    Against the true direction, noise that is not normal bends even a linear effect. So the fits
    allow for such noise.
    """
    pair = pair.take(rows)
    pair = pair.take(pair.complete_rows())
    if pair.rows < FEWEST_ROWS:
        return False
    fits = Residuals(pair)
    directions = [pair.names, pair.names[::-1]]
    line = max(fits.score(a, []) + fits.score(b, [a]) for a, b in directions)
    curve = max(fits.score(a, []) + fits.score(b, [a], curved=[a]) for a, b in directions)
    return curve - line > max(LEAST_GAIN_PER_ROW * fits.rows, LEAST_GAIN)
