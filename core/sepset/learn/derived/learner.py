"""Any learner, run without the derived columns, and its result completed with them."""

from dataclasses import replace
from typing import BinaryIO

from sepset.data.derived import Derivation
from sepset.data.table import Table
from sepset.graph.graph import Graph, Pair
from sepset.graph.knowledge import Knowledge
from sepset.graph.patterns import class_of, extension, is_pattern
from sepset.independence.ledger import Ledger
from sepset.independence.query import Given
from sepset.learn.constraint.asking import SourceMaker
from sepset.learn.context import Context, Learner, Output
from sepset.learn.derived.plan import Plan
from sepset.learn.derived.rejoin import join_to_sources, take_over_edges
from sepset.learn.derived.reporting import explain, report_plan
from sepset.results.result import ResultData

WEIGHT_OF_A_DERIVATION = 1.0
"""For a Markov network's edges: the partial correlation of columns that determine each other."""


def learn_around_derived(
    learner: Learner[Table, Output],
    plan: Plan,
    make_source: SourceMaker,
    table: Table,
    context: Context,
    trace: BinaryIO | None = None,
) -> Output:
    """The tests of `make_source` decide which edges the derived columns take over."""
    aside = {derivation.column for derivation in plan.aside}
    rest = replace(
        table,
        columns=[column for column in table.columns if column.name not in aside],
        left_out=[*table.left_out, *sorted(aside)],
    )
    knowledge = _knowledge_of(rest, context.knowledge)
    notes = {ends: notes for ends, notes in context.notes.items() if aside.isdisjoint(ends)}
    result = learner(rest, replace(context, knowledge=knowledge, notes=notes))

    graph = result.graph = _with_all_columns(result.graph, table)
    limits = plan.limits.undirected([]) if graph.kind == "undirected" else plan.limits
    for derivation in plan.aside:
        for a, b in join_to_sources(graph, derivation, limits):
            if result.model is not None:
                graph.attributes(a, b)["weight"] = WEIGHT_OF_A_DERIVATION
    moved: dict[Pair, Given] = {}
    if result.model is None:  # a model's edges stay with its weights
        moved = _take_over(result, plan.aside, limits, make_source, table, context, trace)
    if graph.kind == "cpdag":
        result.graph = _pattern(graph, context.knowledge)
    result.separators = {
        ends: given
        for ends, given in sorted({**result.separators, **moved}.items())
        if not graph.adjacent(*ends)
    }
    report_plan(result, plan)
    explain(result.graph, plan.aside, moved, context.notes)
    return result


def _knowledge_of(rest: Table, knowledge: Knowledge) -> Knowledge:
    """A required edge at a column that is set aside is one to its source, and comes later."""
    names = set(rest.names)
    required = {ends for ends in knowledge.required if names.issuperset(ends)}
    edges = {ends for ends in knowledge.required_edges if names.issuperset(ends)}
    return replace(knowledge, required=required, required_edges=edges).settled(names)


def _with_all_columns(learned: Graph, table: Table) -> Graph:
    graph = Graph([*table.names, *learned.nodes], learned.edges, learned.kind)
    for a, b in learned.pairs():
        graph.attributes(a, b).update(learned.attributes(a, b))
    return graph


def _take_over(
    result: ResultData,
    derivations: list[Derivation],
    limits: Knowledge,
    make_source: SourceMaker,
    table: Table,
    context: Context,
    trace: BinaryIO | None,
) -> dict[Pair, Given]:
    """Move edges to the derived columns, and count the tests. No test tells copies apart."""
    coarser = [derivation for derivation in derivations if derivation.kind != "copy"]
    if not coarser:
        return {}
    tests = make_source(table, threads=context.threads)
    tests.clock = context.clock
    tests.ledger = Ledger(trace, heading=False)
    tests.ledger.phase = "derived"
    aside = {derivation.column for derivation in derivations}
    moved: dict[Pair, Given] = {}
    for derivation in coarser:
        source = table.column(derivation.sources[0])
        is_cut = derivation.kind == "function" and source.kind == "continuous"
        moved |= take_over_edges(result.graph, derivation, limits, tests, aside, is_cut)
    counts = result.report.setdefault("tests", Ledger().report())
    counts["derived"] = tests.ledger.by_phase.total()
    counts["total"] += counts["derived"]
    counts["skipped"] += tests.ledger.skipped
    return moved


def _pattern(graph: Graph, knowledge: Knowledge) -> Graph:
    """New edges make and unmake colliders, so the arrows are worked out again."""
    pattern = class_of(extension(graph), knowledge).graph
    if knowledge and not is_pattern(pattern):
        pattern.kind = "pdag"
    return pattern
