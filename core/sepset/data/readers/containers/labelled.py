"""Stata and SPSS files, whose columns hold codes, with labels for some or all of them."""

from __future__ import annotations

import io
import re
from collections import Counter
from typing import TYPE_CHECKING, Any

from sepset.base.errors import listed
from sepset.data.readers.containers.arrow import require_room
from sepset.data.readers.containers.frames import sheet_of
from sepset.data.readers.sheet import Sheet
from sepset.data.settings import ReadSettings

if TYPE_CHECKING:
    import pandas as pd

_NINES = re.compile(r"9*[789]")  # how surveys code a refusal: 8, 9, 97, 99, 9998, ...


def read_stata(content: bytes, file: str, settings: ReadSettings) -> Sheet:
    from pyreadstat import read_dta

    return _read(read_dta, content, settings)


def read_spss(content: bytes, file: str, settings: ReadSettings) -> Sheet:
    from pyreadstat import read_sav

    return _read(read_sav, content, settings)


def _read(read: Any, content: bytes, settings: ReadSettings) -> Sheet:
    """`read` itself makes gaps of the codes that the file declares as missing."""
    _, header = read(io.BytesIO(content), encoding=settings.encoding, metadataonly=True)
    require_room(header.number_rows or 1, header.number_columns)  # SPSS need not state its rows
    frame, header = read(io.BytesIO(content), encoding=settings.encoding)
    as_missing, as_numbers = [], []
    for name, labels in header.variable_value_labels.items():
        column = frame[name]
        codes = sorted(code for code in column.dropna().unique().tolist() if code != "")
        unlabelled = [code for code in codes if code not in labels]
        if len(unlabelled) < len(codes) / 2:
            is_ordered = header.variable_measure.get(name) == "ordinal"
            frame[name] = _with_labels(column, codes, labels, is_ordered)
        elif _are_numbers(codes) and not settings.na:
            # A measurement, or a scale that is labelled only at its ends, keeps its numbers.
            for code in _outlying(codes, unlabelled):
                described = f"{name} = {code:.15g} ({labels[code]})"
                if _looks_missing(code, unlabelled):
                    frame[name] = frame[name].mask(column == code)
                    as_missing.append(described)
                else:
                    as_numbers.append(described)
    sheet = sheet_of(frame)
    if as_missing:
        sheet.warnings.append(
            f"These labelled codes are taken as missing: {listed(as_missing)}. "
            "To choose the missing codes yourself, pass --na."
        )
    if as_numbers:
        sheet.warnings.append(
            f"These labelled codes are taken as numbers: {listed(as_numbers)}. "
            "If one means missing, list it in --na."
        )
    return sheet


def _with_labels(
    column: pd.Series[Any], codes: list[Any], labels: dict[Any, str], is_ordered: bool
) -> pd.Categorical[str]:
    """Levels in the order of their codes. Codes that share a label stay apart."""
    import pandas as pd

    written = {code: code if isinstance(code, str) else f"{code:.15g}" for code in codes}
    level = {code: labels.get(code, "").strip() or written[code] for code in codes}
    uses = Counter(level.values())
    levels = [text if uses[text] == 1 else f"{text} ({written[c]})" for c, text in level.items()]
    positions = pd.Index(codes).get_indexer(pd.Index(column))
    return pd.Categorical.from_codes(positions, pd.Index(levels), ordered=is_ordered)


def _are_numbers(codes: list[Any]) -> bool:
    return bool(codes) and all(isinstance(code, int | float) for code in codes)


def _outlying(codes: list[float], unlabelled: list[float]) -> list[float]:
    """The labelled codes that do not adjoin the others, as the ends of a scale do."""
    low, high = unlabelled[0], unlabelled[-1]
    while low - 1 in codes and low != 0:  # below a count that starts at 0, -1 is a code
        low -= 1
    while high + 1 in codes:
        high += 1
    return [code for code in codes if not low <= code <= high]


def _looks_missing(code: float, unlabelled: list[float]) -> bool:
    if code < 0:
        return unlabelled[0] >= 0
    return code > unlabelled[-1] and _NINES.fullmatch(f"{code:.15g}") is not None
