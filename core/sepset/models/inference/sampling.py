"""Drawing rows from a categorical Markov network."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sepset.base.arrays import Indices, Vector
from sepset.models.inference.elimination import Scope
from sepset.models.inference.junction import JunctionTree, TooWideError

SWEEPS = 200
Factors = Sequence[tuple[Scope, Vector]]


def draw_levels(probabilities: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.int16]:
    """One level for each row of (possibly unnormalised) probabilities."""
    cumulative = probabilities.cumsum(axis=1)
    threshold = rng.random((len(cumulative), 1)) * cumulative[:, -1:]
    return np.asarray((threshold >= cumulative[:, :-1]).sum(axis=1), dtype=np.int16)


def draw_categorical(
    levels: Sequence[int], factors: Factors, rows: int, rng: np.random.Generator
) -> Indices:
    """Variables × rows. Exact if the treewidth allows, and else by Gibbs sampling."""
    codes = np.zeros((len(levels), rows), np.intp)
    try:
        tree = JunctionTree(levels, [scope for scope, _ in factors])
    except TooWideError:
        return gibbs(levels, factors, rows, rng)
    potentials = [np.zeros((clique.shape[0], clique.columns)) for clique in tree.cliques]
    for scope, table in factors:
        potentials[tree.home(scope)] += tree.cliques[tree.home(scope)].lay_out(table, scope)
    conditionals = tree.conditionals(potentials)[1]
    for clique, conditional in zip(tree.cliques[::-1], conditionals[::-1], strict=True):
        setting = np.ravel_multi_index(tuple(codes[list(clique.scope)]), clique.shape)
        codes[clique.variable] = draw_levels(conditional.T[setting], rng)
    return codes


def gibbs(levels: Sequence[int], factors: Factors, rows: int, rng: np.random.Generator) -> Indices:
    """A chain for each row, so that the rows are independent."""
    codes = np.array([rng.integers(count, size=rows) for count in levels])
    around: list[list[tuple[list[int], Vector]]] = [[] for _ in levels]
    for scope, table in factors:
        for axis, v in enumerate(scope):
            around[v].append(([u for u in scope if u != v], np.moveaxis(table, axis, -1)))
    for _ in range(SWEEPS):
        for v, tables in enumerate(around):
            log_odds = rng.gumbel(size=(rows, levels[v]))  # the largest is then a fair draw
            for others, table in tables:
                log_odds += table[tuple(codes[others])]
            codes[v] = log_odds.argmax(axis=1)
    return codes
