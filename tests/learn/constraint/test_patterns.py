"""The learners of patterns: exact on oracles, well behaved on noise."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import reference
import sepset
from examples import GARDEN, LECTURE_1, dags, graph, noisy_sample, seeds, shuffled
from sepset.graph.paths import connected
from sepset.learn.constraint.colliders import RULES

LEARNERS = [sepset.sgs, sepset.pc, sepset.bottomup]
learners, rules = st.sampled_from(LEARNERS), st.sampled_from(list(RULES))
kinds = st.sampled_from(["categorical", "gaussian"])


@pytest.mark.parametrize(
    ("command", "by_depth"),
    [("sgs", [6, 10, 4]), ("sgs --exhaustive", [6, 12, 6]), ("pc", [6, 10, 3])],
)
def test_the_lectures_example(cli, write, command, by_depth):
    found = json.loads(cli(f"{command} --statements {write('i.txt', LECTURE_1)} -f json").stdout)
    edges = {edge["from"] + edge["type"] + edge["to"] for edge in found["edges"]}
    assert edges == {"B-->C", "D-->C", "C-->A", "B-->A"}
    assert found["separators"] == [{"pair": ["A", "D"], "given": ["C"]}]
    assert found["report"]["tests"]["by_depth"] == by_depth
    assert found["report"]["tests"]["total"] == sum(by_depth)


def test_bottomup_on_the_lectures_example(write):
    found = sepset.bottomup(statements=write("i.txt", LECTURE_1))
    assert found.graph == graph("B --> C, D --> C, C --> A, B --> A")
    tests = found.report["tests"]
    assert tests["adding"] + tests["removing"] == tests["skeleton"] <= 20
    assert found.report["edges_added"] - found.report["edges_removed"] == 4


@given(dags(largest=6))
def test_separation_matches_networkx(dag):
    x, y, *others = dag.nodes
    for z in reference.subsets(others):
        separated = nx.is_d_separator(reference.digraph(dag), x, y, set(z))
        assert (y not in connected(dag, x, z)) == separated


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("rule", RULES)
@given(dag=dags())
def test_an_oracle_gives_the_true_pattern(learner, rule, dag):
    found = learner(oracle=dag, colliders=rule)
    assert found.graph == reference.pattern(dag)
    assert found.graph.kind == "cpdag"


@given(dags())
def test_the_textbook_order_is_exact_too(dag):
    assert sepset.pc(oracle=dag, textbook=True).graph == reference.pattern(dag)


@given(dags())
def test_the_representative_is_in_the_class(dag):
    found = sepset.pc(oracle=dag, dag=True)
    assert frozenset(reference.digraph(found.graph).edges) in reference.equivalent_dags(dag)
    assert found.report["consistent_extension"]


def test_a_chordless_cycle_has_no_consistent_extension():
    square = graph("A --- B, B --- C, C --- D, D --- A")
    found = sepset.pc(oracle=square, dag=True)
    assert found.graph.pairs() == square.pairs()
    assert nx.is_directed_acyclic_graph(reference.digraph(found.graph))
    assert "no consistent extension" in found.report["warnings"][0]


def test_conflicting_colliders_are_listed():
    found = sepset.pc(oracle=graph("A --> B, L --> B, L --> C, D --> C"), hide="L")
    assert [conflict["collider"] for conflict in found.report["conflicts"]] == [["B", "C", "D"]]


@given(learners, rules, kinds, seeds, st.booleans())
def test_noise_never_makes_a_cycle(learner, rule, kind, seed, dag):
    found = learner(noisy_sample(seed, kind, rows=120), alpha=0.2, colliders=rule, dag=dag)
    assert nx.is_directed_acyclic_graph(reference.digraph(found.graph))
    assert not dag or {edge.type for edge in found.graph.edges} <= {"-->"}


@settings(max_examples=40)
@given(learners, rules, kinds, seeds)
def test_order_and_jobs_change_nothing(learner, rule, kind, seed):
    frame = noisy_sample(seed, kind)
    one = learner(frame, colliders=rule, alpha=0.05, jobs=1)
    other = learner(shuffled(frame, seed), colliders=rule, alpha=0.05, jobs=3)
    assert one.graph == other.graph
    assert one.report["tests"] == other.report["tests"]


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("seed", range(4))
def test_the_trace_has_every_test_and_none_twice(learner, seed, tmp_path):
    found = learner(noisy_sample(seed, rows=1500), alpha=0.05, trace=tmp_path / "trace.csv")
    trace = pd.read_csv(tmp_path / "trace.csv")
    assert len(trace) == found.report["tests"]["total"]
    assert not trace.duplicated(["x", "y", "given"]).any()


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_sample_is_recovered(learner, folder):
    assert sepset.compare(learner(GARDEN), "sample_data/garden.dot")["shd"] == 0


@pytest.mark.parametrize("kind", ["categorical", "gaussian"])
def test_constant_and_duplicated_columns(kind):
    frame = noisy_sample(1, kind, nodes=5, rows=2000).assign(flat=1, twin=lambda f: f.X0)
    if kind == "gaussian":
        frame["total"] = frame.X1 + frame.X2
    found = sepset.pc(frame)
    assert "flat" in found.graph.nodes
    assert not found.graph.neighbours("flat")
    assert "'flat'" in found.report["warnings"][0]
    assert found.graph.adjacent("X0", "twin")


def test_max_depth_bounds_every_test(tmp_path):
    sepset.pc(noisy_sample(2, rows=3000), max_depth=1, trace=tmp_path / "trace.csv")
    assert pd.read_csv(tmp_path / "trace.csv").depth.max() == 1


def test_sgs_refuses_what_cannot_finish():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 40)))
    with pytest.raises(sepset.InputError, match=r"Use pc, or .*--max-depth"):
        sepset.sgs(frame, effort=float("inf"))
    assert len(sepset.sgs(frame, max_depth=1).graph.nodes) == 40
