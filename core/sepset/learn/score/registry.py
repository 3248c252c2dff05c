"""The scores that a search can use. To add one, write its function and list it in `SCORES`.

A categorical node's table has a row for each setting of its parents. With a Dirichlet prior of
pseudo-counts a_k on each row, and N_jk cases of level k in row j, the log marginal likelihood is

    sum_j [ log G(a) - log G(a + N_j) + sum_k ( log G(a_k + N_jk) - log G(a_k) ) ]

where G is the gamma function, a = sum_k a_k and N_j = sum_k N_jk. The Bayesian scores differ only
in their pseudo-counts. A family with a continuous variable is always scored by BIC.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from numpy.typing import NDArray

Priors: TypeAlias = list[list[float]]
"""Dirichlet priors, each a pseudo-count for every level. If several, they are averaged over."""

PRIOR_STRENGTHS = (0.1, 0.5, 2.5, 12, 60)
"""Sums of pseudo-counts: from a child that its parents all but fix, to one they hardly move."""
PULL_TO_MARGINAL = 0.3
"""The weight of a column's own frequencies in the prior's mean. The rest is uniform."""


@dataclass(frozen=True)
class ScoreDefinition:
    """What sets one score apart from the others."""

    priors: Callable[[NDArray[Any], float], Priors] | None
    """A column's priors, from its levels' counts and the equivalent sample size. None means BIC."""
    uses_ess: bool = False
    """Whether the pseudo-counts are an equivalent sample, which a table's rows share equally."""
    categorical_only: bool = False
    penalises_edges: bool = False
    """Whether an edge costs log(variables - 1), unless the user names another price."""


def mixture_priors(counts: NDArray[Any], ess: float) -> Priors:
    """Priors of several strengths, so that the data choose how sharp each table is."""
    levels = len(counts)
    marginal = counts / counts.sum()
    mean = PULL_TO_MARGINAL * marginal + (1 - PULL_TO_MARGINAL) / levels
    return [(strength * mean).tolist() for strength in PRIOR_STRENGTHS]


def bdeu_priors(counts: NDArray[Any], ess: float) -> Priors:
    """a_k = ess / (levels * rows of the table) (Buntine 1991). The kernel divides by the rows."""
    levels = len(counts)
    return [[ess / levels] * levels]


def k2_priors(counts: NDArray[Any], ess: float) -> Priors:
    """a_k = 1: all distributions are equally likely (Cooper and Herskovits 1992)."""
    return [[1.0] * len(counts)]


SCORES: dict[str, ScoreDefinition] = {
    "auto": ScoreDefinition(mixture_priors, penalises_edges=True),
    "bdeu": ScoreDefinition(bdeu_priors, uses_ess=True, categorical_only=True),
    "bic": ScoreDefinition(priors=None),  # log-likelihood - parameters * log(cases) / 2
    "k2": ScoreDefinition(k2_priors, categorical_only=True),
}
