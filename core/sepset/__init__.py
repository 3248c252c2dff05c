"""Learn the structure of Bayesian and Markov networks from tables.

Each command is a function with the same option names. Only the names listed here are public.
"""

from sepset.commands.check import check_faithful
from sepset.commands.fci import fci
from sepset.commands.graphs import compare, convert
from sepset.commands.inspect import inspect
from sepset.commands.mn_greedy import mn_greedy
from sepset.commands.mn_indep import mn_indep
from sepset.commands.mn_l1 import mn_l1
from sepset.commands.patterns import bottomup, pc, sgs
from sepset.commands.scored import hybrid, k2
from sepset.commands.simulate import Sample, simulate
from sepset.commands.single_test import test
from sepset.constraint.faithfulness import Witness
from sepset.errors import InputError
from sepset.files import require_writable, write_files
from sepset.formats import FORMATS, format_of, load
from sepset.graph.graph import Edge, Graph
from sepset.result import Result
from sepset.verdict import Verdict

__all__ = [
    "FORMATS",
    "Edge",
    "Graph",
    "InputError",
    "Result",
    "Sample",
    "Verdict",
    "Witness",
    "bottomup",
    "check_faithful",
    "compare",
    "convert",
    "fci",
    "format_of",
    "hybrid",
    "inspect",
    "k2",
    "load",
    "mn_greedy",
    "mn_indep",
    "mn_l1",
    "pc",
    "require_writable",
    "sgs",
    "simulate",
    "test",
    "write_files",
]
