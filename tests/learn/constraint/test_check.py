"""`check-faithful`."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

import reference
import sepset
from examples import GARDEN, LECTURE_1, LECTURE_2, dags, graph, noisy_sample
from sepset.learn.constraint.together import combined_log_p

METHODS = ["all", "local", "ordered", "pairwise"]


def verdicts(verdict):
    return verdict.representation, verdict.faithful


def test_a_representation_that_is_not_faithful(cli, write):
    line = f"check-faithful --statements {write('i.txt', LECTURE_1)}"
    found = json.loads(cli(f"{line} -f json", status=1).stdout)
    assert (found["representation"], found["faithful"], found["exhaustive"]) == (True, False, True)
    assert found["not_implied"] == [{"x": ["A"], "y": ["D"], "given": ["C"]}]
    assert "I(A, D | C)" in cli(f"{line} --require representation").stdout


def test_a_pattern_that_is_no_representation(write):
    verdict = sepset.check_faithful(statements=write("i.txt", LECTURE_2))
    assert list(map(str, verdict.not_holding)) == ["I(A, D)", "I(B, D | A)"]


def test_a_statement_between_sets_is_a_witness(write):
    verdict = sepset.check_faithful(
        statements=write("i.txt", "I(A, {B, C})"), graph=graph("A --> B, B --> C")
    )
    assert "I(A, {B, C})" in map(str, verdict.not_implied)


@pytest.mark.parametrize("method", METHODS)
@given(dag=dags(largest=6), data=st.data())
def test_a_dag_against_oracles_one_edge_away(method, dag, data):
    assume(dag.edges)
    smaller = dag.copy()
    smaller.remove_edge(*data.draw(st.sampled_from(dag.pairs())))

    def check(graph, oracle):
        return verdicts(sepset.check_faithful(graph=graph, oracle=oracle, method=method))

    assert check(dag, dag) == (True, True)
    assert check(sepset.pc(oracle=dag), dag) == (True, True)
    assert check(smaller, dag) == (False, False)
    assert check(dag, smaller) == (True, False)


@given(dags(4, 4), dags(4, 4))
def test_the_markov_shortcuts_agree_with_enumeration(dag, oracle):
    found = {m: sepset.check_faithful(graph=dag, oracle=oracle, method=m) for m in METHODS[:3]}
    assert len({verdict.representation for verdict in found.values()}) == 1
    assert found["all"].faithful == (reference.pattern(dag) == reference.pattern(oracle))
    assert [verdict.exhaustive for verdict in found.values()] == [True, False, False]


@pytest.mark.parametrize("method", ["all", "local", "pairwise"])
def test_undirected_graphs(method):
    square = graph("A --- B, B --- C, C --- D, D --- A")
    chain = graph("A --- B, B --- C, C --- D")
    assert sepset.check_faithful(graph=square, oracle=square, method=method).faithful
    assert not sepset.check_faithful(graph=chain, oracle=square, method=method).representation


def test_on_data_a_missing_edge_is_found_and_drawn(cli):
    passed = cli(f"check-faithful {GARDEN} --graph sample_data/garden.dot").stdout
    assert "not refuted" in passed and "yes" not in passed
    wrong = sepset.load("sample_data/garden.dot")
    wrong.graph.remove_edge("WetGrass", "Slippery")
    wrong.save("wrong.json")
    assert "I(Slippery, WetGrass)" in cli(f"check-faithful {GARDEN} --graph wrong.json", 1).stdout
    drawn = cli(f"check-faithful {GARDEN} --graph wrong.json -f dot", 1).stdout
    assert '"Slippery" -> "WetGrass" [class="witness"' in drawn
    cli("compare - wrong.json -o scores.json", stdin=drawn)
    assert pd.read_json("scores.json", typ="series").shd == 0


def test_holms_correction_matches_its_definition(tmp_path):
    frame = noisy_sample(0, "gaussian", rows=150)
    verdict = sepset.check_faithful(frame, graph=sepset.Graph(frame), trace=tmp_path / "t.csv")
    p = pd.read_csv(tmp_path / "t.csv").p.sort_values(ignore_index=True)
    adjusted = (p * (len(p) - p.index)).cummax()
    assert (p <= 0.01).sum() > (adjusted <= 0.01).sum() > 0
    found = [witness.p_adjusted for witness in verdict.not_holding]
    assert found == pytest.approx(adjusted[adjusted <= 0.01].tolist(), rel=1e-5, abs=0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("digraph { Rain -> Snow }", "'Snow'"),
        ("digraph { Rain -> Season }", "lacks these variables"),
        ("digraph { Rain -> Season -> Growth -> Rain }", "cycle"),
    ],
)
def test_a_graph_that_does_not_fit(refused, write, content, cause):
    assert cause in refused(f"check-faithful {GARDEN} --graph {write('g.dot', content)}")


def test_too_many_statements_are_refused():
    with pytest.raises(sepset.InputError, match="--method local"):
        sepset.check_faithful(noisy_sample(0, nodes=30), method="all")


def test_a_saved_verdict_opens_with_its_witnesses(folder):
    frame = noisy_sample(0, "gaussian", rows=150)
    verdict = sepset.check_faithful(frame, graph=sepset.Graph(frame))
    verdict.save("verdict.json")
    opened = sepset.load("verdict.json")
    assert not opened.representation
    assert opened.not_holding == verdict.not_holding
    assert opened.to_json() == verdict.to_json()


def parity_table(causes, gaps=0.0):
    """Fair coins, and Y, which is the parity of the first few."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(2, size=(1000, 6)), columns=list("ABCDEF"))
    frame["Y"] = frame[list(causes)].sum(axis=1) % 2
    return frame.map(["no", "yes"].__getitem__).mask(rng.random(frame.shape) < gaps)


