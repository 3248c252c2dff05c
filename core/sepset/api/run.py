"""What happens around every learner: knowledge, derived columns, the bootstrap and timing."""

from collections.abc import Callable
from functools import partial
from typing import BinaryIO, TypeVar

from sepset.api.assumptions import assumptions_report, shaped, wants_noise, with_design
from sepset.api.inputs import read_input, source_maker, trace_stream
from sepset.api.knowledge import named_pairs, read_knowledge
from sepset.api.options.declare import command_line
from sepset.api.options.shared import LearnerOptions, NetworkOptions, QuestionOptions
from sepset.base.budget import Budget
from sepset.base.clock import Clock
from sepset.base.cores import blas_limited_to, threads_for
from sepset.base.errors import InputError
from sepset.data.derived import find_derivations
from sepset.data.table import Table
from sepset.graph.graph import pair
from sepset.graph.knowledge import Knowledge
from sepset.independence.source import Source
from sepset.independence.table import TableSource
from sepset.learn.bounded import report_bound
from sepset.learn.constraint.asking import SourceMaker, ask
from sepset.learn.context import Context, Learner, Output
from sepset.learn.effects.strength import add_strengths
from sepset.learn.explanations import explanations
from sepset.results.result import ResultData
from sepset.results.verdict import VerdictData

Input = TypeVar("Input", Table, Table | Source)


class Run:
    """One call of a learner. Make it before reading, since its clock counts that time too."""

    def __init__(self, command: str, options: LearnerOptions) -> None:
        self._command = command
        self._options = options
        self._clock = Clock(options.time_limit, options.progress)

    def learn(
        self,
        given: Input,
        learner: Learner[Input, Output],
        on_resample: Learner[Table, ResultData] | None = None,
        *,
        make_source: SourceMaker = TableSource,
        trace: BinaryIO | None = None,
        order_of: Callable[[Table, Knowledge], list[str]] | None = None,
    ) -> Output:
        """`on_resample` is the learner without the work that only the whole table needs.

        The rest is for derived columns: the tests that place their edges, the trace of those,
        and the order that the learner's arrows follow, if it has one.
        """
        options, clock = self._options, self._clock
        context = self._context(given)
        if options.bootstrap and isinstance(given, Table):
            given.require_real_rows("--bootstrap")
        if isinstance(options, NetworkOptions) and options.fit and not isinstance(given, Table):
            raise InputError("--fit needs rows. Give DATA, or leave it out.")
        if isinstance(options, NetworkOptions) and options.fit and context.knowledge.past:
            raise InputError("With --lags the past has no model, so there is no --fit. Drop one.")
        if isinstance(given, Table):
            clock.budget = Budget(len(given.names), options.effort)
        seconds_reading = clock.lap()

        on_resample = on_resample or learner
        with blas_limited_to(options.jobs):
            if isinstance(given, Table):
                derivations = [] if options.no_derived else find_derivations(given)
                derived = {derivation.column for derivation in derivations}
                given = shaped(given, options, derived)
                if derivations:
                    from sepset.learn.derived.learner import learn_around_derived
                    from sepset.learn.derived.plan import plan_for

                    order = order_of(given, context.knowledge) if order_of else []
                    aside = plan_for(given, derivations, context.knowledge, order)
                    learner = partial(
                        learn_around_derived, learner, aside, make_source, trace=trace
                    )
                    on_resample = partial(learn_around_derived, on_resample, aside, make_source)
                if wants_noise(options):
                    from sepset.learn.noise import learn_with_noise

                    assert isinstance(options, NetworkOptions)
                    learner = partial(learn_with_noise, learner, derived, options.dag)
                    on_resample = partial(learn_with_noise, on_resample, derived, False)
            result = learner(given, context)
        if options.bootstrap:
            from sepset.learn.bootstrap.resampling import Resampling, bootstrap

            assert isinstance(given, Table)
            plan = Resampling(
                options.bootstrap, options.subsample, options.threshold, options.scheduler
            )
            bootstrap(on_resample, given, context, plan, result)
        result._command = command_line(self._command, options)
        if isinstance(given, Table):
            result._table = given
            if isinstance(options, NetworkOptions) and not isinstance(result, VerdictData):
                with blas_limited_to(options.jobs):
                    _add_parameters(result, given, context, options.fit)

        result.report = {"command": self._command, **result.report, "partial": clock.expired}
        result.report.update(assumptions_report(given, context.knowledge, options))
        report_bound(result.report, clock.budget, self._command)
        if context.notes:
            result.report["explanations"] = explanations(result.graph, context)
        result.report["seconds"] = {"read": seconds_reading, "learn": clock.lap()}
        return result

    def _context(self, given: Table | Source) -> Context:
        options = self._options
        nodes = given.names if isinstance(given, Table) else given.nodes
        knowledge = read_knowledge(options, [*nodes, *given.left_out])
        knowledge = with_design(knowledge, given, options).settled(nodes)
        to_explain = named_pairs("explain", options.explain, nodes)
        return Context(
            knowledge,
            self._clock,
            threads=threads_for(options.jobs),
            seed=options.seed,
            notes={pair(a, b): [] for a, b, _ in to_explain},
        )


def _add_parameters(result: ResultData, table: Table, context: Context, fit: bool) -> None:
    if not context.clock.expired:
        add_strengths(result.graph, table, context.threads)
    if fit:
        from sepset.models.fitting import fitted

        result.model = fitted(result.graph, table)
        result.report["fitted"] = True


def learn_by_asking(
    command: str,
    options: QuestionOptions,
    learner: Learner[Source, Output],
    on_resample: Learner[Source, ResultData] | None = None,
) -> Output:
    """Run a learner that asks independence questions, of whatever the options name."""
    run = Run(command, options)
    given = read_input(options, options)
    make_source = source_maker(options)
    with trace_stream(options) as trace:
        return run.learn(
            given,
            partial(ask, learner, make_source, trace=trace),
            partial(ask, on_resample or learner, make_source),
            make_source=make_source,
            trace=trace,
        )
