"""A Bayesian network's parameters as the "model" of a saved result."""

from dataclasses import asdict
from math import prod
from typing import Any

import numpy as np

from sepset.base.errors import InputError
from sepset.models.bayesian import CategoricalNetwork, in_causal_order
from sepset.models.mixed import MixedNetwork, Node, RegressionNode, TableNode, network_of_nodes
from sepset.models.regression import Term

TYPE = "bayesian"
SUM_TOLERANCE = 1e-6


def write_document(network: CategoricalNetwork | MixedNetwork) -> dict[str, Any]:
    if isinstance(network, MixedNetwork):
        nodes = network.nodes
    else:
        nodes = {
            name: TableNode(levels, network.parents[name], network.tables[name])
            for name, levels in network.levels.items()
        }
    return {"type": TYPE, "nodes": [_record(name, node) for name, node in nodes.items()]}


def _record(name: str, node: Node) -> dict[str, Any]:
    record: dict[str, Any] = {"name": name, "levels": node.levels, "parents": node.parents}
    if isinstance(node, TableNode):
        return record | {"table": node.table.ravel().tolist()}
    return record | {
        "terms": [asdict(term) for term in node.terms],
        "coefficients": node.coefficients.tolist(),
        "deviation": node.deviation,
    }


def read_document(document: dict[str, Any]) -> CategoricalNetwork | MixedNetwork:
    records = {str(record["name"]): record for record in document["nodes"]}
    levels = {name: tuple(map(str, record["levels"])) for name, record in records.items()}
    nodes = {name: _node(name, record, levels) for name, record in records.items()}
    in_causal_order({name: node.parents for name, node in nodes.items()})  # refuses a cycle
    return network_of_nodes(nodes)


def _node(name: str, record: dict[str, Any], levels: dict[str, tuple[str, ...]]) -> Node:
    node: Node
    if "table" in record:
        parents = tuple(record["parents"])
        shape = [len(levels[each]) for each in (*parents, name)]
        node = TableNode(levels[name], parents, np.array(record["table"], float).reshape(shape))
        sums_to_one = np.allclose(node.table.sum(axis=-1), 1, rtol=0, atol=SUM_TOLERANCE)
        is_sound = prod(shape) > 0 and node.table.min() >= 0 and sums_to_one
    else:
        terms = [_term(each) for each in record["terms"]]
        shape = [
            1 + sum(term.width for term in terms),
            len(levels[name]) - 1 if levels[name] else 1,
        ]
        coefficients = np.array(record["coefficients"], float).reshape(shape)
        node = RegressionNode(levels[name], terms, coefficients, float(record["deviation"]))
        is_sound = all(_fits(term, levels[term.name]) for term in terms)
    if not is_sound or len(set(levels[name])) < len(levels[name]):
        raise InputError(f"its model of {name!r} is no distribution. Fit it again, with --fit.")
    return node


def _term(record: dict[str, Any]) -> Term:
    knots, seen = (tuple(map(float, record[key])) for key in ("knots", "seen"))
    mean, scale = float(record["mean"]), float(record["scale"])
    return Term(str(record["name"]), int(record["levels"]), mean, scale, knots, seen)


def _fits(term: Term, levels: tuple[str, ...]) -> bool:
    knots_rise = bool((np.diff(term.knots) > 0).all())
    return term.levels == len(levels) and term.scale > 0 and knots_rise and len(term.seen) in (0, 2)
