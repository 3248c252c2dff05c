"""Learning a Markov network from independence tests."""

from math import comb
from typing import Any

from sepset.api.inputs import Data
from sepset.api.job import Job
from sepset.api.learning import learn_from_source
from sepset.api.patterns import skeleton_result
from sepset.base.errors import InputError, listed
from sepset.base.rounding import rounded
from sepset.independence.source import Source
from sepset.learn.constraint.markov import separate_by_blankets, separate_pairwise
from sepset.learn.constraint.sgs import separators_basic, worst_case
from sepset.learn.constraint.skeleton import Skeleton
from sepset.learn.markov.options import IndepOptions
from sepset.results.result import Result

MOST_VARIABLES_PAIRWISE = 250


def mn_indep(data: "Data | None" = None, **options: Any) -> Result:
    """Learn the graph of a Markov network from independence tests.

    `data` is a DataFrame or a path. The options are the command's, as in `method="pairwise"`.
    """
    return learn_from_source("mn-indep", data, IndepOptions(**options), _learn)


def _learn(job: Job[IndepOptions], source: Source) -> Result:
    source.knowledge = job.knowledge.undirected(source.warnings)
    methods = {"blanket": _blanket, "pairwise": _pairwise, "bounded-degree": _bounded_degree}
    skeleton = methods[job.options.method](job, source)
    for ends in source.knowledge.required_edges:  # even at a constant column
        skeleton.graph.join(*ends)
    skeleton.report["method"] = job.options.method
    return skeleton_result(job, skeleton)


def _blanket(job: Job[IndepOptions], source: Source) -> Skeleton:
    blankets = separate_by_blankets(skeleton := Skeleton(source, job.options.max_depth))
    for ends, notes in job.notes.items():
        members = {x: ", ".join(sorted(blankets.get(x, ()))) or "empty" for x in ends}
        notes += (f"The blanket of {x} is {names}." for x, names in members.items())
    if source.ledger.skipped:
        source.warnings.append(
            "Some blankets grew too large to test on these rows, so edges may be missing. "
            "mn-l1 needs fewer rows."
        )
    return skeleton


def _pairwise(_: Job[IndepOptions], source: Source) -> Skeleton:
    if len(source.variables) > MOST_VARIABLES_PAIRWISE:
        raise InputError(
            f"--method pairwise takes up to {MOST_VARIABLES_PAIRWISE} variables. "
            "Use --method blanket."
        )
    separate_pairwise(skeleton := Skeleton(source))
    if source.ledger.skipped:
        source.warnings.append(
            f"{source.ledger.skipped:,} pair(s) could not be tested given all the rest, and keep "
            "their edges. Use --method blanket."
        )
    return skeleton


def _bounded_degree(job: Job[IndepOptions], source: Source) -> Skeleton:
    """If no node has more than d neighbours, some set of at most d separates each missing edge."""
    degree, variables = job.options.max_degree or 0, len(source.variables)
    way_out = "Lower --max-degree, or use --method blanket."
    skeleton = separators_basic(source, degree, way_out=way_out)
    sets = sum(comb(max(variables - 2, 0), size) for size in range(min(degree, variables) + 1))
    epsilon = 0 if source.exact else job.options.alpha
    skeleton.report["bounds"] = {
        "max_degree": degree,
        "tests": worst_case(variables, degree),
        "error_per_pair": rounded(min(sets * epsilon, 1)),
        "error": rounded(min(worst_case(variables, degree) * epsilon, 1)),
    }
    if over := [v for v in source.variables if len(skeleton.graph.neighbours(v)) > degree]:
        source.warnings.append(
            f"{listed(over)} came out with more than {degree} neighbours, so some edges may be "
            "spurious. Raise --max-degree."
        )
    return skeleton
