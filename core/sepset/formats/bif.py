"""BIF, the interchange format for Bayesian networks with their probability tables."""

import re
from collections.abc import Iterable, Iterator
from itertools import product

from sepset.base.errors import InputError, listed
from sepset.formats.building import add_edge
from sepset.graph.graph import ARROW, TAIL, Graph
from sepset.models.bayesian import CategoricalNetwork
from sepset.models.fitting import fitted
from sepset.models.mixed import MixedNetwork
from sepset.results.result import ResultData

# What would end a name, or start a comment or a property.
_NEEDS_QUOTES = re.compile(r'^$|^ | $|[^\S ]|[,;|"\\(){}\[\]]|/[/*]|(?<!\S)property(?!\S)')


def write(result: ResultData) -> str:
    return "".join(f"{line}\n" for line in _lines(network_of(result)))


def network_of(result: ResultData) -> CategoricalNetwork:
    """The result's own model, or else one fitted to the table that it was learned from."""
    model = result.model or result._fitted
    if result._table is not None and result.graph.kind not in ("undirected", "pag") and not model:
        _refuse([column.name for column in result._table.columns if not column.levels])
        model = fitted(result.graph, result._table)
    if isinstance(model, MixedNetwork):
        _refuse([name for name, node in model.nodes.items() if not node.levels])
    if not isinstance(model, CategoricalNetwork):
        raise InputError(
            "BIF holds a Bayesian network's probability tables, and this graph has none. Use "
            ".json, or learn it from categorical data with pc, sgs, bottomup, hybrid or k2."
        )
    return model


def _refuse(continuous: list[str]) -> None:
    if continuous:
        raise InputError(
            f"BIF is for categorical columns, but these are continuous: {listed(continuous)}. "
            "Save the model as .json with --fit, or --exclude them."
        )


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
    if not _NEEDS_QUOTES.search(word):
        return word
    escaped = word.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'


def read(text: str) -> ResultData:
    from sepset.formats.bif_reading import read_network

    network = read_network(text)
    graph = Graph(network.levels, kind="dag")
    for child, parents in network.parents.items():
        for parent in parents:
            add_edge(graph, parent, child, TAIL, ARROW)
    return ResultData(graph, model=network)
