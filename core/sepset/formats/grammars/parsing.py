"""What the grammars share: their terminals, and a syntax error's message."""

import re
from collections.abc import Callable
from typing import Any

import pyparsing as pp

from sepset.base.errors import InputError

MOST_SHOWN = 30  # characters of the text at which a parser stopped


def token(pattern: str, name: str, value: Callable[[str], object] = str) -> pp.ParserElement:
    """Text that fits `pattern`, after any kind of space. Messages call it `name`."""
    terminal = pp.Regex(rf"\s*+(?P<text>{pattern})", as_match=True).set_name(name)
    return terminal.add_parse_action(lambda found: [value(found[0]["text"])])


def skipped(pattern: str, name: str) -> pp.ParserElement:
    """A token that leaves nothing in the result."""
    return pp.Regex(rf"\s*+(?:{pattern})").set_name(name).suppress()


def sign(text: str) -> pp.ParserElement:
    return skipped(re.escape(text), repr(text))


def end(name: str) -> pp.ParserElement:
    """The end of the text. `name` says what else could have come in its place."""
    return skipped(r"\Z", name)


def parse(grammar: pp.ParserElement, text: str, advice: str, first_line: int = 1) -> list[Any]:
    """What a grammar that closes with `end` makes of the text."""
    try:
        return list(grammar.parse_with_tabs().parse_string(text))
    except pp.ParseBaseException as error:
        line = first_line + error.lineno - 1
        expected = error.msg.removeprefix("Expected ")
        rest = text[error.loc :].strip().partition("\n")[0].rstrip()
        found = repr(rest[:MOST_SHOWN]) if rest else "nothing more"
        raise InputError(f"line {line}: expected {expected}, found {found}. {advice}") from None
