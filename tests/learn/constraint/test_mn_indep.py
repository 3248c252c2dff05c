"""The three methods, against oracles."""

import json
from itertools import combinations
from math import comb

import networkx as nx
import pytest
from hypothesis import given, settings

import sepset
from examples import GARDEN, LINEAR, dags, graph, noisy_sample, seeds, shuffled
from reference import digraph, fisher_z

STUDENT = graph("D --> G, I --> G")


@given(truth=dags(2, 9, "---"))
def test_every_method_is_exact_on_an_undirected_oracle(truth):
    degree, n = max(len(truth.neighbours(node)) for node in truth.nodes), len(truth.nodes)
    assert sepset.mn_indep(oracle=truth).graph == truth
    assert sepset.mn_indep(oracle=truth, method="pairwise").graph == truth
    result = sepset.mn_indep(oracle=truth, method="bounded-degree", max_degree=degree)
    assert result.graph == truth and not result.report["warnings"]
    bound = comb(n, 2) * sum(comb(n - 2, size) for size in range(degree + 1))
    assert result.report["tests"]["total"] <= result.report["bounds"]["tests"] == bound


@pytest.mark.parametrize("method", ["blanket", "pairwise"])
@given(dag=dags(2, 9))
def test_a_dag_gives_its_moral_graph(method, dag):
    result, arcs = sepset.mn_indep(oracle=dag, method=method), digraph(dag)
    assert result.graph.pairs() == sorted(tuple(sorted(e)) for e in nx.moral_graph(arcs).edges)
    assert all(nx.is_d_separator(arcs, *ends, set(z)) for ends, z in result.separators.items())


def test_the_lectures_bad_example():
    bounded = sepset.mn_indep(oracle=STUDENT, method="bounded-degree", max_degree=2)
    assert bounded.graph == graph("D --- G, I --- G")
    assert sepset.mn_indep(oracle=STUDENT).graph == graph("D --- G, I --- G, D --- I")


def test_the_bounds_and_a_degree_that_is_too_low(cli):
    done = cli(f"mn-indep {GARDEN} --method bounded-degree --max-degree 1 --alpha 0.001 -f json")
    bounds = json.loads(done.stdout)["report"]["bounds"]
    assert (bounds["tests"], bounds["error_per_pair"], bounds["error"]) == (196, 0.007, 0.196)
    assert "Raise --max-degree" in done.stderr


def test_pairwise_on_data_is_the_partial_correlation_given_all():
    rows = noisy_sample(1, "gaussian")
    rest = {ends: set(rows) - set(ends) for ends in combinations(sorted(rows), 2)}
    expected = [ends for ends, z in rest.items() if abs(fisher_z(rows, *ends, z)[0]) > 2.5758]
    assert sepset.mn_indep(rows, method="pairwise").graph.pairs() == expected


@settings(max_examples=15)
@given(seed=seeds)
def test_order_does_not_matter_and_knowledge_is_obeyed(seed):
    rows, known = noisy_sample(seed, rows=1000), {"require": "X0,X1", "forbid": "X2,X3"}
    result = sepset.mn_indep(rows, jobs=1, **known)
    assert result.graph == sepset.mn_indep(shuffled(rows, seed), jobs=3, **known).graph
    assert result.graph.adjacent("X0", "X1") and not result.graph.adjacent("X2", "X3")


def test_a_forbidden_edge_is_no_independence():
    chain = graph("A --- B, B --- C")
    assert sepset.mn_indep(oracle=chain, forbid="A,B").graph.pairs() == [("B", "C")]


def test_explain_bootstrap_and_refusals(cli, refused):
    explained = cli(f"mn-indep {GARDEN} --explain Rain,Slippery").stderr
    assert "The blanket of Slippery is WetGrass." in explained and "are separated" in explained
    assert "frequency" in cli(f"mn-indep {LINEAR} --bootstrap 3 --jobs 1 -f json").stdout
    assert "partial" in cli(f"mn-indep {GARDEN} --time-limit 0", status=3).stdout
    assert "--max-degree" in refused(f"mn-indep {GARDEN} --method bounded-degree")
