"""Exact inference in a categorical Markov network, on a junction tree with a clique a variable."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod

import numpy as np

from sepset.base.arrays import Indices, Vector
from sepset.base.bitsets import members
from sepset.base.errors import InputError
from sepset.models.inference.elimination import Scope, adjacency, eliminate

MOST_CELLS = 2**22


class TooWideError(InputError):
    def __init__(self) -> None:
        super().__init__(
            f"The graph's treewidth is too large for exact inference: its junction tree has over "
            f"{MOST_CELLS:,} cells. Use --likelihood pseudo, or ask for a sparser graph."
        )


@dataclass
class Clique:
    """Its tables have a row for each level of its first variable, which is summed out here, and a
    column for each setting of the others: its separator."""

    scope: Scope
    shape: tuple[int, ...]
    children: list["Clique"] = field(default_factory=list)
    in_parent: Indices = field(init=False)  # the column that each cell of the parent agrees with

    @property
    def variable(self) -> int:
        return self.scope[0]

    @property
    def columns(self) -> int:
        return prod(self.shape[1:])

    def lay_out(self, table: Vector | Indices, scope: Scope) -> Vector:
        """A table over some of its variables, repeated along the others."""
        axes = sorted(range(len(scope)), key=lambda axis: self.scope.index(scope[axis]))
        shape = [size if v in scope else 1 for v, size in zip(self.scope, self.shape, strict=True)]
        spread = np.broadcast_to(table.transpose(axes).reshape(shape), self.shape)
        return spread.reshape(self.shape[0], -1)  # type: ignore[return-value]


class JunctionTree:
    def __init__(
        self, levels: Sequence[int], scopes: Iterable[Scope], later: Mapping[int, int] | None = None
    ) -> None:
        """`later` is an elimination that covers the scopes, if one is known."""
        later = later or eliminate(adjacency(len(levels), scopes), MOST_CELLS.bit_length())
        if later is None:
            raise TooWideError
        self._turn = turn = {v: i for i, v in enumerate(later)}
        in_turn = [(v, *sorted(members(later[v]), key=turn.__getitem__)) for v in later]
        self.cliques = [Clique(scope, tuple(levels[v] for v in scope)) for scope in in_turn]
        self.cells = sum(prod(clique.shape) for clique in self.cliques)
        if self.cells > MOST_CELLS:
            raise TooWideError
        self.treewidth = max(map(len, in_turn), default=1) - 1
        for i, clique in enumerate(self.cliques[:-1]):
            # With an empty separator any later clique will do, which makes a forest one tree.
            parent = self.cliques[self.home(clique.scope[1:]) if clique.scope[1:] else i + 1]
            numbers = np.arange(clique.columns).reshape(clique.shape[1:])
            clique.in_parent = parent.lay_out(numbers, clique.scope[1:])  # type: ignore[assignment]
            parent.children.append(clique)

    def home(self, scope: Scope) -> int:
        """The place of a clique that holds the scope."""
        return min(self._turn[v] for v in scope)

    def conditionals(self, log_potentials: Iterable[Vector]) -> tuple[float, list[Vector]]:
        """log Z, and each clique's first variable given its separator: the pass to the root."""
        messages: dict[int, Vector] = {}
        tables, message = [], np.zeros(1)
        for clique, table in zip(self.cliques, log_potentials, strict=True):
            for child in clique.children:
                table = table + messages.pop(child.variable).take(child.in_parent)
            top = table.max(axis=0)
            table = np.exp(table - top)
            total = table.sum(axis=0)
            messages[clique.variable] = message = top + np.log(total)
            tables.append(table / total)
        return float(message[0]), tables

    def marginals(self, conditionals: list[Vector]) -> list[Vector]:
        """Each clique's distribution: the pass from the root."""
        above: dict[int, Vector | Indices] = {self.cliques[-1].variable: np.ones(1)}
        tables = []
        for clique, conditional in zip(self.cliques[::-1], conditionals[::-1], strict=True):
            tables.append(table := conditional * above.pop(clique.variable))
            for child in clique.children:
                above[child.variable] = np.bincount(child.in_parent.ravel(), table.ravel())
        return tables[::-1]

    def weighted_marginals(
        self, conditionals: list[Vector], factors: Sequence[Vector]
    ) -> dict[int, Vector]:
        """For each variable and level, the expectation of its indicator times a product of
        functions of single variables. `factors[v]` has a row a level, and a column a product.
        """
        local, upward = dict[int, Vector](), dict[int, Vector]()
        for clique, conditional in zip(self.cliques, conditionals, strict=True):
            v = clique.variable
            local[v] = table = conditional[:, :, None] * factors[v][:, None, :]
            for child in clique.children:
                table = table * upward[child.variable][child.in_parent]
            upward[v] = table.sum(axis=0)
        downward, found = {self.cliques[-1].variable: np.ones(1)}, {}
        for clique in reversed(self.cliques):
            v = clique.variable
            # Factors can be 0, so a child's message is left out rather than divided out.
            incoming = [upward[child.variable][child.in_parent] for child in clique.children]
            before = [local.pop(v) * downward.pop(v)]
            for message in incoming:
                before.append(before[-1] * message)
            found[v], after = before.pop().sum(axis=1), None
            for child in reversed(clique.children):
                table = before.pop() if after is None else before.pop() * after
                downward[child.variable] = _sum_to_separator(table, clique, child)
                after = incoming.pop() if after is None else after * incoming.pop()
        return found


def _sum_to_separator(table: Vector, parent: Clique, child: Clique) -> Vector:
    others = tuple(axis for axis, v in enumerate(parent.scope) if v not in child.scope)
    return np.asarray(table.reshape(*parent.shape, -1).sum(axis=others).reshape(child.columns, -1))
