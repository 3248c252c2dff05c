"""Probability models that rows can be drawn from."""

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd


class Model(Protocol):
    """A joint distribution with all its parameters: a Bayesian or a Markov network."""

    def sample(self, rows: int, rng: "np.random.Generator") -> "pd.DataFrame":
        """Independent draws, with a column for each variable."""
