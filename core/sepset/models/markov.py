"""A log-linear model in a table's own terms, as it is saved and read back."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sepset.base.arrays import Vector
from sepset.base.errors import InputError
from sepset.base.rounding import rounded
from sepset.graph.graph import Graph, Pair, pair
from sepset.models.inference.sampling import draw_categorical

if TYPE_CHECKING:
    import pandas as pd

Scope = tuple[str, ...]


class Continuous(NamedTuple):
    mean: float
    scale: float


@dataclass
class MarkovNetwork:
    """log P is, up to a constant, the sum over the factors of the cell that the levels pick, times
    the factor's standardised continuous variables. Each of those has an axis of length 1."""

    domains: dict[str, tuple[str, ...] | Continuous]
    factors: dict[Scope, Vector]

    def levels(self, name: str) -> tuple[str, ...]:
        domain = self.domains[name]
        return () if isinstance(domain, Continuous) else domain

    def graph(self) -> Graph:
        graph = Graph(self.domains, kind="undirected")
        squares: dict[Pair, float] = Counter()  # type: ignore[assignment]
        signs: dict[Pair, float] = {}
        for scope, table in sorted(self.factors.items(), key=lambda item: len(item[0])):
            for (i, a), (j, b) in combinations(enumerate(scope), 2):
                if a != b:
                    interaction = self._contrast(self._contrast(table, i, a), j, b)
                    squares[pair(a, b)] += float(np.mean(interaction**2))
                    signed = len(scope) == 2 and max(table.shape) <= 2
                    signs[pair(a, b)] = np.sign(interaction.flat[-1]) if signed else 0
        for (a, b), square in squares.items():
            graph.join(a, b)
            graph.attributes(a, b)["weight"] = rounded(square**0.5, 5)
            if signs[a, b]:
                graph.attributes(a, b)["sign"] = int(signs[a, b])
        return graph

    def _contrast(self, table: Vector, axis: int, name: str) -> Vector:
        """How a table varies with a variable: across its levels, or per conditional deviation."""
        if self.levels(name):
            return np.asarray(table - table.mean(axis=axis, keepdims=True))
        return np.asarray(table / np.sqrt(-2 * self.factors[name, name].item()))

    def sample(self, rows: int, rng: np.random.Generator) -> pd.DataFrame:
        """The categorical variables from their marginal, then the others given those."""
        import pandas as pd

        discrete = [name for name in self.domains if self.levels(name)]
        real = [name for name in self.domains if (name, name) in self.factors]
        covariance, offset, shifts = self._gaussian_part(real)
        factors = [(s, t) for s, t in self.factors.items() if all(map(self.levels, s))]
        for a, shift in shifts.items():  # what integrating the continuous variables out leaves
            factors.append(((a,), np.sum((offset + shift / 2) @ covariance * shift, axis=1)))
        for a, b in combinations(shifts, 2):
            if (table := shifts[a] @ covariance @ shifts[b].T).any():
                factors.append(((a, b), table))
        index = {name: v for v, name in enumerate(discrete)}
        numbered = [(tuple(index[name] for name in scope), table) for scope, table in factors]
        codes = draw_categorical([len(self.levels(n)) for n in discrete], numbered, rows, rng)
        pull = offset + sum(shift[codes[index[name]]] for name, shift in shifts.items())
        noise = rng.normal(size=(rows, len(real))) @ np.linalg.cholesky(covariance).T
        scores = dict(zip(real, (pull @ covariance + noise).T, strict=True))
        return pd.DataFrame(
            {
                name: domain.mean + domain.scale * scores.get(name, np.zeros(rows))
                if isinstance(domain, Continuous)
                else pd.Categorical.from_codes(codes[index[name]], pd.Index(domain))
                for name, domain in self.domains.items()
            }
        )

    def _gaussian_part(self, real: list[str]) -> tuple[Vector, Vector, dict[str, Vector]]:
        """The covariance; the linear weights; and what each level of a variable adds to them."""
        index = {name: v for v, name in enumerate(real)}
        precision, offset = np.zeros((len(real), len(real))), np.zeros(len(real))
        shifts: dict[str, Vector] = {}
        for scope, table in self.factors.items():
            places = [index[name] for name in scope if name in index]
            if len(places) == 2:
                precision[places[0], places[1]] -= table.item()
                precision[places[1], places[0]] -= table.item()
            elif places and len(scope) == 1:
                offset[places[0]] = table.item()
            elif places:
                (name,) = filter(self.levels, scope)
                shift = shifts.setdefault(name, np.zeros((table.size, len(real))))
                shift[:, places[0]] = table.ravel()
        if real and np.linalg.eigvalsh(precision)[0] <= 0:
            raise InputError(
                "This model's conditionals fit no joint distribution, so it cannot be sampled. "
                "Learn it again with a larger --lambda."
            )
        return np.linalg.inv(precision).astype(float), offset, shifts

    def document(self) -> dict[str, Any]:
        variables = [
            {"name": name, **(d._asdict() if isinstance(d, Continuous) else {"levels": d})}
            for name, d in self.domains.items()
        ]
        weights = [
            {
                "variables": scope,
                "levels": [
                    (self.levels(name) or [None])[k] for name, k in zip(scope, cell, strict=True)
                ],
                "weight": rounded(table[tuple(cell)], 10),
            }
            for scope, table in sorted(self.factors.items(), key=lambda f: (len(f[0]), f[0]))
            for cell in np.argwhere(np.abs(table) > 1e-12)
        ]
        return {"type": "markov", "variables": variables, "weights": weights}

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> MarkovNetwork:
        network = cls({}, {})
        for v in document["variables"]:
            domain = tuple(v.get("levels", ())) or Continuous(float(v["mean"]), float(v["scale"]))
            network.domains[v["name"]] = domain
        for entry in document["weights"]:
            scope = tuple(entry["variables"])
            axes = [network.levels(name) or (None,) for name in scope]
            cell = tuple(a.index(level) for a, level in zip(axes, entry["levels"], strict=True))
            if scope not in network.factors:
                network.factors[scope] = np.zeros([len(axis) for axis in axes])
            network.factors[scope][cell] += float(entry["weight"])
        return network