@pytest.mark.parametrize("method", ["local", "ordered"])
@pytest.mark.parametrize(("causes", "gaps"), [("AB", 0), ("ACE", 0), ("BF", 0.1)])
def test_a_dependence_on_several_together_is_found_and_mended(method, causes, gaps):
    frame = parity_table(causes, gaps)
    verdict = sepset.check_faithful(frame, graph=sepset.Graph(frame), method=method)
    [witness] = verdict.not_holding
    assert {*witness.x, *witness.y} == {*causes, "Y"}
    mended = sepset.Graph(frame, map(tuple, verdict.report["mends"][0]["edges"]))
    again = sepset.check_faithful(frame, graph=mended, method=method)
    assert again.representation
    assert again.report["mends"] == []  # each edge looks needless alone, and none is


def test_groups_count_weighted_rows_and_obey_max_depth():
    frame = parity_table("ACE")
    counted = frame.value_counts().reset_index(name="n")
    empty = sepset.Graph(frame)
    found = sepset.check_faithful(counted, counts="n", graph=empty).not_holding
    assert [{*w.x, *w.y} for w in found] == [set("ACEY")]
    assert sepset.check_faithful(frame, graph=empty, max_depth=1).representation


def test_many_faint_effects_add_up():
    noise = np.random.default_rng(0).normal(size=(1000, 21))
    uncorrelated, _ = np.linalg.qr(noise - noise.mean(axis=0))
    frame = pd.DataFrame(uncorrelated).add_prefix("X")
    frame["X0"] += 0.08 * uncorrelated[:, 1:].sum(axis=1)  # each has a z of 2.4
    [witness] = sepset.check_faithful(frame, graph=sepset.Graph(frame)).not_holding
    assert (witness.x, len(witness.y)) == (("X0",), 20)


@given(st.lists(st.floats(1e-9, 1), min_size=1, max_size=30))
def test_combined_p_values_match_scipy(p_values):
    expected = stats.combine_pvalues(p_values).pvalue
    assert np.exp(combined_log_p(np.log(p_values).tolist())) == pytest.approx(
        expected, abs=0, rel=1e-6
    )


@pytest.mark.parametrize("kind", ["categorical", "gaussian"])
def test_true_graphs_are_seldom_refuted(kind):
    samples = [sepset.simulate(nodes=7, rows=1000, kind=kind, seed=seed) for seed in range(20)]
    found = [sepset.check_faithful(sample.data, graph=sample.truth, jobs=1) for sample in samples]
    assert sum(not verdict.representation for verdict in found) <= 1


def test_the_advice_names_a_missing_and_a_needless_edge(cli):
    wrong = sepset.load("sample_data/garden.dot")
    wrong.graph.remove_edge("WetGrass", "Slippery")
    wrong.graph.orient("Rain", "Slippery")
    wrong.save("missing.json")
    advice = cli(f"check-faithful {GARDEN} --graph missing.json", 1).stdout
    assert "add WetGrass -> Slippery  for I(Slippery, WetGrass | Rain)" in advice
    wrong.graph.orient("WetGrass", "Slippery")
    wrong.save("needless.json")
    assert (
        "remove Rain -> Slippery" in cli(f"check-faithful {GARDEN} --graph needless.json", 1).stdout
    )
