"""The Gaussian solver, against the optimality condition and a generic optimiser."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

import sepset
from examples import seeds


def correlated(seed, rows, columns, noise=1.0):
    rng = np.random.default_rng(seed)
    loadings = rng.normal(size=(3, columns)) * (rng.random((3, columns)) < 0.5)
    values = rng.normal(size=(rows, 3)) @ loadings + noise * rng.normal(size=(rows, columns))
    return pd.DataFrame(values).add_prefix("X")


def precision_of(result, names):
    precision = pd.DataFrame(0.0, names, names)
    for scope, weight in result.model.factors.items():
        if len(scope) == 2:
            a, b = scope
            precision.loc[a, b] -= weight.item()
            precision.loc[b, a] -= weight.item()
    return precision.to_numpy()


def violation(precision, correlations, penalty):
    gradient = np.linalg.inv(precision) - correlations
    bounds = penalty * (1 - np.eye(len(precision)))
    if_present = np.abs(gradient - bounds * np.sign(precision))
    return np.where(precision != 0, if_present, np.abs(gradient) - bounds).max()


@settings(max_examples=25)
@given(
    seeds,
    st.sampled_from([8, 30, 300]),
    st.integers(2, 40),
    st.sampled_from([0.05, 1.0]),
    st.sampled_from([0.01, 0.1, 0.5]),
)
def test_the_weights_meet_the_optimality_condition(seed, rows, columns, noise, penalty):
    frame = correlated(seed, rows, columns, noise)
    result = sepset.mn_l1(frame, lambda_=penalty, no_derived=True)
    assert result.report["converged"]
    precision = precision_of(result, frame.columns)
    assert np.linalg.eigvalsh(precision)[0] > 0
    assert violation(precision, frame.corr().to_numpy(), penalty) < 2e-6


def test_the_covariance_is_that_of_largest_determinant_within_the_bounds():
    frame, penalty = correlated(1, 100, 6), 0.1
    correlations, above = frame.corr().to_numpy(), np.triu_indices(6, 1)

    def covariance(shifts):
        shift = np.zeros((6, 6))
        shift[above] = shifts
        return correlations + shift + shift.T

    def loss(shifts):
        matrix = covariance(shifts)
        return -np.linalg.slogdet(matrix)[1], -2 * np.linalg.inv(matrix)[above]

    best = minimize(loss, np.zeros(15), jac=True, bounds=[(-penalty, penalty)] * 15, tol=1e-14)
    precision = precision_of(sepset.mn_l1(frame, lambda_=penalty), frame.columns)
    assert precision == pytest.approx(np.linalg.inv(covariance(best.x)), abs=1e-4)


def test_components_on_several_threads_give_the_same_model():
    blocks = [correlated(seed, 60, 20).add_suffix(f"_{seed}") for seed in range(8)]
    frame = pd.concat(blocks, axis=1)
    one, two = (sepset.mn_l1(frame, lambda_=0.5, jobs=jobs) for jobs in (1, 2))
    assert one.to_dot() == two.to_dot()
    assert violation(precision_of(two, frame.columns), frame.corr().to_numpy(), 0.5) < 2e-6


def test_a_refit_matches_the_correlations_on_its_edges():
    frame = correlated(2, 500, 12)
    precision = precision_of(sepset.mn_l1(frame), frame.columns)
    assert 12 < np.count_nonzero(precision) < 144
    errors = np.linalg.inv(precision) - frame.corr().to_numpy()
    assert np.abs(errors[precision != 0]).max() < 1e-4


def test_correlations_with_a_sample_size_give_the_model_of_their_rows():
    frame = correlated(3, 400, 10)
    from_rows = sepset.mn_l1(frame).graph
    from_matrix = sepset.mn_l1(frame.corr(), sample_size=400).graph
    assert from_rows.pairs() and from_matrix == from_rows
    for ends in from_rows.pairs():
        assert from_matrix.attributes(*ends) == pytest.approx(from_rows.attributes(*ends), abs=1e-3)
