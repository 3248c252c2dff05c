"""The learners that find a Bayesian network's pattern from independence tests."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn_from_source
from sepset.graph.meek import Orientation
from sepset.graph.patterns import colliders, is_pattern, representative
from sepset.independence.source import Source
from sepset.learn.constraint.bottomup import separators_bottomup
from sepset.learn.constraint.explain import add_p_values, why_adjacent
from sepset.learn.constraint.orient import from_knowledge, learn_structure
from sepset.learn.constraint.pc import separators_interlaced
from sepset.learn.constraint.sgs import separators_basic
from sepset.learn.constraint.skeleton import Skeleton
from sepset.options import ColliderOptions, PatternOptions
from sepset.results.result import Result

Search = Callable[[Source, int | None], Skeleton]
Patterns = TypeVar("Patterns", bound=PatternOptions)


def sgs(data: "Data | None" = None, *, exhaustive: bool = False, **options: Any) -> Result:
    """Learn a pattern by looking for each pair's separator among all subsets.

    `data` is a DataFrame or a path. The options are the command's, as in `alpha=0.05`.
    """
    return _learn("sgs", data, options, partial(separators_basic, exhaustive=exhaustive))


def pc(data: "Data | None" = None, *, textbook: bool = False, **options: Any) -> Result:
    """Learn a pattern by thinning out the complete graph.

    `data` is a DataFrame or a path. The options are the command's, as in `alpha=0.05`.
    """
    return _learn("pc", data, options, partial(separators_interlaced, textbook=textbook))


def bottomup(data: "Data | None" = None, *, textbook: bool = False, **options: Any) -> Result:
    """Learn a pattern by adding the strongest edges first, and then thinning them out.

    `data` is a DataFrame or a path. The options are the command's, as in `alpha=0.05`.
    """
    return _learn("bottomup", data, options, partial(separators_bottomup, textbook=textbook))


def _learn(command: str, data: "Data | None", given: dict[str, Any], search: Search) -> Result:
    options = PatternOptions(**given)
    return learn_from_source(command, data, options, partial(learn_pattern, search))


def learn_pattern(search: Search, job: Job[Patterns], source: Source) -> Result:
    options = job.options
    skeleton = search(source, options.max_depth)
    rule = collider_rule(options, source, "max-p")
    report = skeleton.report
    if source.clock.expired:  # an unfinished skeleton has triples that only look unshielded
        state = from_knowledge(skeleton)
    else:
        state = learn_structure(skeleton, rule)
        report |= {"colliders": rule, **state.report()}
        if options.dag:
            report["consistent_extension"] = extend(state, source.warnings)
        elif is_pattern(state.graph):
            state.graph.kind = "cpdag"
    return skeleton_result(job, skeleton, state)


def collider_rule(options: ColliderOptions, source: Source, on_data: str) -> str:
    """An exact source has no p-values to weigh, and any one separator tells the truth."""
    return options.colliders or ("first" if source.exact else on_data)


def skeleton_result(job: Job[Any], skeleton: Skeleton, state: Orientation | None = None) -> Result:
    """The graph, with what the search for separators and the orientation know about its pairs."""
    graph = state.graph if state else skeleton.graph
    add_p_values(graph, skeleton)
    for ends, notes in job.notes.items():
        notes += why_adjacent(skeleton, ends)
        notes += state.why_directed(*ends) if state else ()
    separators = {key: found.given for key, found in skeleton.separators.items() if found.given}
    return Result(graph, skeleton.report, separators)


def extend(state: Orientation, warnings: list[str]) -> bool:
    """Make the pattern a DAG. Returns whether that took no new collider."""
    before = colliders(state.graph)
    added = colliders(representative(state)) - before
    if added:
        warnings.append(
            "The pattern has no consistent extension. This DAG keeps all its edges and arrows, "
            f"and adds {len(added)} collider(s), such as {'{} -> {} <- {}'.format(*min(added))}."
        )
    return not added
