"""A statement of independence, and how it is written: `I(A, D | {B, C})`."""

import json
import re
from typing import NamedTuple


class Statement(NamedTuple):
    """The variables x are independent of y, given others. Each side is sorted."""

    x: tuple[str, ...]
    y: tuple[str, ...]
    given: tuple[str, ...] = ()

    def __str__(self) -> str:
        given = f" | {_side(self.given)}" if self.given else ""
        return f"I({_side(self.x)}, {_side(self.y)}{given})"


def quote(name: str) -> str:
    """The name, in double quotes unless it is a plain word."""
    return name if re.fullmatch(r"[\w.]+", name) else json.dumps(name, ensure_ascii=False)


def _side(names: tuple[str, ...]) -> str:
    return quote(names[0]) if len(names) == 1 else "{" + ", ".join(map(quote, names)) + "}"
