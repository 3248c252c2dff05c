"""What the text of one cell stands for: a number, a level or a missing value."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from sepset.base.names import Names, split_names

USUAL_NA_VALUES = frozenset({"", "NA", "NaN", "?", "*"})

_NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|inf|infinity)", re.I | re.A)
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
"""A number such as 1,234, whose sign could be for decimals or for thousands."""
_THOUSANDS = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}


def tidy(text: str) -> str:
    """A name or a level, without the differences that nobody can see."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip("\ufeff\u200b")
    return text.strip()


def number(text: str) -> float | None:
    """The value of a number with either decimal sign, or None for a word."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text) if text.isdecimal() else _plain_signs(text)
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _plain_signs(text: str) -> str:
    """Only full-width forms and the minus: NFKC would also turn 10² into 102."""
    plain = (chr(ord(c) - 0xFEE0) if "！" <= c <= "～" else c for c in text)
    return "".join(plain).replace("−", "-")


def without_thousands(text: str, decimal: str) -> str:
    """`1,234.5` as `1234.5`, if the decimal sign is the point."""
    sign = "," if decimal == "." else "."
    return text.replace(sign, "") if _THOUSANDS[decimal].fullmatch(text) else text


def level(text: str) -> str:
    """A level is as it was written, but that programs spell truth values in their own ways."""
    return text.capitalize() if text.lower() in ("true", "false") else text


def plain_number(text: str) -> str:
    """One spelling for each number: `1` for `1.0` and `+1`. A word stays as it is."""
    if re.fullmatch(r"[+-]?[0-9]{1,30}", text):
        return str(int(text))  # a float would round long codes
    value = number(text)
    if value is None:
        return text
    return str(int(value) if value.is_integer() else value)


def folded(text: str) -> str:
    """What a level has in common with its slips of the hand: `Yes`, `yes.` and `ｙｅｓ`."""
    return level(_plain_signs(text).casefold().removesuffix(".") or text)


@dataclass(frozen=True)
class NaValues:
    """The texts that stand for a missing cell."""

    words: frozenset[str] = USUAL_NA_VALUES

    @classmethod
    def of(cls, na: Names) -> "NaValues":
        if not na and not isinstance(na, str):
            return cls()
        return cls(frozenset(["", *map(tidy, split_names(na))]))

    @cached_property
    def numbers(self) -> list[float]:
        """Those that are numbers, such as -999, match by value."""
        return [value for word in self.words if (value := number(word)) is not None]

    @cached_property
    def among_numbers(self) -> frozenset[str]:
        """Among numbers the usual ones cannot be meant as levels, whatever --na says."""
        return self.words | USUAL_NA_VALUES | {"nan"}
