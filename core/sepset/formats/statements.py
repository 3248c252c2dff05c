"""Independence statements as text: `I(A, D | {B, C})`, with `variables: A, B, C, D` above."""

import json
import re
from collections import deque

from sepset.base.errors import InputError, require_known
from sepset.graph.statements import Statement

_TOKEN = re.compile(
    r"""\s*(?:
      "(?P<escaped>(?:[^"\\]|\\.)*)"
    | ['‘](?P<single>[^'’]*)['’] | “(?P<curly>[^”]*)”
    | (?P<sign>[(){},|;]) | (?P<comment>\#.*)
    | (?P<bare>[^\s(){},|;"'\#][^(){},|;"\#]*) | (?P<stray>\S))""",
    re.VERBOSE,
)
_DECLARATION = re.compile(r"\s*variables\s*:", re.IGNORECASE)


def parse(text: str, file: str) -> tuple[list[str], list[Statement]]:
    """The variables and the statements. Without a declaration, the variables are those named."""
    declared: dict[str, None] = {}
    found: list[tuple[str, Statement]] = []
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        where = f"{file}, line {number}"
        try:
            declaration = _DECLARATION.match(line)
            if declaration:
                tokens = _Tokens(line[declaration.end() :])
                declared |= dict.fromkeys(tokens.names())
                tokens.expect("")
                continue
            tokens = _Tokens(line)
            while not tokens.accept(""):
                found.append((where, tokens.statement()))
                tokens.accept(",", ";")
        except ValueError as error:
            raise InputError(f"{where}: {error}. Write statements as I(A, B | C, D).") from None
    named = {name: where for where, s in reversed(found) for side in s for name in side}
    if not declared and not named:
        raise InputError(f"{file} names no variable. Start it with a line like: variables: A, B")
    for name, where in named.items() if declared else ():
        require_known([name], declared, where)
    return list(declared or sorted(named)), [statement for _, statement in found]


class _Tokens:
    """One line, read by recursive descent. The empty sign is the end of the line."""

    def __init__(self, line: str) -> None:
        self._rest: deque[tuple[str, str]] = deque()
        for match in _TOKEN.finditer(line):
            kind = str(match.lastgroup)
            if kind == "escaped":
                text = re.sub(r'\\(["\\/bfnrt]|u[0-9a-fA-F]{4})', _unescape, match[kind])
                self._rest.append(("name", text))
            elif kind in ("sign", "stray"):
                self._rest.append(("sign", match[kind]))
            elif kind != "comment":
                self._rest.append(("name", match[kind].strip() if kind == "bare" else match[kind]))
        self._rest.append(("sign", ""))

    def accept(self, *signs: str) -> bool:
        kind, text = self._rest[0]
        return kind == "sign" and text in signs and bool(self._rest.popleft())

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self._unexpected(repr(sign) if sign else "the end of the line")

    def _unexpected(self, wanted: str) -> ValueError:
        text = self._rest[0][1]
        return ValueError(f"expected {wanted}, found {repr(text) if text else 'nothing more'}")

    def name(self) -> str:
        if self._rest[0][0] != "name":
            raise self._unexpected("a name")
        return self._rest.popleft()[1]

    def names(self) -> list[str]:
        """One or more, with commas between."""
        names = [self.name()]
        while self.accept(",") and self._rest[0][0] == "name":
            names.append(self.name())
        return names

    def side(self, braces_optional: bool = False) -> tuple[str, ...]:
        if self.accept("{"):
            names = [] if self._rest[0] == ("sign", "}") else self.names()
            self.expect("}")
        elif braces_optional:
            names = [] if self._rest[0] == ("sign", ")") else self.names()
        else:
            names = [self.name()]
        return tuple(sorted(set(names) - {"∅"}))

    def statement(self) -> Statement:
        if self._rest[0] not in (("name", "I"), ("name", "i")):
            raise self._unexpected("'I('")
        self.name()
        self.expect("(")
        x = self.side()
        self.expect(",")
        y = self.side()
        given = self.side(braces_optional=True) if self.accept("|") else ()
        self.expect(")")
        if not x or not y:
            raise ValueError("a side is empty")
        if len({*x, *y, *given}) < len(x + y + given):
            raise ValueError("a variable appears twice")
        return Statement(x, y, given)


def _unescape(match: re.Match[str]) -> str:
    return str(json.loads(f'"{match[0]}"'))
