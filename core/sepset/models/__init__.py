"""Probability models that rows can be drawn from."""

from typing import TYPE_CHECKING, Protocol

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


class Model(Protocol):
    def sample(self, rows: int, rng: "np.random.Generator") -> "pd.DataFrame": ...
