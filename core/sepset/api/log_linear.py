"""What the learners of log-linear models share: their rows, their objective and their result."""

from dataclasses import replace
from math import log
from typing import Any

import numpy as np

from sepset.api.inputs import Data, read_table
from sepset.api.job import Job
from sepset.base.errors import InputError, listed, require_known
from sepset.base.rounding import rounded
from sepset.data.prepare import without_gaps
from sepset.data.twins import twins_warning
from sepset.formats import load
from sepset.graph.graph import Graph, Pair
from sepset.graph.patterns import moral_graph
from sepset.learn.markov.model.design import Design
from sepset.learn.markov.model.export import network_of
from sepset.learn.markov.model.features import Fit, Group
from sepset.learn.markov.model.space import Space
from sepset.learn.markov.objectives.exact import ExactLikelihood
from sepset.learn.markov.objectives.gaussian import GaussianLikelihood
from sepset.learn.markov.objectives.objective import Objective
from sepset.learn.markov.objectives.pseudo import PseudoLikelihood
from sepset.learn.markov.options import LogLinearOptions
from sepset.results.result import Result


class Problem:
    """A table's complete rows, coded for a log-linear model."""

    def __init__(self, job: Job[Any], indicators: bool) -> None:
        self.options: LogLinearOptions = job.options
        self.table, self.clock, self._by_factor = without_gaps(job.table), job.clock, not indicators
        self.warnings = list(self.table.warnings)
        self.knowledge = job.knowledge.undirected(self.warnings)
        if not self.table.varying():
            raise InputError("No column varies, so there is nothing to learn. Add rows.")
        self.design = Design.of(self.table, indicators)
        self.kinds = {column.kind for column in self.table.varying()}
        self.elimination: dict[int, int] | None = None
        self.warnings += _doubts(self.design)
        self.evaluation = None if (rows := self.options.evaluate) is None else self.held_out(rows)

    def space(self, order: int, design: Design | None = None) -> Space:
        if order > 2 and "continuous" in self.kinds:
            raise InputError("Continuous columns allow pairwise features only. Use --order 2.")
        known = self.knowledge.forbidden, self.knowledge.required_edges
        return Space(design or self.design, order, self._by_factor, *known)

    def objective(self, likelihood: str, design: Design | None = None) -> Objective:
        kind: type[Objective] = PseudoLikelihood
        if likelihood == "exact":
            if len(self.kinds) > 1:
                raise InputError("A mixed table has no exact likelihood. Use --likelihood pseudo.")
            kind = GaussianLikelihood if "continuous" in self.kinds else ExactLikelihood
        objective = kind(design or self.design, self.clock, self.options.threads)
        objective.elimination = self.elimination
        return objective

    def initial_scopes(self, space: Space) -> list[Group]:
        if self.options.init is None:
            return []
        graph = load(self.options.init).graph
        require_known(graph.nodes, self.table.names, "--init")
        return space.scopes_of(moral_graph(graph).pairs())

    def held_out(self, data: Data) -> tuple[Design, int]:
        """The rows that the model can score, and the number of others."""
        known = self.table.columns
        kinds = {k: [c.name for c in known if c.kind == k] for k in ("categorical", "continuous")}
        options = replace(self.options, columns=self.table.names, exclude=(), **kinds)  # type: ignore[arg-type]
        try:
            table = read_table(data, options)
        except InputError as error:
            reason = str(error).replace("--columns: ", "")
            raise InputError(f"The held-out rows must match the training rows: {reason}") from None
        usable = table.complete_rows()
        for column in known:
            if column.levels:
                other = table.column(column.name)
                seen = [level in column.levels for level in other.levels or ()]
                usable &= np.array([*seen, False])[other.values]
        if not usable.any():
            raise InputError("Each held-out row has a gap or an unseen level. Check the file.")
        if skipped := int((~usable).sum()):
            self.warnings.append(
                f"{skipped:,} held-out row(s) have a missing cell or a level never seen in "
                "training, and are not scored."
            )
        return Design(self.design.variables, table.take(usable)), skipped

    def result(self, fit: Fit, space: Space, likelihood: str, report: dict[str, Any]) -> Result:
        model = network_of(fit, space, self.table)
        graph = model.graph()
        for a, b in self.knowledge.required_edges:  # even at a constant column
            graph.join(a, b)
            graph.attributes(a, b).setdefault("weight", 0.0)
        report = {**self.table.describe(), "likelihood": likelihood, **report}
        if self.evaluation:
            report["evaluation"] = self.scores(fit, likelihood, *self.evaluation)
        return Result(graph, report | {"warnings": self.warnings}, model=model)

    def why(self, graph: Graph, ends: Pair, if_absent: str) -> str:
        if self.knowledge.forbids_edge(*ends):
            return "The knowledge forbids this edge."
        if graph.adjacent(*ends):
            return f"The model holds it with weight {graph.attributes(*ends)['weight']:.3g}."
        constant = [name for name in ends if self.table.column(name).is_constant]
        return f"{constant[0]} is constant, so it depends on nothing." if constant else if_absent

    def scores(self, fit: Fit, likelihood: str, design: Design, skipped: int) -> dict[str, Any]:
        """Densities are in the columns' own units."""
        units = sum(log(variable.scale) for variable in design.variables)
        pll = -self.objective("pseudo", design).value(fit) - units
        scores = {"pll_per_variable": rounded(pll / len(self.table.columns))}
        if likelihood == "exact":
            exact = -self.objective("exact", design).value(fit) - units
            scores["log_likelihood_per_row"] = rounded(exact)
        return scores | {"rows": design.rows, "rows_skipped": skipped}


def _doubts(design: Design) -> list[str]:
    """What in the data leaves some weights to the penalty alone."""
    doubts = []
    if real := [v for v, variable in enumerate(design.variables) if not variable.levels]:
        values = design.values[design.starts[real]]
        correlations = values * design.shares @ values.T
        close = np.argwhere(np.triu(np.abs(correlations), 1) > 1 - 1e-9)
        if len(close):
            doubts.append(twins_warning([design.variables[real[v]].name for v in close[0]]))
        elif len(real) < design.rows and np.linalg.eigvalsh(correlations)[0] < 1e-6:
            doubts.append("The covariance is nearly singular: a column follows from others.")
    if len(design.variables) >= design.rows:
        doubts.append("There are no more rows than columns, so only strong edges can show.")
    once = [v.name for v in design.variables if v.levels and v.frequencies[-1] * design.rows < 1.5]
    if once:
        doubts.append(f"A level is seen only once in {listed(once)}. Its weights are unsure.")
    return doubts
