"""Answers as the bytes that are printed or saved."""

import json
from collections.abc import Iterable, Mapping
from typing import Any


def as_json(document: Mapping[str, Any]) -> bytes:
    return (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode()


def as_text(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def p_value(p: float, digits: int) -> str:
    """With its sign of comparison: a p that underflows is not 0."""
    return f"= {p:.{digits}g}" if p else "< 1e-300"
