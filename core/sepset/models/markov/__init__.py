"""A fitted Markov network in a table's own terms: its names, levels and units."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from sepset.graph.graph import Graph
from sepset.models.markov.document import read_document, write_document
from sepset.models.markov.edges import weighted_graph
from sepset.models.markov.parameters import Continuous, NamedScope, Ordinal, Parameters
from sepset.models.markov.sampling import draw_rows

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["Continuous", "MarkovNetwork", "NamedScope", "Ordinal"]


class MarkovNetwork(Parameters):
    """The parameters, with all that can be done with them."""

    def graph(self) -> Graph:
        """An edge for each pair that shares a factor, with its weight and sign."""
        return weighted_graph(self)

    def sample(self, rows: int, rng: np.random.Generator) -> pd.DataFrame:
        """Independent draws, with a column for each variable."""
        return draw_rows(self, rows, rng)

    def document(self) -> dict[str, Any]:
        """The "model" of a saved result."""
        return write_document(self)

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> MarkovNetwork:
        """The network that `document()` wrote."""
        parameters = read_document(document)
        return cls(parameters.domains, parameters.factors)
