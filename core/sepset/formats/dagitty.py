"""dagitty's graph syntax, as its R package and dagitty.net read and write it."""

import re
from collections import deque
from itertools import product

from sepset.base.errors import InputError
from sepset.formats.building import Arc, add_arcs, numbers_in, require_names
from sepset.graph.graph import Graph
from sepset.graph.patterns import is_pattern
from sepset.results.result import ResultData

# A bare `graph {` is DOT too, so that one gets a name by which `load` knows it.
_HEADS = {
    "dag": "dag",
    "cpdag": "pdag",
    "pdag": "pdag",
    "pag": "pag",
    "undirected": "graph dagitty",
}
_KINDS = {"dag": "dag", "pdag": "pdag", "pag": "pag", "mag": "pag", "graph": "undirected"}
_OPERATORS = {"-->": "->", "---": "--", "<->": "<->", "o->": "@->", "o-o": "@-@", "--o": "--@"}
_TYPES = {"<-": "<--", "<-@": "<-o", "@--": "o--"} | {op: t for t, op in _OPERATORS.items()}

_HEAD = re.compile(r"\s*(p?dag|[mp]ag|(?:di)?graph)(?:\s+\w+)?\s*(?=\{)")
_NAME = re.compile(r'"(?:\\"|[^"])*+"|-?[\w.]+(?:(?<=\de)[-+]\d+)?')
_TOKEN = re.compile("|".join([*sorted(_TYPES, key=len, reverse=True), _NAME.pattern, r"[^\s;,]"]))
_UNFIT = r'[\x00-\x1f\x7f]|\\("|$)|^(graph|node)$'


def write(result: ResultData) -> str:
    graph = result.graph
    unfit = (
        "line breaks, no backslash at the end or before a quote, and not the names graph and node"
    )
    require_names(graph, "dagitty", _UNFIT, unfit)
    lines = [f"{_HEADS[graph.kind]} {{", *map(_quote, graph.nodes)]
    for a, b, edge_type in graph.edges:
        numbers = numbers_in(graph.attributes(a, b))
        options = ",".join(f'{_quote(key)}="{value}"' for key, value in numbers.items())
        edge = f"{_quote(a)} {_OPERATORS[edge_type]} {_quote(b)}"
        lines.append(f"{edge} [{options}]" if options else edge)
    return "\n".join(lines) + "\n}\n"


def _quote(name: str) -> str:
    plain = re.fullmatch(r"[A-Za-z0-9_.]+", name)
    return name if plain else '"' + name.replace('"', '\\"') + '"'


def read(text: str) -> ResultData:
    head = _HEAD.match(text)
    parser = _Parser(text[head.end() :] if head else f"{{{text}}}")
    graph = Graph(parser.operand())
    if parser.tokens:
        raise InputError(f"{parser.tokens[0]!r} follows the graph's last brace. Keep one graph.")
    add_arcs(graph, parser.arcs)
    graph.declare(_KINDS.get(head[1], "") if head else "")
    if graph.kind == "pdag" and is_pattern(graph):  # dagitty has one word for both
        graph.kind = "cpdag"
    return ResultData(graph)


class _Parser:
    """Recursive descent. Each rule returns the nodes that it named, and collects its edges."""

    def __init__(self, text: str) -> None:
        self.tokens = deque(_TOKEN.findall(text))
        self.arcs: list[Arc] = []

    def operand(self) -> list[str]:
        """A name, or statements in braces."""
        if not self._take("{"):
            return [self._name()]
        named = []
        while not self._take("}"):
            named += self._statement()
        return named

    def _statement(self) -> list[str]:
        """A node, a chain of edges, or a setting such as `bb="0,0,1,1"`."""
        operands, types = [self.operand()], []
        if self._take("="):
            self._name()
            return []
        while self.tokens and self.tokens[0] in _TYPES:
            types.append(_TYPES[self.tokens.popleft()])
            operands.append(self.operand())
        options = self._options()
        for left, edge_type, right in zip(operands, types, operands[1:], strict=False):
            self.arcs += [Arc(a, b, edge_type, options) for a, b in product(left, right)]
        return [name for operand in operands for name in operand]

    def _options(self) -> dict[str, str]:
        options = {}
        if self._take("["):
            while not self._take("]"):
                key = self._name()
                options[key] = self._name() if self._take("=") else ""
        options.pop("pos", None)  # "1,2" is a point, and no decimal
        return options

    def _name(self) -> str:
        if not self.tokens:
            raise InputError("it ends in the middle of the graph. Close each brace and bracket.")
        token: str = self.tokens.popleft()
        if not _NAME.fullmatch(token):
            raise InputError(
                f"{token!r} stands where dagitty expects a name. Mend it, or quote it."
            )
        return token[1:-1].replace('\\"', '"') if token[0] == '"' else token

    def _take(self, token: str) -> bool:
        found = bool(self.tokens) and self.tokens[0] == token
        if found:
            self.tokens.popleft()
        return found
