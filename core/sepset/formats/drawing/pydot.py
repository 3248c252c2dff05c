"""The drawing of the DOT format, as pydot's objects."""

import pydot

from sepset.formats import dot
from sepset.results.result import ResultData


def to_pydot(result: ResultData) -> pydot.Dot:
    (drawing,) = pydot.graph_from_dot_data(dot.write(result)) or ()
    return drawing
