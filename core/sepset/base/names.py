"""Lists of variable names, as users write them."""

import csv
from collections.abc import Iterable, Sequence
from typing import TypeAlias

Names: TypeAlias = str | Sequence[str]
"""Variable names: a list, or one string of them with commas between, quoted as in CSV."""


def split_names(names: Names, known: Iterable[str] = ()) -> list[str]:
    """The names as a list. A string that is itself a `known` name is not split at its commas."""
    if not isinstance(names, str):
        return [str(name) for name in names]
    if names in known:
        return [names]
    rows = csv.reader([names], skipinitialspace=True)
    cells = (cell.strip() for row in rows for cell in row)
    return [cell for cell in cells if cell]
