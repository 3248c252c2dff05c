"""From the options on how the rows came about, to the table, the knowledge and the report."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from itertools import groupby

from sepset.api.options.assumptions import (
    EffectsOption,
    InterventionsOption,
    OrientOption,
    SeriesOptions,
)
from sepset.api.options.shared import ColliderOption, NetworkOptions, SourceOptions
from sepset.base.errors import InputError, listed, require_known
from sepset.base.names import past_names
from sepset.data.table import Table
from sepset.graph.knowledge import Knowledge
from sepset.independence.exact import Oracle
from sepset.independence.source import Source
from sepset.learn.effects.shape import with_effects
from sepset.results.reports import Report


def shaped(table: Table, options: object, derived: Collection[str] = ()) -> Table:
    """The table with its curved columns. A derived column may bend without any effect doing so."""
    return with_effects(table, _effects(options), derived)


def _effects(options: object) -> str:
    """A test that the user names has its own shape."""
    if isinstance(options, SourceOptions) and options.test != "auto":
        return "smooth" if options.test == "spline" else "linear"
    return options.effects if isinstance(options, EffectsOption) else "linear"


def wants_noise(options: object) -> bool:
    return isinstance(options, OrientOption) and options.orient == "noise"


def with_design(knowledge: Knowledge, given: Table | Source, options: object) -> Knowledge:
    """The knowledge, with the experiments and the nodes of the past."""
    if isinstance(given, Table):
        if wants_noise(options):
            given.require_real_rows("--orient noise")
        experiments = given.experiments.performed() if given.experiments else []
        _require_unforced_rows(experiments, given.names)
        return replace(knowledge, experiments=experiments, past=past_names(given.names, given.lags))
    if wants_noise(options) or (isinstance(options, SeriesOptions) and options.lags):
        raise InputError("--lags and --orient noise are for tables. Leave them out.")
    if not isinstance(options, InterventionsOption) or options.interventions is None:
        return knowledge
    if not isinstance(given, Oracle):
        raise InputError("--interventions needs a table or an oracle. Leave it out.")
    experiments = [frozenset(each.split(";")) for each in options.interventions.split(",")]
    require_known(sorted(set[str]().union(*experiments)), given.nodes, "--interventions")
    return replace(knowledge, experiments=[frozenset(), *experiments])


def _require_unforced_rows(experiments: list[frozenset[str]], names: list[str]) -> None:
    always = [name for name in names if experiments and all(name in each for each in experiments)]
    if always:
        raise InputError(
            f"Every row forces {listed(always)}, so nothing shows what else would cause it. Take "
            "it out of the --interventions column, and put it in the first of --tiers."
        )


def assumptions_report(given: Table | Source, knowledge: Knowledge, options: object) -> Report:
    report: Report = {}
    if knowledge.tier and isinstance(options, NetworkOptions | ColliderOption):
        in_order = sorted(knowledge.tier, key=lambda name: (knowledge.tier[name], name))
        report["tiers"] = [list(names) for _, names in groupby(in_order, knowledge.tier.get)]
    if knowledge.experiments:
        report["experiments"] = [sorted(targets) for targets in knowledge.experiments if targets]
    if not isinstance(given, Table):
        return report
    if given.lags:
        report["lags"] = given.lags
    if isinstance(options, EffectsOption) and any(c.levels is None for c in given.columns):
        report["effects"] = {
            "shape": "smooth" if given.curved else "linear",
            "chosen": _effects(options) == "auto",
            "curved": sorted(given.curved),
        }
    return report
