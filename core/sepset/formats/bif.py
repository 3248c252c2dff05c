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
    yield from ("network unknown {", "}")
    for name, levels in model.levels.items():
        yield f"variable {_listed([name])} {{"
        yield from (f"  type discrete [ {len(levels)} ] {{ {_listed(levels)} }};", "}")
    for name, levels in model.levels.items():
        parents = model.parents[name]
        yield f"probability ( {_listed([name])}{' | ' * bool(parents)}{_listed(parents)} ) {{"
        settings = product(*(model.levels[parent] for parent in parents))
        for setting, row in zip(settings, model.tables[name].reshape(-1, len(levels)), strict=True):
            start = f"({_listed(setting)})" if parents else "table"
            yield f"  {start} {', '.join(f'{chance:.10g}' for chance in row)};"
        yield "}"


def _listed(words: Iterable[str]) -> str:
    """Other readers know no quotes, so only words that need them get them."""
    escaped = (
        w if _PLAIN.fullmatch(w) else '"' + re.sub(r'["\\]', r"\\\g<0>", w) + '"' for w in words
    )
    return ", ".join(escaped)


def _words(text: str) -> list[str]:
    words = re.findall(rf'{_QUOTED}|[^\s,|"]+', text)
    return [re.sub(r"\\(.)", r"\1", word[1:-1]) if word[0] == '"' else word for word in words]


def read(text: str) -> ResultData:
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
    if not (np.all(table >= 0) and np.allclose(sums, 1, atol=0.02)):
        raise ValueError("each setting of the parents needs probabilities that sum to 1")
    return np.asarray(table / sums)
