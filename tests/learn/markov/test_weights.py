"""The weights on the edges, against closed forms."""

import numpy as np
import pandas as pd
import pytest

import sepset
from examples import noisy_sample


def pair_with(counts):
    cells = [(f"a{i}", f"b{j}", n) for (i, j), n in np.ndenumerate(counts) if n]
    return pd.DataFrame(cells, columns=["a", "b", "n"])


def opposed_pair():
    a, b, c = np.random.default_rng(0).normal(size=(3, 400))
    return pd.DataFrame({"a": a, "b": b - a, "c": c + b - a})


@pytest.mark.parametrize("likelihood", ["exact", "pseudo"])
def test_a_gaussian_matrix_holds_partial_correlations(likelihood):
    frame = noisy_sample(0, "gaussian", nodes=5)
    matrix = sepset.mn_l1(frame, lambda_=0, likelihood=likelihood).matrix_frame()
    precision = np.linalg.inv(frame[matrix.columns].corr())
    expected = np.eye(5) - precision / np.sqrt(np.outer(*[precision.diagonal()] * 2))
    assert expected.min() < -0.1
    assert matrix.to_numpy() == pytest.approx(expected, abs=1e-3)


def test_a_signed_matrix_is_read_back(tmp_path):
    found = sepset.mn_l1(opposed_pair())
    found.save(tmp_path / "g.adj.csv")
    again = sepset.load(tmp_path / "g.adj.csv")
    assert again.graph.attributes("a", "b") == found.graph.attributes("a", "b")
    assert again.render("matrix") == found.render("matrix")


def test_a_bootstrap_keeps_the_signs():
    matrix = sepset.mn_l1(opposed_pair(), bootstrap=3, jobs=1).matrix_frame()
    assert matrix.a.b < -0.3 and matrix.b.c > 0.3


@pytest.mark.parametrize("learner", [sepset.mn_l1, sepset.mn_greedy])
@pytest.mark.parametrize(
    "counts", [[[400, 0], [150, 300]], [[300, 60, 0], [70, 300, 50], [0, 80, 300]]]
)
def test_an_empty_cell_weighs_as_one_with_a_single_row(learner, counts):
    logs = np.log(np.maximum(counts, 1))
    interaction = logs - logs.mean(0) - logs.mean(1, keepdims=True) + logs.mean()
    weight = learner(pair_with(counts), counts="n").graph.attributes("a", "b")["weight"]
    assert weight == pytest.approx(np.sqrt(np.mean(interaction**2)), rel=0.03)
