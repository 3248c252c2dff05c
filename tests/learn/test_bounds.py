"""The bound on work: it ends a search on a dense table, says so, and touches nothing else."""

import math

import numpy as np
import pandas as pd
import pytest

import sepset

SMALL = 0.0005
"""An effort at which a dozen columns are too dense."""
LEARNERS = ["sgs", "pc", "bottomup", "fci", "mn_indep", "check_faithful", "hybrid", "k2", "mn_l1"]


@pytest.fixture(scope="module")
def measures():
    """Twelve measures of one hidden cause: no set separates any two."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3000, 1)) + rng.normal(size=(3000, 12))
    return pd.DataFrame(values, columns=list("ABCDEFGHIJKL"))


@pytest.mark.parametrize("name", [*LEARNERS, "mn_greedy"])
def test_a_bounded_run_says_so_and_is_the_same_for_any_jobs(measures, name):
    table = (measures > 0).astype(int) if name == "mn_greedy" else measures
    learner = getattr(sepset, name)
    effort = SMALL / (1000 if name == "k2" else 10)
    result = learner(table, effort=effort, jobs=1)
    assert result.report["bounded"]
    assert not result.partial
    assert "--effort" in result.report["warnings"][-1]
    if name != "k2":  # whose order is that of the columns
        table = table[table.columns[::-1]]
    other = learner(table, effort=effort, jobs=2)
    assert {frozenset(ends) for ends in other.graph.pairs()} == {
        frozenset(ends) for ends in result.graph.pairs()
    }


@pytest.mark.parametrize("name", LEARNERS)
def test_a_bound_that_is_not_reached_changes_nothing(measures, name):
    table = measures[list("ABCDE")]
    usual, lifted = (getattr(sepset, name)(table, effort=effort) for effort in (1, math.inf))
    assert not usual.report["bounded"]
    assert usual.to_json() == lifted.to_json()


@pytest.mark.parametrize("learner", [sepset.pc, sepset.sgs])
def test_whole_depths_are_finished_and_colliders_still_found(measures, learner):
    rng = np.random.default_rng(1)
    x, y, noise = rng.normal(size=(3, len(measures)))
    table = measures.assign(X=x, Y=y, Z=x + y + noise)
    result = learner(table, effort=SMALL)
    by_depth = result.report["tests"]["by_depth"]
    shallow = learner(table, max_depth=len(by_depth) - 1)
    assert result.report["bounded"]
    assert by_depth == shallow.report["tests"]["by_depth"]
    assert result.graph.edges == shallow.graph.edges
    assert set(result.graph.parents("Z")) == {"X", "Y"}


def test_sets_that_would_be_skipped_do_not_count():
    """Given three answers of five levels, 500 rows allow no test, so depth 3 is free."""
    rng = np.random.default_rng(0)
    cause = rng.integers(5, size=(500, 1))
    codes = np.where(rng.random((500, 16)) < 0.5, cause, rng.integers(5, size=(500, 16)))
    table = pd.DataFrame(np.array(list("vwxyz"))[codes], columns=list("ABCDEFGHIJKLMNOP"))
    result = sepset.sgs(table, effort=0.03)
    assert result.report["tests"]["skipped"]
    assert not result.report["bounded"]


def test_each_resample_has_a_bound_of_its_own(measures):
    result = sepset.pc(measures, effort=SMALL, bootstrap=3, jobs=1)
    assert "in 3 resample(s)" in result.report["warnings"][-1]
    assert not sepset.pc(measures[list("ABCD")], effort=SMALL, bootstrap=30, jobs=1).report[
        "bounded"
    ]


def test_the_warning_names_a_larger_effort_and_a_better_command(measures):
    warning = sepset.sgs(measures, effort=SMALL).report["warnings"][-1]
    assert "--effort 0.005 allows ten times" in warning
    assert "pc needs far fewer tests" in warning


def test_a_converted_graph_stays_marked(measures):
    assert sepset.convert(sepset.pc(measures, effort=SMALL), dag=True).report["bounded"]
