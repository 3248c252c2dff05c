"""Deciding which columns are categorical and which continuous."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from sepset.base.cells import to_csv
from sepset.base.errors import InputError, listed
from sepset.data.readers.cells import Cells, Numbers, Words
from sepset.data.readers.spelling import (
    GROUPED,
    USUAL_NA_VALUES,
    NaValues,
    folded,
    level,
    number,
    tidy,
)
from sepset.data.table import Column

MOST_NUMERIC_LEVELS = 10
MOST_LEVELS = 4096
FEWEST_NUMBERS_TO_JUDGE = 5  # beside fewer, one word is no exception

_FORMATTED_NUMBER = re.compile(
    r"[-+(]?[$€£¥]? ?-?\d+([.,' ’\u202f]\d+)*([-)]| ?[%$€£¥]| [^\W\d]{1,3})?"
)
_LOOKS_MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null", "?", "*"}


def is_formatted_number(text: str) -> bool:
    """Whether a text is a number, but for thousands separators, a currency, a unit or brackets."""
    return _FORMATTED_NUMBER.fullmatch(text) is not None


def is_whole(values: Numbers) -> bool:
    if values.dtype.kind != "f":
        return True
    # The first cell settles it for most continuous columns.
    return not (float(values[0]) % 1 > 0 or (np.floor(values) < values).any())


@dataclass
class KindInference:
    """Gives columns their kinds, by the settings of one table."""

    na_values: NaValues
    decimal: str = "."
    fold_case: bool = False
    na_lookalikes: dict[str, str] = field(default_factory=dict)  # by column: a level such as "n/a"

    def typed_column(self, name: str, cells: Cells, kind: str | None) -> Column:
        """Text, booleans and at most 10 distinct whole values are categorical, unless `kind` says.

        A `kind` also settles what would be refused as ambiguous.
        """
        if not isinstance(cells, Words):
            return self._from_numbers(name, cells, kind)
        texts = [tidy(str(label)) for label in cells.labels]
        values = [number(text) for text in texts]
        words = {text for text, value in zip(texts, values, strict=True) if value is None}
        words -= self.na_values.among_numbers
        if kind == "continuous" and words <= {"True", "False", "TRUE", "FALSE", "true", "false"}:
            truth = {word: float(word[0] in "Tt") for word in words}
            values, words = [truth.get(t, v) for t, v in zip(texts, values, strict=True)], set()
        if kind != "categorical":
            self._refuse_thousands(name, cells, texts)
            self._refuse_words_among_numbers(name, cells, texts, words, kind)
        if words or kind == "categorical":
            na_values = self.na_values.words if words else self.na_values.among_numbers
            labels = [
                None if text in na_values or value in self.na_values.numbers else level(text)
                for text, value in zip(texts, values, strict=True)
            ]
            return self._from_levels(name, cells, labels, kind)
        numbers = [np.nan if value is None else value for value in values]
        return self._from_numbers(name, cells.recoded(numbers, np.nan, np.float64), kind)

    def _from_numbers(self, name: str, values: Numbers, kind: str | None) -> Column:
        if self.na_values.numbers and (gaps := np.isin(values, self.na_values.numbers)).any():
            values = np.where(gaps, np.nan, values)
        if kind != "categorical" and values.dtype.kind == "f" and np.isinf(values).any():
            found = {str(value) for value in np.unique(values[np.isinf(values)])}
            raise InputError(
                f"Column {name!r} holds an infinite value, in data row "
                f"{np.isinf(values).argmax() + 1:,}. To take it as missing, pass {self._na(found)}."
            )
        if kind == "categorical" or (kind is None and is_whole(values)):
            words = Words.of(values)
            if kind or len(words.labels) <= MOST_NUMERIC_LEVELS:
                return _categorical(name, words, [level(str(value)) for value in words.labels])
        return Column(name, np.ascontiguousarray(values, np.float64))

    def _from_levels(
        self, name: str, words: Words, labels: list[str | None], kind: str | None
    ) -> Column:
        if self.fold_case:
            labels = [label and folded(label) for label in labels]
        column = _categorical(name, words, labels)
        spellings = defaultdict(list)
        for label in column.levels or ():
            spellings[folded(label)].append(label)
            if label.lower() in _LOOKS_MISSING:
                self.na_lookalikes[name] = label
        alike = [same for same in spellings.values() if len(same) > 1]
        if alike and kind is None:
            raise InputError(
                f"Column {name!r} has the levels {listed(alike[0])}, which may be one. Pass "
                "--fold-case to merge them, or name the column in --categorical to keep them apart."
            )
        return column

    def _refuse_thousands(self, name: str, cells: Words, texts: list[str]) -> None:
        sign = "." if self.decimal == "," else ","
        written = [t for t, raw in zip(texts, cells.labels, strict=True) if isinstance(raw, str)]
        numbers = [text for text in written if number(text) is not None]
        signed = [text for text in numbers if sign in text]
        # Three decimals after a point in every cell are just a fixed format.
        if signed and all(map(GROUPED.fullmatch, signed)) and (sign == "," or signed != numbers):
            raise _formatted_number_error(name, signed[0])

    def _refuse_words_among_numbers(
        self, name: str, cells: Words, texts: list[str], words: set[str], kind: str | None
    ) -> None:
        """Words among numbers. A common word beside a few whole numbers is a level, as in `5+`."""
        numbers = {value for text in texts if (value := number(text)) is not None}
        formatted = sorted(filter(is_formatted_number, words))
        if not words or not (numbers or formatted or kind):
            return
        word_cells = number_cells = 0
        for text, count in zip(texts, cells.counts().tolist(), strict=True):
            if text in words:
                word_cells += count
            elif text not in self.na_values.among_numbers:
                number_cells += count
        many = len(numbers) + len(formatted) > MOST_NUMERIC_LEVELS
        if formatted and (kind or (many and 2 * len(formatted) > len(words))):
            raise _formatted_number_error(name, formatted[0])
        measured = len(numbers) > max(MOST_NUMERIC_LEVELS, len(words)) or (
            number_cells > word_cells and any(value % 1 for value in numbers)
        )
        rare = _are_rare(word_cells, number_cells)
        if kind and not numbers:
            raise InputError(f"Column {name!r} holds text. Take it out of --continuous.")
        if kind or measured or rare:
            codes = [code for code, text in enumerate(texts) if text in words]
            row = np.isin(cells.codes, codes).argmax() + 1
            fix = f"Pass {self._na(words)} if that means missing" if len(words) < 7 else "Mend it"
            other = "" if kind or len(texts) > MOST_LEVELS else "name the column in --categorical, "
            raise InputError(
                f"Column {name!r} has {listed(sorted(words))} among numbers, first in data row "
                f"{row:,}. {fix}, {other}or --exclude the column."
            )

    def _na(self, words: Iterable[str]) -> str:
        """The option that adds to the present NA values, ready to paste."""
        present = (
            self.na_values.words
            if self.na_values.words != USUAL_NA_VALUES
            else ["NA", "NaN", "?", "*"]
        )
        na_values = [*sorted(words), *sorted(filter(None, present))]
        return f"--na={shlex.quote(to_csv([na_values]).strip())}"


def _are_rare(word_cells: int, number_cells: int) -> bool:
    """Whether words are so few, one cell or one in a hundred, that they look like slips."""
    return number_cells >= FEWEST_NUMBERS_TO_JUDGE and 0 < word_cells <= max(1, number_cells / 100)


def _formatted_number_error(name: str, example: str) -> InputError:
    return InputError(
        f"Column {name!r} has numbers such as {example!r}, with what may be a thousands separator, "
        "a unit or a sign. Save them as plain numbers, or --exclude the column."
    )


def _level_order(label: str) -> tuple[float, str]:
    value = number(label)
    return np.inf if value is None else value, label


def _categorical(name: str, words: Words, labels: Sequence[str | None]) -> Column:
    """From a label for each of the words, or None for a gap. Numbers sort by value, before text."""
    occurring = set(filter(None, labels))
    if len(occurring) > MOST_LEVELS:
        raise InputError(f"Column {name!r} has over {MOST_LEVELS} levels. Use --exclude.")
    levels = sorted(occurring, key=_level_order)
    index: dict[str | None, int] = {label: code for code, label in enumerate(levels)}
    codes = words.recoded([index.get(label, -1) for label in labels], -1, np.int16)
    return Column(name, codes, tuple(levels))
