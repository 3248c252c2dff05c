"""Every learner, on tables with copies, functions and sums whose true graph is known."""

import numpy as np
import pandas as pd
import pytest

import sepset
from sepset.graph.patterns import is_pattern

ROWS = 2000
PARTS = ["p1", "p2", "p3"]
NETWORK_LEARNERS = [sepset.pc, sepset.hybrid, sepset.k2]


def pairs(text):
    return sorted(tuple(sorted(edge.split("-"))) for edge in text.split())


def noisy(rng, codes, levels):
    return np.where(rng.random(ROWS) < 0.75, codes, rng.integers(levels, size=ROWS))


@pytest.fixture(scope="module")
def totals():
    """`whole` depends on the total alone, and `uneven` on two parts in different ways."""
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 3)), columns=PARTS)
    frame["total"] = frame.sum(axis=1)
    frame["whole"] = frame.total + rng.normal(size=ROWS)
    frame["uneven"] = 2 * frame.p1 - frame.p2 + rng.normal(size=ROWS)
    return frame


@pytest.fixture(scope="module")
def towns():
    """`rent` depends on the zone alone, and `accent` on the town."""
    rng = np.random.default_rng(2)
    town = rng.integers(6, size=ROWS)
    columns = {"town": town, "zone": town // 3}
    columns |= {"rent": noisy(rng, town // 3, 2), "accent": noisy(rng, town // 2, 3)}
    return pd.DataFrame(columns).map("v{}".format)


@pytest.fixture(scope="module")
def units():
    rng = np.random.default_rng(3)
    sun = rng.normal(size=ROWS)
    celsius = (15 + 5 * sun + 4 * rng.normal(size=ROWS)).round(1)
    sales = celsius + 4 * rng.normal(size=ROWS)
    fahrenheit = (1.8 * celsius + 32).round(1)
    return pd.DataFrame({"sun": sun, "celsius": celsius, "fahrenheit": fahrenheit, "sales": sales})


@pytest.mark.parametrize("learner", [*NETWORK_LEARNERS, sepset.fci])
def test_an_outcome_of_the_total_alone_hangs_on_it_and_another_keeps_its_parts(totals, learner):
    result = learner(totals)
    graph = result.graph
    assert graph.pairs() == pairs("p1-total p2-total p3-total total-whole p1-uneven p2-uneven")
    assert sorted(graph.parents("total")) == PARTS
    assert graph.parents("whole") == ["total"]
    assert graph.nodes == list(totals.columns)
    assert graph.kind == ("pag" if learner is sepset.fci else "cpdag")
    assert result.separators["p1", "whole"] == ("total",)
    assert [found["column"] for found in result.report["derived"]] == ["total"]
    assert any("'total'" in text and "--no-derived" in text for text in result.report["warnings"])


def test_a_markov_network_joins_the_parts_of_a_sum(totals):
    graph = sepset.mn_indep(totals.drop(columns="uneven")).graph
    assert graph.pairs() == pairs("p1-total p2-total p3-total total-whole p1-p2 p1-p3 p2-p3")


@pytest.mark.parametrize("learner", [*NETWORK_LEARNERS, sepset.mn_indep])
def test_a_function_takes_only_the_edges_that_pass_through_it(towns, learner):
    graph = learner(towns).graph
    assert graph.pairs() == pairs("town-zone zone-rent town-accent")
    assert graph.kind == "undirected" or is_pattern(graph)
    assert ("p" in graph.attributes("zone", "rent")) == ("p" in graph.attributes("town", "accent"))


@pytest.mark.parametrize("learner", [*NETWORK_LEARNERS, sepset.fci, sepset.mn_indep, sepset.mn_l1])
def test_copies_are_one_variable(units, learner):
    (copy,) = learner(units).report["derived"]
    (source,) = copy["sources"]
    expected = pairs(f"sun-{source} {source}-sales celsius-fahrenheit")
    assert learner(units).graph.pairs() == expected


@pytest.mark.parametrize("learner", [sepset.pc, sepset.hybrid])
def test_a_cut_takes_a_step_and_leaves_a_weak_slope_to_the_number(learner):
    rng = np.random.default_rng(5)
    age = rng.uniform(25, 75, ROWS)
    frame = pd.DataFrame({"age": age, "retired": np.where(age > 50, "yes", "no")})
    frame["leisure"] = (age > 50) + rng.normal(size=ROWS)
    frame["pressure"] = 0.008 * age + rng.normal(size=ROWS)
    graph = learner(frame, tiers="age,retired;leisure,pressure").graph
    assert graph.pairs() == pairs("age-retired retired-leisure age-pressure")


def test_the_flag_turns_it_off(units):
    result = sepset.pc(units, no_derived=True)
    assert "derived" not in result.report
    assert not result.graph.neighbours("sales")


@pytest.mark.parametrize("name", ["celsius", "fahrenheit"])
def test_the_copy_that_the_knowledge_names_has_the_edges(units, name):
    assert sepset.pc(units, require=f"{name}->sales").graph.parents("sales") == [name]
    assert sepset.pc(units, tiers=f"sun;{name};sales").graph.parents("sales") == [name]


def test_a_change_carries_edges_in_place_of_the_later_measurement():
    rng = np.random.default_rng(4)
    before = rng.normal(70, 15, ROWS)
    treated = rng.normal(size=ROWS)
    change = treated + rng.normal(0, 4, ROWS)
    columns = {"before": before, "treated": treated, "after": before + change, "change": change}
    graph = sepset.pc(pd.DataFrame(columns), tiers="before,treated;after,change").graph
    assert graph.pairs() == pairs("treated-change change-after before-after")
    assert sorted(graph.parents("after")) == ["before", "change"]


def test_knowledge_on_a_derived_column_is_obeyed(towns):
    assert sepset.pc(towns, forbid="zone,rent").graph.adjacent("town", "rent")
    assert sepset.pc(towns, require="town,rent").graph.adjacent("town", "rent")
    assert not sepset.pc(towns, forbid="town,zone").graph.adjacent("town", "zone")
    assert sepset.pc(towns, require="town->zone").graph.is_directed("town", "zone")
    result = sepset.hybrid(towns, require="zone->accent")
    assert result.graph.is_directed("zone", "accent")
    assert not result.report["derived"][0]["set_aside"]


@pytest.mark.parametrize("order", ["total,p1,p2,p3,whole,uneven", "p1,p2,p3,whole,uneven,total"])
def test_every_arrow_of_k2_follows_its_order(totals, order):
    result = sepset.k2(totals, order=order, dag=True)
    names = order.split(",")
    assert result.report["order"] == names
    assert all(names.index(a) < names.index(b) for a, b, _ in result.graph.edges)


def test_the_trace_and_the_explanations_cover_the_moved_edges(towns, tmp_path):
    result = sepset.pc(towns, trace=tmp_path / "t.csv", explain=["zone,rent", "town,rent"])
    trace = pd.read_csv(tmp_path / "t.csv")
    assert len(trace) == result.report["tests"]["total"]
    assert (trace.phase == "derived").sum() == result.report["tests"]["derived"] > 0
    moved_to, moved_from = result.report["explanations"]
    assert "rent depends on town only through it." in moved_to["reasons"]
    assert "independent given zone" in moved_from["reasons"][0]


def test_resamples_and_fitted_tables_have_the_derived_column(towns):
    result = sepset.hybrid(towns, bootstrap=5, jobs=1, fit=True)
    assert result.graph.pairs() == pairs("town-zone zone-rent town-accent")
    rows = sepset.simulate(result, rows=300).data
    assert (rows.zone == rows.town.map(towns.groupby("town").zone.first())).mean() > 0.95


@pytest.mark.parametrize("learner", [sepset.mn_l1, sepset.mn_greedy])
def test_a_markov_model_is_that_of_the_other_columns(towns, learner, tmp_path):
    result = learner(towns, evaluate=towns, init=sepset.pc(towns).graph)
    rest = towns.drop(columns="zone")
    expected = learner(rest, evaluate=rest).report["evaluation"]
    assert result.report["evaluation"] == pytest.approx(expected, abs=1e-3)
    result.save(tmp_path / "model.json")
    assert sepset.load(tmp_path / "model.json").graph == result.graph
    assert set(sepset.simulate(tmp_path / "model.json", rows=5).data) == set(rest)


@pytest.mark.parametrize("name", ["totals", "towns", "units"])
def test_the_check_accepts_the_learned_graph_and_refutes_an_empty_one(request, name):
    frame = request.getfixturevalue(name)
    assert sepset.check_faithful(frame).faithful
    assert sepset.check_faithful(frame, graph=sepset.pc(frame)).faithful
    assert sepset.check_faithful(frame, graph=sepset.mn_indep(frame)).representation
    assert not sepset.check_faithful(frame, graph=sepset.Graph(frame.columns)).representation


@pytest.mark.parametrize("learner", [sepset.pc, sepset.fci])
def test_a_level_for_gaps_determines_no_column(learner):
    rng = np.random.default_rng(1)
    is_woman = rng.random(1500) < 0.5
    frame = pd.DataFrame(
        {
            "sex": np.where(is_woman, "f", "m"),
            "births": np.where(is_woman, rng.choice(["none", "one", "more"], 1500), None),
            "job": np.where(rng.random(1500) < 0.3 + 0.4 * is_woman, "desk", "field"),
        }
    )
    result = learner(frame, missing="level")
    assert not result.report.get("derived")
    assert not result.graph.adjacent("job", "births")
