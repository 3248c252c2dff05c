"""BIF, the interchange format for Bayesian networks with their probability tables."""

import re

import numpy as np
from numpy.typing import NDArray

from sepset.errors import InputError, require_known
from sepset.formats.building import add_edge
from sepset.graph.graph import ARROW, TAIL, Graph
from sepset.models.bayesian import CategoricalNetwork
from sepset.result import Result

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_NOISE = re.compile(rf"({_QUOTED})|//[^\n]*|/\*.*?\*/|(?<=[{{;])\s*property\s[^;]*(?=;)", re.DOTALL)
_VARIABLE = re.compile(
    rf"\bvariable\s+({_QUOTED}|[^\s{{]+)\s*\{{[\s;]*type\s+discrete\s*\[\s*\d+\s*\]\s*"
    rf'\{{((?:{_QUOTED}|[^}}"])*)\}}'
)
_PROBABILITY = re.compile(
    rf'\bprobability\s*\(((?:{_QUOTED}|[^{{"])*)\)\s*\{{((?:{_QUOTED}|[^}}"])*)\}}'
)
_ENTRY = re.compile(rf'(?:\(((?:{_QUOTED}|[^;"])*)\)|(table|default))([^;()]*);')


def _words(text: str) -> list[str]:
    words = re.findall(rf'{_QUOTED}|[^\s,|"]+', text)
    return [re.sub(r"\\(.)", r"\1", word[1:-1]) if word[0] == '"' else word for word in words]


def read(text: str) -> Result:
    text = _NOISE.sub(lambda match: match[1] or " ", text)
    levels = {_words(name)[0]: tuple(_words(states)) for name, states in _VARIABLE.findall(text)}
    if not levels:
        raise InputError("it declares no discrete variable. Check that it is a BIF file.")
    graph, parents, tables = Graph(levels, kind="dag"), {}, {}
    for head, body in _PROBABILITY.findall(text):
        child, *given = _words(head) or [""]
        require_known([child, *given], levels, "in a probability block")
        try:
            tables[child] = _table(body, [levels[name] for name in (*given, child)])
        except ValueError as error:
            raise InputError(f"the table of {child!r} is malformed ({error}). Mend it.") from None
        parents[child] = tuple(given)
        for parent in given:
            add_edge(graph, parent, child, TAIL, ARROW)
    if missing := levels.keys() - tables.keys():
        raise InputError(f"{min(missing)!r} has no probability block. Add one.")
    return Result(graph, model=CategoricalNetwork(levels, parents, tables))


def _table(body: str, levels: list[tuple[str, ...]]) -> NDArray[np.float64]:
    """An axis for each parent, and a last one for the child."""
    table = np.full([len(states) for states in levels], np.nan)
    for setting, keyword, numbers in _ENTRY.findall(body):
        values = np.array(_words(numbers), dtype=float)
        if keyword == "table":  # here the child's level changes slowest
            table[...] = values.reshape(len(levels[-1]), -1).T.reshape(table.shape)
        elif keyword == "default":
            table = np.where(np.isnan(table), values, table)
        else:
            states = zip(levels[:-1], _words(setting), strict=True)
            table[tuple(known.index(state) for known, state in states)] = values
    sums = table.sum(axis=-1, keepdims=True)
    if not (np.all(table >= 0) and np.allclose(sums, 1, atol=0.02)):
        raise ValueError("each setting of the parents needs probabilities that sum to 1")
    return np.asarray(table / sums)
