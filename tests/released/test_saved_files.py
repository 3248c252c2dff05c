"""Files saved by commit 4106568 open whole. make.sh says how they were made.

Each graph was saved as JSON too. Parsed by the standard library, that says what the others hold.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import sepset

SAVED = Path(__file__).parent / "saved"
FILES = sorted(path.name for path in SAVED.iterdir())
DOCUMENTS = [name for name in FILES if name.endswith(".json")]
FORMATS_WITH_ALL_NUMBERS = ("json", "csv", "graphml", "dagitty")


def document_of(name):
    stem = name.split(".")[0]
    return json.loads((SAVED / f"{stem}.json").read_text("utf-8"))


def numbers_kept(name, edge):
    extension = name.split(".", 1)[1]
    if extension in FORMATS_WITH_ALL_NUMBERS:
        return edge.keys() - {"from", "to", "type"}
    return edge.keys() & {"weight"} if extension == "adj.csv" else set()


def test_every_format_and_kind_is_among_the_files():
    formats = {"dot", "json", "matrix", "edges", "graphml", "tetrad", "dagitty", "bnlearn", "bif"}
    assert {sepset.format_of(name) for name in FILES} == formats
    kinds = {"dag", "cpdag", "pdag", "pag", "undirected"}
    assert {document_of(name)["kind"] for name in DOCUMENTS} == kinds


@pytest.mark.parametrize("name", FILES)
def test_the_nodes_marks_and_numbers_come_back(name):
    graph, saved = sepset.load(SAVED / name).graph, document_of(name)
    assert graph.kind == saved["kind"]
    assert sorted(graph.nodes) == sorted(saved["nodes"])
    assert graph.edges == [(edge["from"], edge["to"], edge["type"]) for edge in saved["edges"]]
    for edge in saved["edges"]:
        attributes = graph.attributes(edge["from"], edge["to"])
        for key in numbers_kept(name, edge):
            assert attributes[key] == edge[key]


@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_separators_report_and_model_come_back(cli, name):
    result, saved = sepset.load(SAVED / name), document_of(name)
    assert result.report == saved["report"]
    assert result.separators == {tuple(s["pair"]): tuple(s["given"]) for s in saved["separators"]}
    again = json.loads(cli(f"convert '{SAVED / name}' -f json").stdout)
    for key in "schema", "kind", "nodes", "edges", "separators", "report", "model":
        assert again.get(key) == saved.get(key)


def test_a_bayesian_network_samples_by_its_tables():
    rows = sepset.simulate(SAVED / "dag.bif", rows=20_000).data
    slippery = (rows.Slippery == "yes").groupby(rows.WetGrass, observed=True).mean()
    assert slippery.to_dict() == pytest.approx({"no": 0.0374, "yes": 0.6351}, abs=0.02)


def test_awkward_names_head_the_sampled_columns():
    rows = sepset.simulate(SAVED / "names.bif", rows=5).data
    assert set(rows.columns) == set(document_of("names")["nodes"])


@pytest.mark.parametrize("name", ["markov.json", "markov-greedy.json"])
def test_a_categorical_markov_network_samples_by_its_weights(name):
    """P(state) is proportional to exp(the sum of the weights of the features that it has)."""
    rows = sepset.simulate(SAVED / name, rows=10_000).data
    states = rows.value_counts(normalize=True).reset_index()
    log_weights = sum(
        feature["weight"] * (states[feature["variables"]] == feature["levels"]).all(axis=1)
        for feature in document_of(name)["model"]["weights"]
    )
    expected = np.exp(log_weights) / np.exp(log_weights).sum()
    assert states.proportion.to_numpy() == pytest.approx(expected.to_numpy(), abs=0.02)


@pytest.mark.parametrize("name", ["markov-gaussian.json", "markov-mixed.json"])
def test_a_markov_network_samples_numbers_in_their_own_units(name):
    rows, saved = sepset.simulate(SAVED / name, rows=4000).data, document_of(name)
    for variable in saved["model"]["variables"]:
        column = rows[variable["name"]]
        if "levels" in variable:
            assert set(column) == set(variable["levels"])
        else:
            assert column.mean() == pytest.approx(variable["mean"], abs=0.1 * variable["scale"])
            assert column.std() == pytest.approx(variable["scale"], rel=0.1)
    strongest = max(saved["edges"], key=lambda edge: edge["weight"])
    ends = rows[[strongest["from"], strongest["to"]]]
    ends = ends.apply(lambda end: end == "right" if end.name == "Side" else end)
    assert strongest["sign"] * ends.corr().iloc[0, 1] > 0.2
