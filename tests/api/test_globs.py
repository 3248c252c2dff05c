"""A glob means what its matches mean, written out."""

import numpy as np
import pandas as pd
import pytest

import sepset
from sepset.base.names import expand_globs

KNOWN = ["Q2", "age", "Q1", "Q*", "X[t-1]", "Y[t-1]", "Xt", "why?"]


@pytest.fixture(scope="module")
def frame():
    walk = np.random.default_rng(0).normal(size=(400, 5)).cumsum(axis=1)
    return pd.DataFrame(walk.round(), columns=["age", "Q2", "Q1", "Q3", "y"])


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ("Q*", ["Q*"]),
        ("Q?", ["Q2", "Q1", "Q*"]),
        ("Q[12]", ["Q2", "Q1"]),
        ("X[t-1]", ["X[t-1]"]),
        ("*[t-1]", ["X[t-1]", "Y[t-1]"]),
        ("Q?,Q2", ["Q1", "Q*", "Q2"]),
        (["why?", "a*"], ["why?", "age"]),
    ],
)
def test_expansion(given, meant):
    assert expand_globs(given, KNOWN, "--columns") == meant


@pytest.mark.parametrize(
    ("learner", "option", "glob", "written"),
    [
        (sepset.pc, "columns", "Q*", "Q2,Q1,Q3"),
        (sepset.pc, "exclude", "Q[12]", "Q1,Q2"),
        (sepset.pc, "categorical", "*", "age,Q2,Q1,Q3,y"),
        (sepset.pc, "continuous", "*", "age,Q2,Q1,Q3,y"),
        (sepset.pc, "tiers", "y;*", "y;age,Q1,Q2,Q3"),
        (sepset.pc, "forbid", "Q*,Q*", ["Q1,Q2", "Q1,Q3", "Q2,Q3"]),
        (sepset.pc, "forbid", ("Q*", "y"), ["Q1,y", "Q2,y", "Q3,y"]),
        (sepset.pc, "require", "Q*->y", ["Q1->y", "Q2->y", "Q3->y"]),
        (sepset.pc, "explain", "Q*,Q*", ["Q2,Q1", "Q2,Q3", "Q1,Q3"]),
        (sepset.k2, "order", "y,*", "y,age,Q2,Q1,Q3"),
    ],
)
def test_options_of_learners(frame, learner, option, glob, written):
    found = learner(frame, **{option: glob})
    assert found.to_json() == learner(frame, **{option: written}).to_json()
    with pytest.raises(sepset.InputError, match=f"--{option}: no variable matches 'Z\\*'"):
        learner(frame, **{option: "Z*,y"})


def test_given_skips_the_tested_pair(frame):
    assert sepset.test(frame, "Q1", "y", given="Q*") == sepset.test(frame, "Q1", "y", given="Q2,Q3")


def test_hide():
    sample = sepset.simulate(nodes=12, rows=5, hide="X1*")
    assert set(sample.data) == {f"X{i}" for i in range(12)} - {"X1", "X10", "X11"}
    assert set(sepset.fci(oracle=sample.truth, hide="X1*").graph.nodes) == set(sample.data)
