"""Learn the structure of Bayesian and Markov networks from tables.

Each command is a function with the same option names. Only the names listed here are public.
"""

from sepset.api.check import check_faithful
from sepset.api.graphs import compare, convert
from sepset.api.inspect import inspect
from sepset.api.mn_greedy import mn_greedy
from sepset.api.mn_indep import mn_indep
from sepset.api.mn_l1 import mn_l1
from sepset.api.options.declare import Option, options_of
from sepset.api.patterns import bottomup, fci, pc, sgs
from sepset.api.result import Result, Verdict, load
from sepset.api.scored import hybrid, k2
from sepset.api.simulate import Sample, simulate
from sepset.api.single_test import test
from sepset.base.atomic import require_writable, write_files
from sepset.base.errors import InputError
from sepset.formats.registry import FORMATS, format_of
from sepset.graph.graph import Edge, Graph
from sepset.results.answers import Comparison, Inspection, TestAnswer
from sepset.results.reports import Report
from sepset.results.verdict import Witness

__all__ = [
    "FORMATS",
    "Comparison",
    "Edge",
    "Graph",
    "InputError",
    "Inspection",
    "Option",
    "Report",
    "Result",
    "Sample",
    "TestAnswer",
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
    "options_of",
    "pc",
    "require_writable",
    "sgs",
    "simulate",
    "test",
    "write_files",
]
