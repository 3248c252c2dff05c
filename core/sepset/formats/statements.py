"""Independence statements as text: `I(A, D | {B, C})`, with `variables: A, B, C, D` above."""

import re

from sepset.base.errors import InputError, require_known
from sepset.graph.statements import Statement


def parse(text: str, file: str) -> tuple[list[str], list[Statement]]:
    """The variables and the statements. Without a declaration, the variables are those named."""
    from sepset.formats.grammars.statements import read_line

    declared: dict[str, None] = {}
    first_named: dict[str, str] = {}
    statements = []
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        where = f"{file}, line {number}"
        try:
            items = read_line(line, number)
        except InputError as error:
            raise InputError(f"{file}, {error}") from None
        for item in items:
            if isinstance(item, Statement):
                _require_proper(item, where)
                statements.append(item)
                for name in item.x + item.y + item.given:
                    first_named.setdefault(name, where)
            else:
                declared[item] = None
    if not declared and not first_named:
        raise InputError(f"{file} names no variable. Start it with a line like: variables: A, B")
    for name, where in first_named.items():
        if declared and name not in declared:
            require_known([name], declared, where)
    return list(declared or sorted(first_named)), statements


def _require_proper(statement: Statement, where: str) -> None:
    x, y, given = statement
    if not x or not y:
        raise InputError(f"{where}: a side is empty. Write statements as I(A, B | C, D).")
    if len({*x, *y, *given}) < len(x + y + given):
        raise InputError(f"{where}: a variable appears twice. Keep it on one side.")
