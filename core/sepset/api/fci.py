"""Learning a partial ancestral graph, which allows for hidden common causes."""

from typing import Any

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn_from_source
from sepset.api.patterns import collider_rule, skeleton_result
from sepset.independence.source import Source
from sepset.learn.constraint.colliders import classify_triples
from sepset.learn.constraint.fci import mark_edges, remove_by_possible_d_sep, with_circles
from sepset.learn.constraint.pc import separators_interlaced
from sepset.learn.constraint.sgs import separators_basic
from sepset.options import FciOptions
from sepset.results.result import Result


def fci(data: "Data | None" = None, **options: Any) -> Result:
    """Learn a partial ancestral graph (PAG), whose marks hold even if causes are hidden.

    `data` is a DataFrame or a path. The options are the command's, as in `alpha=0.05`.
    """
    return learn_from_source("fci", data, FciOptions(**options), learn_pag)


def learn_pag(job: Job[FciOptions], source: Source) -> Result:
    options, rule = job.options, collider_rule(job.options, source, "majority")
    search = separators_basic if options.exhaustive else separators_interlaced
    skeleton = search(source, options.max_depth)
    source.ledger.by_phase["possible_dsep"] = 0
    triples = classify_triples(skeleton, rule)
    if not options.exhaustive and remove_by_possible_d_sep(
        skeleton, triples, options.max_path_length
    ):
        triples = classify_triples(skeleton, rule)
    state = with_circles(skeleton)
    if not source.clock.expired:  # an unfinished skeleton has triples that only look unshielded
        mark_edges(state, triples, options.selection_bias)
        skeleton.report |= {"colliders": rule, **state.report()}
    skeleton.report["selection_bias"] = options.selection_bias
    _warn_of_bounds(skeleton.report.get("possible_dsep", {}), source.warnings)
    return skeleton_result(job, skeleton, state)


def _warn_of_bounds(counts: dict[str, int], warnings: list[str]) -> None:
    for key, left_out, option in (
        ("path_bound_hit", "distant nodes", "--max-path-length"),
        ("size_bound_hit", "the largest sets", "--max-depth"),
    ):
        if edges := counts.get(key):
            warnings.append(
                f"The Possible-D-SEP search left out {left_out} for {edges:,} edge(s), which may "
                f"be spurious. A larger {option} tries more."
            )
