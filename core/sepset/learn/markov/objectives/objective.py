"""What the solver needs of an objective."""

from abc import ABC, abstractmethod
from typing import Protocol

from sepset.base.arrays import Indices, Vector
from sepset.base.clock import Clock
from sepset.learn.markov.model.design import Design
from sepset.learn.markov.model.features import Features, Fit


class Loss(Protocol):
    """Minus the mean log-likelihood of a row, as a function of some features' weights."""

    def evaluate(self, weights: Vector) -> tuple[float, Vector]:
        """The value and the gradient. Weights that give no distribution have an infinite value."""

    def curvature(self, weights: Vector) -> Vector:
        """About the diagonal of the Hessian. It only scales the steps."""

    def beside(self, weights: Vector, contexts: Indices) -> Vector:
        """The gradient of every feature that is a context times one more column."""


class Objective(ABC):
    name: str
    elimination: dict[int, int] | None = None
    """For exact inference: one that covers the next model, if the caller keeps track of one."""

    def __init__(self, design: Design, clock: Clock, threads: int) -> None:
        self.design, self.clock, self.threads = design, clock, threads

    @abstractmethod
    def over(self, features: Features) -> Loss: ...

    def value(self, fit: Fit) -> float:
        return self.over(fit.features).evaluate(fit.weights)[0]

    def uses(self, variables: int) -> int:
        """In how many of its terms a feature over so many variables appears."""
        return 1
