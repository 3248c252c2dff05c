"""`test`, `simulate`, `compare`, and what a result offers in Python."""

import json

import pandas as pd
import pytest

import sepset
from examples import GARDEN, graph


def test_a_two_by_two_table_by_hand():
    counts = {("a", "u"): 10, ("a", "v"): 20, ("b", "u"): 30, ("b", "v"): 40}
    frame = pd.DataFrame([cell for cell, n in counts.items() for _ in range(n)], columns=["x", "y"])
    answer = sepset.test(frame, "x", "y", test="chi2")
    assert answer["statistic"] == pytest.approx(
        100 * (10 * 40 - 20 * 30) ** 2 / (30 * 70 * 40 * 60)
    )
    assert (answer["df"], answer["independent"]) == (1, True)


def test_simulate_follows_the_tables(folder):
    rows = sepset.simulate("sample_data/garden.bif", rows=100_000).data
    wet = (rows.WetGrass == "yes").groupby([rows.Rain, rows.Sprinkler], observed=True).mean()
    assert wet.tolist() == pytest.approx([0.05, 0.7, 0.8, 0.97], abs=0.01)


@pytest.mark.parametrize("kind", ["categorical", "gaussian"])
def test_a_seeded_sample_gives_its_graph_back(cli, kind):
    line = f"simulate sample_data/garden.dot --kind {kind} --rows 20000 --seed 3"
    rows = cli(f"{line} --truth truth.json").stdout
    assert rows == cli(line).stdout != cli(f"{line}1").stdout
    cli("pc - --alpha 0.001 -o found.json", stdin=rows)
    assert json.loads(cli("compare found.json truth.json -f json").stdout)["shd"] == 0


def test_compare_by_hand():
    truth = graph("A --> C, B --> C, C --> D, D --> E")
    scores = sepset.compare(graph("A --> C, B --> C, C --- D, A --- E"), truth)
    assert [scores[key] for key in ("shd", "missing", "extra", "misoriented")] == [3, 1, 1, 1]
    assert scores["adjacencies"] == {"precision": 0.75, "recall": 0.75, "f1": 0.75}
    assert scores["arrowheads"] == pytest.approx({"precision": 1, "recall": 0.5, "f1": 2 / 3})
    assert sepset.compare(graph("A --> B"), graph("B --> A"))["shd"] == 0


def test_a_result_in_python(folder):
    found = sepset.pc(pd.read_csv(GARDEN))
    assert found.graph == sepset.pc(folder / GARDEN).graph
    arcs = found.to_networkx()
    assert arcs.has_edge("Rain", "WetGrass") > arcs.has_edge("WetGrass", "Rain")
    assert arcs.edges["Rain", "Season"]["type"] == arcs.edges["Season", "Rain"]["type"] == "---"
    assert "WetGrass</text>" in found._repr_svg_()


@pytest.mark.parametrize("learner", [sepset.mn_l1, sepset.hybrid, sepset.k2])
@pytest.mark.parametrize("holed", ["Twin", "Rain"])
def test_a_copy_with_gaps_is_named_once(learner, holed):
    frame = pd.read_csv(GARDEN).assign(Twin=lambda table: table.Season)
    frame.loc[0, holed] = None
    warnings = learner(frame).report["warnings"]
    assert sum("is a copy of" in text for text in warnings) == 1
