"""A covariance matrix gives what its rows give."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sepset
from sepset.data.moments import table_of_covariances

ROWS = sepset.simulate(nodes=6, rows=800, kind="gaussian", seed=3).data
S = ROWS.cov()
R = ROWS.corr()
NAMES = list(S)


def lines(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def lower(matrix, diagonal=1):
    return [row[: i + diagonal] for i, row in enumerate(matrix.to_numpy().tolist())]


def named(rows):
    return [[name, *row] for name, row in zip(NAMES, rows, strict=True)]


FORMS = {
    "pandas": S.to_csv(),
    "no row names": R.to_csv(index=False),
    "a name for the names": R.to_csv(index_label="variable"),
    "R's write.table": S.to_csv(sep=" ", index_label=False),
    "decimal commas": S.to_csv(sep=";", decimal=","),
    "lower, empty cells": S.where(np.tri(6, dtype=bool)).to_csv(),
    "upper, NA": S.where(np.tri(6, dtype=bool).T).to_csv(na_rep="NA"),
    "lower, ragged": lines([NAMES, *lower(S)], "\t"),
    "upper, ragged": lines([NAMES, *(row[i:] for i, row in enumerate(S.to_numpy().tolist()))]),
    "no diagonal": lines([NAMES, *lower(R, diagonal=0)]),
    "row names alone": lines(named(lower(R)), ","),
    "as in a paper": lines([["Variable", *range(1, 7)], *named(lower(R, diagonal=0))], ","),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_has_the_rows_statistic(form):
    x, y, *given = NAMES
    answer = sepset.test(io.StringIO(FORMS[form]), x, y, given, sample_size=800)
    assert answer["statistic"] == pytest.approx(sepset.test(ROWS, x, y, given)["statistic"])


@pytest.mark.parametrize("name", ["pc", "fci", "hybrid", "k2", "mn_indep", "mn_l1"])
def test_learners_find_the_rows_graph(name):
    learn = getattr(sepset, name)
    result = learn(S, sample_size=800)
    assert result.graph == learn(ROWS).graph
    assert result.report["rows"] == 800


@pytest.mark.parametrize("first", ["", "/covariance\n"])
def test_tetrad_states_its_own_sample_size(first):
    text = first + lines([[800], NAMES, *lower(S)], "\t")
    result = sepset.pc(io.StringIO(text))
    assert (result.graph, result.report["rows"]) == (sepset.pc(ROWS).graph, 800)


def test_an_array_and_a_bare_triangle_are_named_by_position():
    bare = sepset.pc(io.StringIO(lines(lower(S))), sample_size=800)
    assert bare.graph == sepset.pc(S.to_numpy(), sample_size=800).graph
    assert bare.graph == sepset.pc(ROWS.to_numpy()).graph


@pytest.mark.parametrize("form", ["pandas", "no row names", "lower, empty cells", "lower, ragged"])
def test_a_matrix_without_the_flag_names_it(form, write, refused):
    assert "--sample-size N" in refused(f"pc {write('m.csv', FORMS[form])}")


def test_square_rows_and_rows_under_a_year_are_rows():
    assert sepset.inspect(ROWS[:6])["rows"] == 6
    assert sepset.inspect(io.StringIO("2024\n" + ROWS.to_csv(index=False)))["rows"] == 800


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n1,.5\n.4,1\n", "two entries that differ"),
        ("a,b\n1,2\n2,1\n", "beyond"),
        ("a,b,c\n1\n.5,1\n,.2,1\n", "'a' and 'c' have no entry"),
        ("a,b\n0,0\n0,1\n", "variance of 'a'"),
        ("a,b\n1,.5\n.5,1\n3,4\n", "3 rows of 2"),
        ("a,b,c\n1\n.9,1\n.9,-.9,1\n", "positive definite"),
        (",a,b\nb,.5,1\na,1,.5\n", "another order"),
    ],
)
def test_a_wrong_matrix_is_refused(text, cause, write, refused):
    assert cause in refused(f"pc {write('m.csv', text)} --sample-size 100")


@pytest.mark.parametrize("line", ["pc --bootstrap 5", "pc --rank", "mn-l1 --select cv"])
def test_what_needs_rows_is_refused(line, write, refused):
    assert "needs the rows" in refused(f"{line} {write('m.csv', S.to_csv())} --sample-size 800")


def test_a_rounded_singular_matrix_is_repaired_aloud():
    few = pd.DataFrame(np.random.default_rng(0).normal(size=(8, 12))).corr().round(2)
    assert "moved by up to" in sepset.inspect(few, sample_size=8)["warnings"][0]


@given(st.integers(1, 8), st.integers(4, 10**9), st.integers(0, 99))
def test_the_made_up_rows_have_the_covariances(size, rows, seed):
    factor = np.random.default_rng(seed).normal(size=(size, 10))
    table = table_of_covariances(list("abcdefgh"[:size]), factor @ factor.T, rows)
    values = np.array([column.values for column in table.columns])
    assert np.allclose((values * table.weights) @ values.T / (rows - 1), factor @ factor.T)
    assert table.sample_size == rows
