"""Checking a graph against a source."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain, product
from typing import Any

from sepset.api.fci import learn_pag
from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn_from_source
from sepset.api.patterns import extend, learn_pattern
from sepset.base.errors import InputError, listed
from sepset.formats import load
from sepset.graph.graph import Graph
from sepset.graph.meek import Orientation
from sepset.graph.pag.ancestral import dag_of, mag_of
from sepset.graph.paths import topological_order
from sepset.independence.exact import Oracle, Statements
from sepset.independence.ledger import Ledger
from sepset.independence.query import ANY_SIZE
from sepset.independence.source import Source
from sepset.learn.constraint.claims import Claims
from sepset.learn.constraint.faithfulness import Witness, examine
from sepset.learn.constraint.pc import separators_interlaced
from sepset.learn.constraint.sgs import refuse_if_too_large, worst_case
from sepset.options import CheckOptions, FciOptions
from sepset.results.verdict import Verdict

MOST_STATEMENTS = 10**6
MOST_VARIABLES_FOR_A_HINT = 10


def check_faithful(data: "Data | None" = None, **options: Any) -> Verdict:
    """Check whether `graph`, or else PC's pattern, implies just what holds in the source.

    With `embedded=True` the graph may have hidden nodes, and it is FCI that finds one.
    """
    settings = CheckOptions(**options)
    graph = None if settings.graph is None else load(settings.graph).graph
    if graph:
        topological_order(graph)
    return learn_from_source("check-faithful", data, settings, partial(_check, graph))


def _check(graph: Graph | None, job: Job[CheckOptions], source: Source) -> Verdict:
    verdict = _verdict(graph, job, source)
    if not (job.options.embedded or verdict.faithful or source.clock.expired):
        verdict.report["may_be_embedded"] = _may_be_embedded(job, source)
    return verdict


def _may_be_embedded(job: Job[CheckOptions], source: Source) -> bool:
    """A hint. Where it is cheap to be sure, the check is run, and its tests are not counted."""
    if not source.exact or len(source.nodes) > MOST_VARIABLES_FOR_A_HINT:
        return True
    aside, options = copy(source), replace(job.options, embedded=True, method="all")
    aside.ledger, aside.warnings = Ledger(), []
    return _verdict(None, replace(job, options=options), aside).faithful


def _verdict(given: Graph | None, job: Job[CheckOptions], source: Source) -> Verdict:
    options, report = job.options, dict[str, Any]()
    method = _method(options, source)
    graph = given or _learn(job, source)
    _require_nodes(graph, source, options.embedded)
    if options.embedded:
        graph = _embedding(graph, source.warnings)
        report["hidden"] = sorted(set(graph.nodes) - set(source.nodes))
        claims = Claims(mag_of(graph, report["hidden"]))
    else:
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
    report |= {
        "method": method,
        "graph": "given" if given else "fci" if options.embedded else "pc",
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


def _learn(job: Job[CheckOptions], source: Source) -> Graph:
    if not job.options.embedded:
        return learn_pattern(separators_interlaced, job, source).graph
    options = FciOptions(colliders=job.options.colliders, max_depth=job.options.max_depth)
    return learn_pag(Job(source, options, job.knowledge, source.clock), source).graph


def _method(options: CheckOptions, source: Source) -> str:
    """The shortcuts assume a probability distribution, which statements need not come from."""
    fits = worst_case(len(source.nodes), options.max_depth) <= MOST_STATEMENTS
    enumerate_all = fits if isinstance(source, Oracle) else source.exact
    shortcut = "pairwise" if options.embedded else "local"
    method = options.method or ("all" if enumerate_all else shortcut)
    if method == "all":
        way_out = f"Use --method {shortcut} in place of --method all, or set --max-depth."
        refuse_if_too_large(len(source.nodes), options.max_depth, MOST_STATEMENTS, way_out)
    return method


def _require_nodes(graph: Graph, source: Source, may_be_hidden: bool) -> None:
    if not may_be_hidden and (extra := sorted(set(graph.nodes) - set(source.nodes))):
        raise InputError(
            f"The graph has nodes that the input lacks: {listed(extra)}. Rename or remove them, "
            "or add --embedded if they are hidden."
        )
    if absent := sorted(set(source.nodes) - set(graph.nodes)):
        raise InputError(
            f"The graph lacks these variables: {listed(absent)}. Add them as nodes, or leave them "
            "out with --exclude."
        )


def _checkable(graph: Graph, method: str, warnings: list[str]) -> Graph:
    """A graph in which separation is defined: for a pattern, a representative."""
    if graph.kind == "pag":
        raise InputError("The graph is a PAG, which allows hidden causes. Add --embedded.")
    if graph.kind == "undirected":
        if method == "ordered":
            raise InputError("An undirected graph has no order. Use --method local.")
        return graph
    state = Orientation(graph.copy())
    extend(state, warnings)
    return state.graph


def _embedding(graph: Graph, warnings: list[str]) -> Graph:
    if graph.kind == "undirected" and graph.pairs():
        raise InputError("--embedded checks a DAG or a PAG. Leave it out for an undirected graph.")
    return dag_of(graph) if graph.kind == "pag" else _checkable(graph, "all", warnings)


def _set_statements_not_implied(source: Statements, claims: Claims) -> Iterator[Witness]:
    for x, y, given in sorted(set(source.statements)):
        if len(x + y) > 2 and not all(claims.implies(a, b, given) for a, b in product(x, y)):
            yield Witness(x, y, given)
