"""How deeply a file may nest its brackets or elements."""

import re

from sepset.base.errors import InputError

# Real files nest under ten deep. Parsers recurse at each level, and their stacks are finite.
MAX_DEPTH = 32

# A text in double quotes (to the end of the file if it is never closed), or one bracket.
_QUOTED_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*"?|[][{}]', re.DOTALL)


def require_shallow(depth: int) -> None:
    """Refuse a file in which something lies `depth` levels deep, if that is past the limit."""
    if depth > MAX_DEPTH:
        raise InputError(f"it is nested more than {MAX_DEPTH} levels deep. Write it flatter.")


def require_shallow_brackets(text: str) -> None:
    """Refuse a text whose { } and [ ], outside double quotes, nest past the limit."""
    depth = 0
    for token in _QUOTED_OR_BRACKET.finditer(text):
        if token[0] in ("{", "["):
            depth += 1
            require_shallow(depth)
        elif token[0] in ("}", "]"):
            depth = max(depth - 1, 0)
