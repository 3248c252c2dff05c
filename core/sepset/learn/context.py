"""What every learner is given beside its data and its own parameters."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

from sepset.base.clock import Clock
from sepset.graph.graph import Pair
from sepset.graph.knowledge import Knowledge
from sepset.results.result import ResultData


@dataclass
class Context:
    """The circumstances of one run of a learner."""

    knowledge: Knowledge
    """The edges that the user forbids or requires, and the tiers."""
    clock: Clock
    """The time limit and the progress display."""
    threads: int = 1
    """How many threads the kernels may use. No result depends on it."""
    seed: int = 0
    """The seed of every random choice."""
    notes: dict[Pair, list[str]] = field(default_factory=dict)
    """For each pair to be explained, the sentences that the learner adds."""


Input = TypeVar("Input")
Output = TypeVar("Output", bound=ResultData)
Learner: TypeAlias = Callable[[Input, Context], Output]
"""From a table or a source to a result. It must pickle, since resamples run in other processes."""
