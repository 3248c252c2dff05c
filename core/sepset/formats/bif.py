"""BIF, the interchange format for Bayesian networks with their probability tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np
from numpy.typing import NDArray

from sepset.base.errors import InputError, require_known
from sepset.formats.building import add_edge
from sepset.graph.graph import ARROW, TAIL, Graph
from sepset.models.bayesian import CategoricalNetwork
from sepset.models.fitting import fitted
from sepset.results.result import ResultData

SUM_TOLERANCE = 0.02  # published networks round their probabilities to two decimals

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_COMMENT_OR_PROPERTY = re.compile(
    rf"({_QUOTED})|//[^\n]*|/\*.*?\*/|(?<=[{{;])\s*property\s[^;]*(?=;)", re.DOTALL
)
_VARIABLE = re.compile(
    rf"\bvariable\s+({_QUOTED}|[^\s{{]+)\s*\{{[\s;]*type\s+discrete\s*\[\s*\d+\s*\]\s*"
    rf'\{{((?:{_QUOTED}|[^}}"])*)\}}'
)
_PROBABILITY = re.compile(
    rf'\bprobability\s*\(((?:{_QUOTED}|[^{{"])*)\)\s*\{{((?:{_QUOTED}|[^}}"])*)\}}'
)
_ENTRY = re.compile(rf'(?:\(((?:{_QUOTED}|[^;"])*)\)|(table|default))([^;()]*);')
_PLAIN = re.compile(r'(?!property|table|default|.*/[/*])[^\s,;|"\\(){}\[\]]+')


def write(result: ResultData) -> str:
    return "".join(f"{line}\n" for line in _lines(network_of(result)))


def network_of(result: ResultData) -> CategoricalNetwork:
    """The result's own model, or else one fitted to the table that it was learned from."""
    model = result.model or result._fitted
    if model is None and result._table is not None:
        model = fitted(result.graph, result._table)
    if not isinstance(model, CategoricalNetwork):
        raise InputError(
            "BIF holds a Bayesian network's probability tables, and this graph has none. Use "
            ".json, or learn it from categorical data with pc, sgs, bottomup, hybrid or k2."
        )
    return model


def _lines(model: CategoricalNetwork) -> Iterator[str]:
    yield "network unknown {"
    yield "}"
    for name, levels in model.levels.items():
        yield f"variable {_quote(name)} {{"
        yield f"  type discrete [ {len(levels)} ] {{ {_comma_list(levels)} }};"
        yield "}"
    for name in model.levels:
        yield from _probability_block(model, name)


def _probability_block(model: CategoricalNetwork, name: str) -> Iterator[str]:
    """A line for each setting of the parents, with the probability of each level."""
    parents = model.parents[name]
    given = f" | {_comma_list(parents)}" if parents else ""
    yield f"probability ( {_quote(name)}{given} ) {{"
    settings = product(*(model.levels[parent] for parent in parents))
    rows = model.tables[name].reshape(-1, len(model.levels[name]))
    for setting, row in zip(settings, rows, strict=True):
        start = f"({_comma_list(setting)})" if parents else "table"
        probabilities = ", ".join(f"{probability:.10g}" for probability in row)
        yield f"  {start} {probabilities};"
    yield "}"


def _comma_list(words: Iterable[str]) -> str:
    return ", ".join(_quote(word) for word in words)


def _quote(word: str) -> str:
    """Other readers know no quotes, so only words that need them get them."""
    if _PLAIN.fullmatch(word):
        return word
    escaped = word.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'


def _words(text: str) -> list[str]:
    words = re.findall(rf'{_QUOTED}|[^\s,|"]+', text)
    return [re.sub(r"\\(.)", r"\1", word[1:-1]) if word[0] == '"' else word for word in words]


def read(text: str) -> ResultData:
    text = _COMMENT_OR_PROPERTY.sub(lambda match: match[1] or " ", text)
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
    missing = levels.keys() - tables.keys()
    if missing:
        raise InputError(f"{min(missing)!r} has no probability block. Add one.")
    return ResultData(graph, model=CategoricalNetwork(levels, parents, tables))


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
    if not (np.all(table >= 0) and np.allclose(sums, 1, atol=SUM_TOLERANCE)):
        raise ValueError("each setting of the parents needs probabilities that sum to 1")
    return np.asarray(table / sums)
