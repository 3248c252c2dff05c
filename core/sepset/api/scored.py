"""The learners that find a Bayesian network by searching on a score."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn, tests_report
from sepset.base.bitsets import Bits, members
from sepset.base.errors import InputError, listed, require_known
from sepset.base.memory import collector_paused
from sepset.data.prepare import without_gaps
from sepset.data.twins import twins
from sepset.graph.graph import Graph, Pair
from sepset.graph.knowledge import Knowledge
from sepset.graph.paths import closes_cycle, topological_order
from sepset.graph.patterns import class_of, is_pattern
from sepset.independence.ledger import Ledger
from sepset.learn.score.hybrid import SparseCandidate
from sepset.learn.score.k2 import k2_search
from sepset.learn.score.local import IMPOSSIBLE, LocalScore
from sepset.learn.score.options import HybridOptions, K2Options
from sepset.learn.score.rules import Rules
from sepset.learn.score.ties import gathered
from sepset.options import split_names
from sepset.results.result import Result


def hybrid(data: Data, **options: Any) -> Result:
    """Learn a pattern by the sparse candidate method, with a search over orders.

    `data` is a DataFrame or a path. The options are the command's, as in `score="bic"`.
    """
    return learn("hybrid", data, HybridOptions(**options), _hybrid)


def k2(data: Data, **options: Any) -> Result:
    """Learn a pattern by Cooper and Herskovits's search, given the `order` of the variables.

    `data` is a DataFrame or a path. The options are the command's, as in `max_parents=3`.
    """
    return learn("k2", data, K2Options(**options), _k2)


def _hybrid(job: Job[HybridOptions]) -> Result:
    problem = Problem(job, job.options.score or "auto")
    search = SparseCandidate(problem.score, problem.rules, job.options)
    with collector_paused():
        parents = search.run(problem.indices(_by_knowledge(sorted(job.table.names), job.knowledge)))
    for names in twins(problem.score.columns):
        parents = gathered(parents, problem.indices(names), problem.rules)
    return problem.result(parents, search.ledger, {"rounds": search.rounds})


def _k2(job: Job[K2Options]) -> Result:
    order = (
        _given_order(job) if job.options.order else _by_knowledge(job.table.names, job.knowledge)
    )
    is_categorical = all(column.levels for column in job.table.varying())
    problem = Problem(job, job.options.score or ("k2" if is_categorical else "bic"))
    job.clock.stage = "choosing parents"
    parents = k2_search(problem.score, problem.rules, problem.indices(order))
    for ends, notes in job.notes.items():
        notes.append("{} comes before {} in the order.".format(*sorted(ends, key=order.index)))
    return problem.result(parents, Ledger(), {"order": order})


def _by_knowledge(names: list[str], knowledge: Knowledge) -> list[str]:
    """By tier, with those in no tier last, but each required parent before its child."""
    order = sorted(names, key=lambda name: knowledge.tier.get(name, float("inf")))
    required = Graph(names, [(a, b, "-->") for a, b in knowledge.required])
    place = {name: (i, 0) for i, name in enumerate(order)}
    for name in reversed(topological_order(required)):
        before_children = [(place[c][0], place[c][1] - 1) for c in required.children(name)]
        place[name] = min([place[name], *before_children])
    return sorted(order, key=place.__getitem__)


def _given_order(job: Job[K2Options]) -> list[str]:
    names = job.table.names
    order = split_names(job.options.order, names)
    require_known(order, [*names, *job.table.left_out], "--order")
    if twice := [name for name, times in Counter(order).items() if times > 1]:
        raise InputError(f"--order has {listed(twice)} twice. Give each variable once.")
    if absent := sorted(set(names) - set(order)):
        raise InputError(f"--order lacks {listed(absent)}. Add them, or --exclude them.")
    for a, b in sorted(job.knowledge.required):
        if order.index(b) < order.index(a):
            raise InputError(f"{a} -> {b} is required, but --order has {b} first. Swap them.")
    return [name for name in order if name not in job.table.left_out]


class Problem:
    """A table's complete rows, with the score and the rules on its varying columns."""

    def __init__(self, job: Job[Any], score: str) -> None:
        self._job, self._table = job, without_gaps(job.table)
        self.score = LocalScore(self._table, score, job.options, job.clock)
        self._names = [column.name for column in self.score.columns]
        self._index = {name: v for v, name in enumerate(self._names)}
        self.rules = Rules(self._names, job.knowledge, job.options.max_parents)

    def indices(self, names: list[str]) -> list[int]:
        return [self._index[name] for name in names if name in self._index]

    def result(self, parents: list[Bits], ledger: Ledger, details: dict[str, Any]) -> Result:
        job, dag = self._job, self._dag(parents)
        report = {
            **self._table.describe(),
            "score": self.score.describe(parents),
            "score_evaluations": self.score.evaluations,
            **details,
            "tests": tests_report(ledger, len(dag.nodes)),
            "warnings": list(self._table.warnings),
        }
        state = class_of(dag, job.knowledge)
        if job.knowledge and not is_pattern(state.graph):
            state.graph.kind = "pdag"
        for ends, notes in job.notes.items():
            notes += [*self._why(dag, parents, ends), *state.why_directed(*ends)]
        return Result(dag if job.options.dag else state.graph, report)

    def _dag(self, parents: list[Bits]) -> Graph:
        dag, knowledge = Graph(self._table.names, kind="dag"), self._job.knowledge
        for node, name in enumerate(self._names):
            if not self.rules.allow(node, parents[node]):
                raise InputError(f"{name!r} needs more parents than --max-parents. Raise it.")
            if self.score.of(node, parents[node]) <= IMPOSSIBLE:
                raise InputError(f"{name!r} has too many required parents to score. Require fewer.")
            for parent in members(parents[node]):
                dag.orient(self._names[parent], name)
        for a, b in [*sorted(knowledge.required), *sorted(knowledge.required_edges)]:
            if not dag.adjacent(a, b):  # at a constant column
                dag.orient(*((b, a) if closes_cycle(dag, a, b) else (a, b)))
        return dag

    def _why(self, dag: Graph, parents: list[Bits], ends: Pair) -> Iterator[str]:
        if constant := [name for name in ends if name not in self._index]:
            yield f"{constant[0]} is constant, so it depends on nothing."
            return
        for a, b in ends, ends[::-1]:
            node, bit = self._index[b], 1 << self._index[a]
            change = self.score.of(node, parents[node] ^ bit) - self.score.of(node, parents[node])
            if dag.is_directed(a, b):
                yield f"Without it, the score would change by {change:+.1f}."
            elif dag.adjacent(a, b):
                continue
            elif objection := self._job.knowledge.objection(a, b):
                yield f"The knowledge rules out {a} -> {b}: {objection}."
            elif closes_cycle(dag, a, b):
                yield f"{a} -> {b} would close a cycle."
            elif change <= IMPOSSIBLE / 2:
                yield f"With {a} -> {b}, {b} would have too many parents to score."
            else:
                yield f"With {a} -> {b}, the score would change by {change:+.1f}."
