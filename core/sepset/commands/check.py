"""Checking a graph against a source."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, product
from typing import Any

from sepset.commands.inputs import Data
from sepset.commands.job import Job
from sepset.commands.learning import learn_from_source
from sepset.commands.patterns import extend, learn_pattern
from sepset.constraint.claims import Claims
from sepset.constraint.faithfulness import Witness, examine
from sepset.constraint.pc import separators_interlaced
from sepset.constraint.sgs import refuse_if_too_large, worst_case
from sepset.errors import InputError, listed
from sepset.formats import load
from sepset.graph.graph import Graph
from sepset.graph.meek import Orientation
from sepset.graph.paths import topological_order
from sepset.independence.exact import Oracle, Statements
from sepset.independence.query import ANY_SIZE
from sepset.independence.source import Source
from sepset.options import CheckOptions
from sepset.verdict import Verdict

MOST_STATEMENTS = 10**6


def check_faithful(data: "Data | None" = None, **options: Any) -> Verdict:
    """Check whether `graph`, or else PC's pattern, implies just what holds in the source."""
    settings = CheckOptions(**options)
    graph = None if settings.graph is None else load(settings.graph).graph
    if graph:
        topological_order(graph)
    return learn_from_source("check-faithful", data, settings, partial(_check, graph))


def _check(graph: Graph | None, job: Job[CheckOptions], source: Source) -> Verdict:
    options = job.options
    method = _method(options, source)
    learned = graph is None
    graph = graph or learn_pattern(separators_interlaced, job, source).graph
    _require_same_nodes(graph, source)
    claims = Claims(_checkable(graph, method, source.warnings))

    largest = ANY_SIZE if options.max_depth is None else options.max_depth
    source.ledger.phase, source.clock.stage = "check", "checking"
    if method == "all":
        evidence = examine(claims.all(largest), source)
    else:
        shortcut = chain(getattr(claims, method)(), claims.dependences())
        evidence = examine(shortcut, source, largest)
    if method == "all" and isinstance(source, Statements):
        evidence.not_implied += _set_statements_not_implied(source, claims)

    complete = method == "all" and largest >= len(source.nodes) - 2 and not evidence.skipped
    report = {
        "method": method,
        "graph": "pc" if learned else "given",
        "statements": {
            "checked": evidence.independences + evidence.dependences,
            "independences": evidence.independences,
            "dependences": evidence.dependences,
            "skipped": evidence.skipped,
        },
    }
    return Verdict(
        graph,
        report,
        not_holding=evidence.not_holding,
        not_implied=evidence.not_implied,
        exhaustive=complete and not source.clock.expired,
    )


def _method(options: CheckOptions, source: Source) -> str:
    """The shortcuts assume a probability distribution, which statements need not come from."""
    variables = len(source.nodes)
    fits = worst_case(variables, options.max_depth) <= MOST_STATEMENTS
    enumerate_all = fits if isinstance(source, Oracle) else source.exact
    method = options.method or ("all" if enumerate_all else "local")
    if method == "all":
        way_out = "Use --method local in place of --method all, or set --max-depth."
        refuse_if_too_large(variables, options.max_depth, MOST_STATEMENTS, way_out)
    return method


def _require_same_nodes(graph: Graph, source: Source) -> None:
    if extra := sorted(set(graph.nodes) - set(source.nodes)):
        raise InputError(
            f"The graph has nodes that the input lacks: {listed(extra)}. Rename or remove them."
        )
    if absent := sorted(set(source.nodes) - set(graph.nodes)):
        raise InputError(
            f"The graph lacks these variables: {listed(absent)}. Add them as nodes, or leave them "
            "out with --exclude."
        )


def _checkable(graph: Graph, method: str, warnings: list[str]) -> Graph:
    """A graph in which separation is defined: for a pattern, a representative."""
    if graph.kind == "pag":
        raise InputError("The graph is a PAG. Give a DAG, a pattern or an undirected graph.")
    if graph.kind == "undirected":
        if method == "ordered":
            raise InputError("An undirected graph has no order. Use --method local.")
        return graph
    state = Orientation(graph.copy())
    extend(state, warnings)
    return state.graph


def _set_statements_not_implied(source: Statements, claims: Claims) -> Iterator[Witness]:
    for x, y, given in sorted(set(source.statements)):
        if len(x + y) > 2 and not all(claims.implies(a, b, given) for a, b in product(x, y)):
            yield Witness(x, y, given)
